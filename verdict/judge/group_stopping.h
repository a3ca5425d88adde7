/* A gated group's part in the stopping rule. Its threshold is usually finer than its members', so
 * a benchmark whose own verdicts are clear goes on until those of its groups are too. A group has
 * planned looks of its own, by its members' mean number of pairs. */
#ifndef TARE_VERDICT_JUDGE_GROUP_STOPPING_H
#define TARE_VERDICT_JUDGE_GROUP_STOPPING_H

#include "verdict/judge/looks.h"
#include "verdict/judge/stopping.h"

/* How far one group has come. The caller sets the first three, and the rest starts as zero. */
struct group_sampling {
    double threshold;
    bool gate;
    int identical_members;

    const struct result **members;
    struct sampling **samplings; /* of each member */
    size_t count;
    size_t pairs_at_last_look;
    bool clear;

    enum look look; /* once all are done, the one to judge it at */

    struct group_sampling *next; /* of the same stopping rule */
};

void group_sampling_add(struct group_sampling *group, struct sampling *sampling,
                        const struct result *member);
void group_sampling_release(struct group_sampling *group);

/* Once it has its members. `group` must not move until the run ends. */
void stopping_add_group(struct stopping *stopping, struct group_sampling *group);
/* Whether the groups of a benchmark that is clear at a planned look let it stop. */
bool stopping_groups_allow(const struct stopping *stopping, const struct sampling *sampling);

#endif
