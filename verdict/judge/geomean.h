/* The geometric mean of several results, judged as one result from their pooled samples. */
#ifndef TARE_VERDICT_JUDGE_GEOMEAN_H
#define TARE_VERDICT_JUDGE_GEOMEAN_H

#include "verdict/judge/decide.h"

/* Whether it can be a member: it is compared, and neither side is zero unless both are. */
bool geomean_can_take(const struct result *member);
/* The mean number of pairs of the members that have noise, rounded up to whole rounds; or 0. */
size_t geomean_pairs(const struct result *const *members, size_t count);

/* Fills the verdict and the figures of `group`, by its own threshold. Its `identical_members` count
 * as no change. There is at least one member. Its level is NAN if any is identical; where units or
 * directions differ, it is an index of which less is better. */
struct decision geomean_judge(struct result *group, const struct result *const *members,
                              size_t count, size_t noisy_results, enum look look);

/* The results of `run` that `group` names, which the caller frees. NULL if there are none, or one
 * is missing or has lost some of its samples. */
const struct result **geomean_find_members(const struct result *group, const struct run *run);

#endif
