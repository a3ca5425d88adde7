/* The ways of taking a pair of samples. To add one, write a file and list it in sampler.c. */
#ifndef TARE_RUNNER_MEASURE_SAMPLER_H
#define TARE_RUNNER_MEASURE_SAMPLER_H

#include "runner/measure/sample.h"

struct sampler {
    /* Whether it is the one for this pair. `place` is NULL in the warm-up. */
    bool (*suits)(const struct benchmark *benchmark, const struct pair *place);
    /* Runs one prepared sample to its end and fills its readings. */
    int (*take_one)(struct sample *sample, struct error *err);
    /* In its place, for a sampler that runs the two sides at once. */
    int (*take_both)(struct measurement *measurement, bool head_first,
                     struct sample samples[SIDE_COUNT], struct error *err);
};

extern const struct sampler allocations_sampler, counted_sampler, fast_clock_sampler,
    sliced_sampler;

/* The first that suits. */
const struct sampler *sampler_for(const struct benchmark *benchmark, const struct pair *place);

#endif
