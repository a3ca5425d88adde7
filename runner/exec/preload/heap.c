/* malloc and its kin: each call is passed on to the real allocator, and counted. Sizes are those
 * that were asked for, so that they depend on neither the allocator nor the state of its heap. */
#include "runner/exec/preload/heap.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <malloc.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

struct heap_counts *heap_counts;
const char *heap_library_path;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_once_t once = PTHREAD_ONCE_INIT;
static uint64_t held_bytes;
static uint32_t program;
static bool is_shell;

/* While set, a call comes from the real allocator or from this library, and is not counted. */
static PER_THREAD bool inside;
static PER_THREAD volatile bool reached;

static bool is_system_shell(const char *path)
{
    static const char *const shells[] = {"/bin/sh",   "/bin/dash",    "/bin/bash",   "/bin/env",
                                         "/bin/nice", "/bin/taskset", "/bin/timeout"};
    path += strncmp(path, "/usr/", 5) == 0 ? 4 : 0;
    for (size_t i = 0; i < sizeof shells / sizeof *shells; i++)
        if (strcmp(path, shells[i]) == 0)
            return true;
    return false;
}

static void map_counts(void)
{
    char path[PATH_MAX] = "";
    Dl_info self;
    if (!dladdr(&program, &self))
        return;
    snprintf(path, sizeof path, "%s" HEAP_COUNTS_SUFFIX, heap_library_path = self.dli_fname);
    int fd = open(path, O_RDWR | O_CLOEXEC);
    if (fd < 0)
        return;
    void *counts = mmap(NULL, sizeof *heap_counts, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    close(fd);
    ssize_t length = readlink("/proc/self/exe", path, sizeof path - 1);
    if (counts == MAP_FAILED || length < 0)
        return;
    path[length] = '\0';
    heap_counts = counts;
    is_shell = is_system_shell(path);
    program = heap_file_index(path);
}

/* Returns whether the call is to be counted; `inside` is then set until leave(). Other libraries'
 * constructors allocate before ours has run, so the first call maps the counts. */
static bool enter(void)
{
    reached = true;
    if (inside)
        return false;
    int before = errno;
    inside = true;
    pthread_once(&once, map_counts);
    errno = before;
    return inside = heap_counts != NULL;
}

static void hold(struct heap_block block)
{
    pthread_mutex_lock(&lock);
    /* A block at this address was freed in a way that is not seen. */
    held_bytes -= heap_blocks_take(block.address).size;
    if (!heap_blocks_put(block))
        abort();
    held_bytes += block.size;
    heap_sites_hold(&block, 1);
    _Atomic uint64_t *peak = &heap_counts->figures[is_shell][HEAP_PEAK];
    for (uint64_t known = *peak; held_bytes > known;)
        if (atomic_compare_exchange_weak(peak, &known, held_bytes)) {
            heap_counts->peaks += !is_shell;
            break;
        }
    pthread_mutex_unlock(&lock);
}

/* Before the real allocator has it back, since another thread may get the address at once. */
static struct heap_block let_go(void *pointer)
{
    pthread_mutex_lock(&lock);
    struct heap_block block = heap_blocks_take((uintptr_t)pointer);
    held_bytes -= block.size;
    heap_sites_hold(&block, -1);
    pthread_mutex_unlock(&lock);
    return block;
}

/* Counts `pointer` unless it is NULL, and returns it. */
static void *leave(bool entered, void *pointer, size_t size)
{
    if (!entered)
        return pointer;
    int before = errno;
    if (pointer) {
        struct heap_block block = {.address = (uintptr_t)pointer, .size = size};
        heap_counts->figures[is_shell][HEAP_CALLS]++;
        heap_counts->figures[is_shell][HEAP_BYTES] += size;
        if (heap_counts->mode == HEAP_SITES && !is_shell)
            heap_sites_record(&block, program);
        hold(block);
        heap_slow_down();
    }
    errno = before;
    inside = false;
    return pointer;
}

#define COUNTED(call, size)                                                                        \
    __extension__({                                                                                \
        bool entered = enter();                                                                    \
        leave(entered, call, size);                                                                \
    })

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's names are reserved
EXPORTED void *malloc(size_t size)
{
    return COUNTED(NEXT(malloc)(size), size);
}

/* Before glibc 2.34 dlsym calls this, and copes with NULL. */
EXPORTED void *calloc(size_t count, size_t size)
{
    static PER_THREAD volatile bool finding;
    if (finding)
        return NULL;
    finding = true;
    __typeof__(&calloc) next = NEXT(calloc);
    finding = false;
    return COUNTED(next(count, size), count * size);
}

EXPORTED void *realloc(void *old, size_t size)
{
    bool entered = enter();
    struct heap_block block = entered && old ? let_go(old) : (struct heap_block){0};
    void *pointer = NEXT(realloc)(old, size);
    if (!pointer && size && block.address)
        hold(block);
    return leave(entered, pointer, size);
}

EXPORTED void free(void *pointer)
{
    bool entered = pointer && enter();
    if (entered)
        let_go(pointer);
    if (pointer)
        NEXT(free)(pointer);
    leave(entered, NULL, 0);
}

EXPORTED int posix_memalign(void **pointer, size_t alignment, size_t size)
{
    bool entered = enter();
    int failure = NEXT(posix_memalign)(pointer, alignment, size);
    leave(entered, failure ? NULL : *pointer, size);
    return failure;
}

EXPORTED void *aligned_alloc(size_t alignment, size_t size)
{
    return COUNTED(NEXT(aligned_alloc)(alignment, size), size);
}

EXPORTED void *memalign(size_t alignment, size_t size)
{
    return COUNTED(NEXT(memalign)(alignment, size), size);
}

EXPORTED void *valloc(size_t size)
{
    return COUNTED(NEXT(valloc)(size), size);
}

EXPORTED void *pvalloc(size_t size)
{
    return COUNTED(NEXT(pvalloc)(size), size);
}

/* libc's versions of the next three call malloc, but those of other allocators may not. */
EXPORTED void *reallocarray(void *old, size_t count, size_t size)
{
    size_t bytes = 0;
    return realloc(old, __builtin_mul_overflow(count, size, &bytes) ? SIZE_MAX : bytes);
}

EXPORTED char *strdup(const char *text)
{
    return COUNTED(NEXT(strdup)(text), strlen(text) + 1);
}

EXPORTED char *strndup(const char *text, size_t most)
{
    return COUNTED(NEXT(strndup)(text, most), strnlen(text, most) + 1);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

/* Around a fork, where other libraries' handlers may allocate while the lock is held. */
static void lock_blocks(void)
{
    inside = true;
    pthread_mutex_lock(&lock);
}

static void unlock_blocks(void)
{
    pthread_mutex_unlock(&lock);
    inside = false;
}

/* Says that this program was seen, and whether the malloc that its code calls leads here. */
__attribute__((constructor)) static void report_program(void)
{
    if (!enter())
        return;
    pthread_atfork(lock_blocks, unlock_blocks, unlock_blocks);
    void *(*used_malloc)(size_t) = __extension__(__typeof__(&malloc)) dlsym(RTLD_DEFAULT, "malloc");
    void (*used_free)(void *) = __extension__(__typeof__(&free)) dlsym(RTLD_DEFAULT, "free");
    reached = false;
    void *pointer = used_malloc(1);
    unsigned flags = HEAP_RAN | (reached ? 0 : HEAP_OWN_MALLOC) | (is_shell ? HEAP_SHELL : 0);
    used_free(pointer);
    if (program < HEAP_MOST_FILES)
        heap_counts->files[program].flags |= flags;
    inside = false;
}
