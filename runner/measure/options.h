/* What is measured and for how long, where that is not left to tare.yml. Zero is the default. */
#ifndef TARE_RUNNER_MEASURE_OPTIONS_H
#define TARE_RUNNER_MEASURE_OPTIONS_H

#include "runner/config/config.h"

struct measure_options {
    struct strlist filters; /* globs; a benchmark that matches any is run */
    double threshold;
    enum metric metric;
    int pairs;   /* exactly so many */
    int layouts; /* as in struct config */
    int64_t budget_ms;
    int64_t slices_ms; /* as in struct benchmark */
    int64_t ample_ms;  /* as in struct sampling */
    int64_t seed;
    int64_t layout_seed; /* gives each side layouts of its own, other ones for each seed */
    /* Called once all are warmed up, and before their slices are planned; or NULL. */
    void (*after_warm_up)(void *context);
    void *context;
    bool has_threshold; /* `threshold` then replaces every one in tare.yml */
    bool has_metric;    /* likewise */
    bool has_seed;
    bool no_skip;      /* measure even what is identical */
    bool own_commands; /* the sides' commands are what is compared, so they are meant to differ */
    bool firm_budget;  /* even pairs that settle a doubt about slices come out of it */
    bool whole_budget; /* do not stop once the verdict is clear */
};

#endif
