/* The file in which a preloaded library (preload/heap*.c) counts the allocations of all of a job's
 * processes. They map it and add to it at each call, so nothing is lost to _exit, exec or a signal.
 * It lies beside the library, under the library's name and HEAP_COUNTS_SUFFIX. */
#ifndef TARE_RUNNER_EXEC_HEAP_COUNTS_H
#define TARE_RUNNER_EXEC_HEAP_COUNTS_H

#include <stdatomic.h>
#include <stdint.h>

#define HEAP_COUNTS_SUFFIX ".counts"

enum { HEAP_MOST_FILES = 512, HEAP_PATH_BYTES = 1024, HEAP_MOST_SITES = 32768, HEAP_FRAMES = 20 };

enum heap_mode {
    HEAP_COUNT,
    HEAP_SLOW,  /* also makes the processes four times as slow */
    HEAP_SITES, /* also records where the calls come from */
};

enum heap_figure { HEAP_CALLS, HEAP_BYTES, HEAP_PEAK, HEAP_FIGURES };

enum heap_file_flag {
    HEAP_RAN = 1 << 0,        /* a process of this program loaded the library */
    HEAP_OWN_MALLOC = 1 << 1, /* and its calls to malloc do not reach it */
    HEAP_SHELL = 1 << 2,
};

/* A program, or a library in which a frame lies. */
struct heap_file {
    _Atomic uint64_t hash; /* of the path; 0: the slot is free */
    _Atomic unsigned flags;
    char path[HEAP_PATH_BYTES];
};

/* One stack from which memory was asked for. Past some number of calls only a sample of them is
 * recorded, each with a weight. */
struct heap_site {
    _Atomic uint64_t hash; /* 0: the slot is free */
    _Atomic uint64_t calls, bytes;
    /* `held_at_peak` is up to date if `peaks` is that of the counts; else it is `held`. */
    int64_t held, held_at_peak;
    uint64_t peaks;
    uint32_t program, depth;
    struct heap_frame {
        uint64_t file, address; /* as in the file; the caller of malloc comes first */
    } frames[HEAP_FRAMES];
};

struct heap_counts {
    _Atomic int mode;
    /* The system's shells, and env and the like, count apart in [1], since they just start the
     * program. The peak is the highest of any one process. */
    _Atomic uint64_t figures[2][HEAP_FIGURES];
    _Atomic uint64_t peaks;    /* how often the peak has risen */
    _Atomic uint64_t recorded; /* calls whose stacks were taken */
    struct heap_file files[HEAP_MOST_FILES];
    struct heap_site sites[HEAP_MOST_SITES]; /* the first takes what finds no room */
};

/* The library, compiled in by mk/preload.mk. */
extern const char heap_library[], heap_library_end[];

#endif
