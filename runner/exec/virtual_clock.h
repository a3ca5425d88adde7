/* A clock that stands still while a side is stopped, for benchmarks that time themselves. The
 * side's spawner keeps the stopped time in a small file, and a preloaded library (preload/clock.c)
 * takes it off every reading. The library can also make CLOCK_MONOTONIC run fast. */
#ifndef TARE_RUNNER_EXEC_VIRTUAL_CLOCK_H
#define TARE_RUNNER_EXEC_VIRTUAL_CLOCK_H

#include <stdatomic.h>
#include <stdint.h>

/* Names the file, for the library and for the spawner. */
#define VIRTUAL_CLOCK_VARIABLE "TARE_CLOCK"
/* How many times too fast CLOCK_MONOTONIC runs, from the start of each process. */
#define CLOCK_SPEED_VARIABLE "TARE_CLOCK_SPEED"

struct virtual_clock {
    _Atomic int64_t stopped_ns;
    _Atomic int was_read;    /* some process has asked the library for a time */
    _Atomic int was_sped_up; /* and has been given one that runs fast */
    /* While `watched`, the library notes the real time of each reading here, or INT64_MAX if it was
     * of another clock than CLOCK_MONOTONIC. Only time
     * that was lost since then may be taken off. */
    _Atomic int watched;
    _Atomic int64_t last_read_ns;
};

/* The library, compiled in by mk/preload.mk. */
extern const char virtual_clock_library[], virtual_clock_library_end[];

#endif
