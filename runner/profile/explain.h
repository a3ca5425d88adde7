/* After the verdict: profiling the benchmarks that lost most, to say which functions did it. */
#ifndef TARE_RUNNER_PROFILE_EXPLAIN_H
#define TARE_RUNNER_PROFILE_EXPLAIN_H

#include "runner/measure/measurement.h"

struct profile_options {
    bool on;              /* say which functions gained, for a gated regression */
    bool any;             /* if there is none, for the results that moved most */
    const char *profiler; /* "perf" or "callgrind"; NULL: the first that works */
    int64_t time_ms;      /* the most that profiling may take; 0: the default */
};

/* Adds the profiles of a finished run; those of allocations even if it is not `on`. A failure is
 * recorded in the profile, and never changes the verdict. */
void explain_run(struct run *run, const struct profile_options *options,
                 const struct measurements *all);

#endif
