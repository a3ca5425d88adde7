#include "verdict/judge/counts.h"

#include <math.h>

void count_range_add(struct count_range *range, double value)
{
    range->least = range->readings ? fmin(range->least, value) : value;
    range->most = range->readings ? fmax(range->most, value) : value;
    range->readings++;
}

bool counts_repeat(const struct count_range *usual, const struct count_range *slowed)
{
    return fmin(usual->least, slowed->least) == fmax(usual->most, slowed->most);
}

/* A count may be zero. */
static double log_step(double from, double to)
{
    return log1p(to) - log1p(from);
}

bool counts_follow_speed(const struct count_range *usual, const struct count_range *slowed,
                         double threshold)
{
    double gap = fmax(log_step(usual->most, slowed->least), log_step(slowed->most, usual->least));
    double scatter =
        fmax(log_step(usual->least, usual->most), log_step(slowed->least, slowed->most));
    return gap > fmax(log1p(threshold / 100), scatter) / 2;
}
