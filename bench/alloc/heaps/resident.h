/* The memory of a heap that keeps no account of it: what the process has gained since it was made.
 * Nothing here may call malloc, which is what is being measured. */
#ifndef HEAPS_RESIDENT_H
#define HEAPS_RESIDENT_H

#include <fcntl.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "bench.h"

static atomic_size_t resident_start_bytes, resident_threads;

/* Unlike statm, this file is exact. */
static inline size_t anonymous_bytes(void)
{
    static const char label[] = "\nAnonymous:";
    char text[2048] = "";
    int file = open("/proc/self/smaps_rollup", O_RDONLY);
    const char *line = read(file, text, sizeof text - 1) > 0 ? strstr(text, label) : NULL;

    if (!line)
        bench_fail(EXIT_BROKEN, "cannot read /proc/self/smaps_rollup");
    close(file);
    return strtoul(line + strlen(label), NULL, 10) * KIB;
}

/* The first thread to call this sets the starting point for both. */
static inline void resident_start(const settings_t *settings)
{
    size_t unset = 0;

    resident_threads = settings->threads;
    atomic_compare_exchange_strong(&resident_start_bytes, &unset, anonymous_bytes());
}

/* This thread's even share of the gain, and at least a page. Only a page fault can raise it. */
static inline size_t heap_held_bytes(const void *heap)
{
    static _Thread_local size_t gained_bytes;
    static _Thread_local long faults;
    struct rusage usage;

    (void)heap;
    getrusage(RUSAGE_SELF, &usage);
    if (usage.ru_minflt != faults) {
        size_t now_bytes = anonymous_bytes();

        faults = usage.ru_minflt;
        gained_bytes =
            now_bytes > resident_start_bytes ? now_bytes - resident_start_bytes : 4 * KIB;
    }
    return gained_bytes / resident_threads;
}

#endif
