/* One whole run: check out, build, measure and judge. The command line and a server's runner both
 * come through here. */
#ifndef TARE_RUNNER_COMPARE_COMPARE_H
#define TARE_RUNNER_COMPARE_COMPARE_H

#include "runner/compare/sides.h"
#include "runner/profile/explain.h"

#define COMPARE_SEED_MAX 9007199254740991 /* the largest integer that JSON readers keep whole */

/* Zero or NULL means the default. Each step of the run is given its own part. */
struct compare_options {
    struct source_options source;
    struct measure_options measure;
    struct profile_options profile;
    struct sandbox_policy sandbox;
    const char *cache_dir; /* default: TARE_CACHE, else tare/ in the user's cache folder */
    activity_progress *progress;
    void *progress_context;
};

/* Fills the zeroed `run`, which the caller releases. It always ends finished: done, failed with the
 * cause, or cancelled by a signal or the progress callback. No process is left either way. */
typedef void run_maker(const struct compare_options *options, struct run *run, struct runlog *log);

/* The head against the base. */
run_maker compare_run;
/* The head against itself, each benchmark for its whole budget. */
run_maker calibrate_run;
/* The head alone, each benchmark once. Its results come as `new`. */
run_maker check_run;

/* Each variant after the first, against the first. The builds are shared, the benchmarks take turns
 * across the variants, and one chance of a false alarm holds for them all. Fills the zeroed
 * `table`, whose runs all end finished, as above; one that fails does not stop the others. The
 * options' head and patches are not used. */
void variants_run(const struct compare_options *options, const struct variants *variants,
                  struct variant_runs *table, struct runlog *log);

#endif
