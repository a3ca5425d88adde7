/* From recordings of both sides to the functions that gained.
 *
 * A recording's total says little: the machine's pace wanders, and a benchmark that runs for a
 * fixed time has the same total however slow it is. So only each function's share is taken from it,
 * and the head's shares are then scaled to what the same work costs there. */
#ifndef TARE_RUNNER_PROFILE_DIFFERENCE_H
#define TARE_RUNNER_PROFILE_DIFFERENCE_H

#include "runner/profile/stacks.h"

/* `struct difference difference = {0}` is ready to use. */
struct difference {
    struct ledger stacks, functions; /* sums of shares */
    struct ledger squares;           /* of the functions' shares, in the same order */
    size_t recordings[SIDE_COUNT];
    double total[SIDE_COUNT], least[SIDE_COUNT], most[SIDE_COUNT]; /* of the recordings' totals */
};

/* What the run's own measuring says of the head's cost over the base's. */
struct known_cost {
    double result; /* by the result */
    double cpu;    /* by its processes' CPU time, or 1 where that says nothing of the profile */
    bool counted;  /* the recordings are counts, not samples */
};

/* `stacks` has a total above zero. */
void difference_add(struct difference *difference, enum side side, const struct stacks *stacks);
/* Replaces the profile's figures, functions and stacks. Each side has a recording. */
void difference_fill(const struct difference *difference, struct known_cost known,
                     struct profile *profile);
void difference_release(struct difference *difference);

#endif
