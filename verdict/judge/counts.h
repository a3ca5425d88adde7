/* What may be made of a count of allocations. It is exact if it repeats. It cannot be compared at
 * all if it follows the program's speed, as under a harness that calibrates its iterations or runs
 * for a fixed time: faster code would then read as allocating more. So some readings are taken with
 * the program slowed on purpose. docs/allocations.md has the reasons for the numbers. */
#ifndef TARE_VERDICT_JUDGE_COUNTS_H
#define TARE_VERDICT_JUDGE_COUNTS_H

#include <stdbool.h>
#include <stddef.h>

/* Of each kind, to show that a count follows the speed. */
#define COUNTS_MOST_READINGS 5
/* Of both kinds together on each side, to call a difference between the sides exact. */
#define COUNTS_EXACT_READINGS 6

/* The range of one side's readings of one kind. Zeroed, it has none. */
struct count_range {
    double least, most;
    size_t readings;
};

void count_range_add(struct count_range *range, double value);
/* Whether all are the same. */
bool counts_repeat(const struct count_range *usual, const struct count_range *slowed);
/* Whether the two kinds lie apart by more than half of `threshold`, in percent, and by more than
 * half of what either scatters. */
bool counts_follow_speed(const struct count_range *usual, const struct count_range *slowed,
                         double threshold);

#endif
