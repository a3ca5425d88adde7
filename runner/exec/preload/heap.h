/* What the parts of the library that counts allocations share: see heap_counts.h. It is not linked
 * into Tare, uses libc alone, and never allocates for itself. */
#ifndef TARE_RUNNER_EXEC_PRELOAD_HEAP_H
#define TARE_RUNNER_EXEC_PRELOAD_HEAP_H

#include <dlfcn.h>
#include <stdbool.h>
#include <stddef.h>

#include "runner/exec/heap_counts.h"

#define EXPORTED __attribute__((visibility("default")))
/* Any other model may call malloc. */
#define PER_THREAD _Thread_local __attribute__((tls_model("initial-exec")))

/* The function of that name in the libraries after this one: libc, or another allocator. */
#define NEXT(name)                                                                                 \
    __extension__({                                                                                \
        static void *found;                                                                        \
        (__typeof__(&(name)))(found ? found : (found = dlsym(RTLD_NEXT, #name)));                  \
    })

/* NULL until it is mapped, and if it cannot be. */
extern struct heap_counts *heap_counts;
/* This library's path, or NULL. */
extern const char *heap_library_path;

/* A block that the program holds. */
struct heap_block {
    uintptr_t address;
    uint64_t size;
    uint32_t site, weight; /* a weight of 0: its stack was not taken */
};

/* The caller holds the lock for these two. Put returns false if there is no memory for it. */
bool heap_blocks_put(struct heap_block block);
/* Removes the block and returns it; its address is 0 if it is not known. */
struct heap_block heap_blocks_take(uintptr_t address);

/* The index of the file's slot, which is claimed if need be; HEAP_MOST_FILES if all are taken. */
uint32_t heap_file_index(const char *path);
/* Records the calling stack, or by chance does not, and fills the block's site and weight. */
void heap_sites_record(struct heap_block *block, uint32_t program);
/* The block is now held (1) or given back (-1). */
void heap_sites_hold(const struct heap_block *block, int sign);

/* Under HEAP_SLOW, spins for three times as long as the thread has worked since the last call. */
void heap_slow_down(void);

static inline uint64_t heap_mix(uint64_t value)
{
    value *= 0x9e3779b97f4a7c15U;
    return value ^ (value >> 29);
}

#endif
