/* The mean of several results' estimates, and its cluster-robust standard error.
 *
 * Each estimate is, to first order, the truth plus the sum of its pairs' scores (estimate.c). The
 * results are not independent: figures of one process share its luck, and benchmarks of one binary
 * share its layouts. Both have the same cell numbers, so the scores of all results are added up
 * cell by cell before they are squared:
 *
 *     error = sqrt(sum over cells of (the sum of all results' scores in it)^2) / results
 *
 * and likewise set by set. Benchmarks also take turns through the same minutes, so the run
 * is cut into 16 stretches of equal weight, and neither error may be less than that by stretches.
 *
 * Example: 16 results with an error of 1% each have one of 0.25% if they are independent, and of
 * 1% if they all move together. */
#ifndef TARE_VERDICT_STATS_POOLED_H
#define TARE_VERDICT_STATS_POOLED_H

#include "verdict/stats/estimate.h"

/* One result. Its points are in the order in which they were taken. */
struct pooled_part {
    struct estimate estimate;
    struct point *points;
    size_t count;    /* 0: it has no noise */
    double duration; /* for how long it was measured, in any one unit; all began together */
    bool negated;    /* it enters with the other sign */
};

/* There is at least one part with points. The spread is NAN. */
struct estimate pooled_estimate(const struct pooled_part *parts, size_t count);

#endif
