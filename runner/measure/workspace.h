/* Where one side's benchmarks run. Comparisons that have a build in common each hold a copy of
 * `build`, which they do not own. */
#ifndef TARE_RUNNER_MEASURE_WORKSPACE_H
#define TARE_RUNNER_MEASURE_WORKSPACE_H

#include "runner/build/build.h"

/* All the builds of a run: the two sides', or those of every variant. */
struct builds {
    struct build *items;
    size_t count;
};

struct workspace {
    enum side side;
    struct build build;
    const struct builds *all_builds;
    struct strlist env;  /* for its benchmarks and services: the build's, then a variant's own */
    const char *preload; /* the LD_PRELOAD that a variant sets, or NULL */
    /* Without a sandbox the sides share one, which leaves less that could differ between them. */
    struct spawner *spawner;
    bool sandboxed;
    struct activity *activity;
    cpu_set_t cpus; /* all that the run may use */
};

#endif
