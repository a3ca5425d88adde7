/* Differential profiling: which functions cost more on the head than on the base.
 *
 * Totals are unreliable: the machine drifts, and some benchmarks run for a fixed time. So, with
 * scale = the head's cost over the base's, gain = scale * head share - base share. A function that
 * goes from 20% to 27.3% of the samples at a scale of 1.1 has gained 10% of the base's cost. */
#ifndef TARE_RUNNER_PROFILE_DIFFERENCE_H
#define TARE_RUNNER_PROFILE_DIFFERENCE_H

#include "runner/profile/stacks.h"

/* `struct difference difference = {0}` is ready to use. */
struct difference {
    struct cost_table stacks, functions; /* sums of shares */
    struct cost_table squares;           /* of the functions' shares, in the same order */
    size_t recordings[SIDE_COUNT];
    double total[SIDE_COUNT], least[SIDE_COUNT], most[SIDE_COUNT]; /* of the recordings' totals */
};

/* The head's cost over the base's, as the run measured it. */
struct measured_cost {
    double result; /* by the result */
    double cpu;    /* by its processes' CPU time, or 1 where that says nothing of the profile */
    bool counted;  /* the recordings are counts, not samples */
};

/* `stacks` has a total above zero. */
void difference_add(struct difference *difference, enum side side, const struct stacks *stacks);
/* Replaces the profile's figures, functions and stacks. Each side has a recording. */
void difference_fill(const struct difference *difference, struct measured_cost measured,
                     struct profile *profile);
/* The same for one recording a side of counts, whose totals are compared as they are. `drawn` has
 * each side's number of samples, or is NULL if the counts are exact. */
void difference_fill_counted(const struct difference *difference, const double *drawn,
                             struct profile *profile);
void difference_release(struct difference *difference);

#endif
