#include "verdict/judge/machine_speed.h"

#include <math.h>
#include <stdlib.h>

#include "common/base/mem.h"
#include "verdict/stats/estimate.h"

/* Times over those of the fastest tenth of the pairs. */
#define FAST_BELOW 1.2
#define SLOW_ABOVE 1.4
#define LEAST_PAIRS 10
#define RISK 0.001

/* The log of the pair's time. */
static double level_of(const struct result *result, const struct pair *pair)
{
    return (result->better == BETTER_HIGHER ? -0.5 : 0.5) * log(pair->base * pair->head);
}

static double full_speed_level(const struct result *result, const struct pair *pairs, size_t count)
{
    double *levels = mem_new(count, sizeof *levels);
    for (size_t i = 0; i < count; i++)
        levels[i] = level_of(result, &pairs[i]);
    median_of(levels, count);
    double level = levels[count / 10];
    free(levels);
    return level;
}

/* From the pairs whose two neighbours both lie between these levels. False if there are too few. */
static bool estimate_between(const struct result *result, const struct pair *pairs, size_t count,
                             double least, double most, struct estimate *estimate)
{
    struct pair *part = mem_new(count, sizeof *part);
    size_t taken = 0;
    for (size_t i = 1; i + 1 < count; i++) {
        double before = level_of(result, &pairs[i - 1]), after = level_of(result, &pairs[i + 1]);
        if (fmin(before, after) > least && fmax(before, after) < most)
            part[taken++] = pairs[i];
    }
    if (taken >= LEAST_PAIRS)
        *estimate = estimate_robust(part, taken);
    free(part);
    return taken >= LEAST_PAIRS;
}

bool machine_speed_matters(const struct result *result, struct by_speed *compare)
{
    struct pair *pairs = mem_new(result->sample_count, sizeof *pairs);
    size_t count = 0;
    for (const struct pair *pair = result->samples; pair < result->samples + result->sample_count;
         pair++)
        if (!pair->as_built && pair->sliced == result->sliced && pair->base > 0 && pair->head > 0)
            pairs[count++] = *pair;
    struct estimate fast = {0}, slow = {0};
    double level = count ? full_speed_level(result, pairs, count) : 0;
    bool has_both =
        estimate_between(result, pairs, count, level + log(SLOW_ABOVE), INFINITY, &slow) &&
        estimate_between(result, pairs, count, -INFINITY, level + log(FAST_BELOW), &fast);
    free(pairs);
    if (!has_both)
        return false;
    double sign = result->better == BETTER_HIGHER ? 1 : -1, gap = fabs(fast.value - slow.value);
    *compare = (struct by_speed){100 * exp(sign * fast.value), 100 * exp(sign * slow.value)};
    return gap > result->threshold / 200 &&
           gap > hypot(estimate_margin(&fast, RISK), estimate_margin(&slow, RISK));
}
