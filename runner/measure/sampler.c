#include "runner/measure/sampler.h"

static int take_plainly(struct sample *sample, struct error *err)
{
    return sample_run(sample, err) || sample_read(sample, err) ? -1 : 0;
}

/* One side after the other, for whatever no other sampler suits. */
static const struct sampler sequential_sampler = {.take_one = take_plainly};

static const struct sampler *const samplers[] = {&sliced_sampler, &counted_sampler,
                                                 &allocations_sampler, &fast_clock_sampler};

const struct sampler *sampler_for(const struct benchmark *benchmark, const struct pair *place)
{
    for (size_t i = 0; i < COUNT_OF(samplers); i++)
        if (samplers[i]->suits(benchmark, place))
            return samplers[i];
    return &sequential_sampler;
}
