#include "runner/measure/fast_clock.h"

#include <stdlib.h>

#include "common/base/text.h"
#include "runner/measure/sampler.h"

static bool is_fast(const struct benchmark *benchmark)
{
    return benchmark->clock_speed > 1 && benchmark_times_itself(benchmark);
}

void fast_clock_add_env(const struct benchmark *benchmark, struct strlist *env)
{
    if (is_fast(benchmark))
        strlist_adopt(env, str_format(CLOCK_SPEED_VARIABLE "=%d", benchmark->clock_speed));
}

/* A throughput is left out: it says no more than the time, and libtest rounds it to whole MB/s,
 * which would now be few or none. */
int fast_clock_correct(struct sample *sample, struct error *err)
{
    if (!is_fast(sample->benchmark))
        return 0;
    if (!preloaded_clock_was_sped_up(sample->clock, sample->workspace))
        return error_set(err, ERROR_SYSTEM,
                         "its clock cannot be sped up, as in a static program; remove "
                         "`clock_speed` from tare.yml");
    struct readings *readings = &sample->readings;
    size_t kept = 0;
    for (size_t i = 0; i < readings->count; i++) {
        struct reading *reading = &readings->items[i];
        if (reading->incidental) {
            reading_release(reading);
            continue;
        }
        if (!reading->beside && text_starts_with(reading->unit, "ns"))
            reading->value /= sample->benchmark->clock_speed;
        readings->items[kept++] = *reading;
    }
    readings->count = kept;
    return 0;
}

static int take_fast(struct sample *sample, struct error *err)
{
    if (preloaded_clock_reset(sample->clock, sample->workspace, err))
        return -1;
    strlist_add_all(&sample->env, &sample->clock->env);
    fast_clock_add_env(sample->benchmark, &sample->env);
    sample->job.env = (const char *const *)sample->env.items;
    return sample_run(sample, err) || sample_read(sample, err) ? -1
                                                               : fast_clock_correct(sample, err);
}

static bool suits(const struct benchmark *benchmark, const struct pair *place)
{
    (void)place;
    return is_fast(benchmark);
}

const struct sampler fast_clock_sampler = {suits, .take_one = take_fast};
