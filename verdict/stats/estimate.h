/* From pairs of samples to an estimate of how they differ, and of how far off that may be. */
#ifndef TARE_VERDICT_STATS_ESTIMATE_H
#define TARE_VERDICT_STATS_ESTIMATE_H

#include "common/model/run.h"

/* Turns a median absolute deviation into the standard deviation of normal noise. */
#define MAD_TO_SD 1.4826

struct uncertainty {
    double error;   /* the standard error; infinite if there is but one unit */
    double freedom; /* its degrees of freedom */
};

struct estimate {
    double value;
    double spread; /* a robust standard deviation of one pair */
    struct uncertainty by_cell, by_set;
};

/* What one pair adds to an estimate. The scores add up to 0. */
struct point {
    double value, weight, score;
    uint32_t cell, set;
};

/* log(head / base), leaving out the machine's outliers but not the layouts'. All samples are
 * positive. */
struct estimate estimate_robust(const struct pair *pairs, size_t count);
/* log(mean head / mean base), leaving out nothing; with `inverse`, of the samples' reciprocals.
 * Both means are positive. */
struct estimate estimate_mean(const struct pair *pairs, size_t count, bool inverse);
/* The same two, which also give the pairs' points, in their order. The caller frees those. To first
 * order, the estimate's error is the sum of the scores about the truth. */
struct estimate estimate_robust_of(const struct pair *pairs, size_t count, struct point **out);
struct estimate estimate_mean_of(const struct pair *pairs, size_t count, bool inverse,
                                 struct point **out);
/* mean head - mean base. */
struct estimate estimate_difference(const struct pair *pairs, size_t count);

/* The truth lies more than this above the estimate with at most the chance `risk`; the same below.
 */
double estimate_margin(const struct estimate *estimate, double risk);
/* The standard error that goes with the margin. */
double estimate_error(const struct estimate *estimate);

/* Sorts `values`, of which there is at least one. */
double median_of(double *values, size_t count);
/* A robust standard deviation. Overwrites `values`. */
double spread_of(double *values, size_t count);

#endif
