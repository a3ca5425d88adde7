/* One fresh process of a benchmark: how to start it, and the figures that it gave. */
#ifndef TARE_RUNNER_MEASURE_SAMPLE_H
#define TARE_RUNNER_MEASURE_SAMPLE_H

#include "runner/measure/measurement.h"

struct sample {
    const struct benchmark *benchmark;
    const struct workspace *workspace;
    struct preloaded_clock *clock;
    struct measurement *measurement;
    enum side side;
    struct service *service; /* or NULL */
    struct job job;          /* a sampler may change it before it runs */
    struct strlist env;
    cpu_set_t cpus;
    struct buf output;
    char *output_path; /* the file that it writes, or NULL */

    struct job_outcome outcome;
    struct readings readings;
    bool counted; /* the benchmark's own figure is Valgrind's count */
};

/* Fills `sample`, which must not move until the caller releases it. */
void sample_init(struct sample *sample, struct measurement *measurement, enum side side);
void sample_release(struct sample *sample);

/* Runs the benchmark's `prepare`, if it has one. sample_run does so itself. */
int sample_prepare(const struct sample *sample, struct error *err);
/* Runs its job and fills its outcome. */
int sample_run(struct sample *sample, struct error *err);
/* Adds the readings of a process that has ended well. */
int sample_read(struct sample *sample, struct error *err);
/* Adds a reading of which less is better. */
void sample_add_reading(struct sample *sample, const char *name, const char *unit, double value);

#endif
