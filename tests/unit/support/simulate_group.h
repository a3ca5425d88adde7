/* Whole runs of a suite whose geometric mean is gated, stopped and judged by the code of live ones.
 */
#ifndef TARE_TESTS_UNIT_SUPPORT_SIMULATE_GROUP_H
#define TARE_TESTS_UNIT_SUPPORT_SIMULATE_GROUP_H

#include "tests/unit/support/simulate.h"

enum { SUITE_MEMBERS = 20 };

/* Each member's times are those of `own`, drawn for it alone, times those of `shared`. */
struct suite {
    const char *name;
    struct model own, shared;
    double spells;    /* the spread of a shared effect on the ratio that lasts for 16 pairs */
    bool one_process; /* one benchmark prints all the members */
};

extern const struct suite suites[];
extern const size_t suite_count;

/* Counts of runs. */
struct suite_tally {
    int runs;
    int failed; /* any result is a regression */
    int group_flagged, group_inconclusive, group_uncovered;
    size_t pairs; /* of one member, over all runs */
};

/* Every member loses `loss`, and has a threshold of 2% and a budget of `budget_pairs`. The group's
 * threshold is 1%; without `grouped` there is none. */
struct suite_tally simulate_suite(const struct suite *suite, double loss, bool grouped, int runs,
                                  size_t budget_pairs, uint64_t seed);

#endif
