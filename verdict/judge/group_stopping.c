#include "verdict/judge/group_stopping.h"

#include <stdlib.h>

#include "common/base/mem.h"
#include "verdict/judge/geomean.h"
#include "verdict/judge/result.h"

void group_sampling_add(struct group_sampling *group, struct sampling *sampling,
                        const struct result *member)
{
    group->members = mem_grow((void *)group->members, group->count, sizeof(const struct result *));
    group->samplings = mem_grow(group->samplings, group->count, sizeof(struct sampling *));
    group->members[group->count] = member;
    group->samplings[group->count++] = sampling;
}

void group_sampling_release(struct group_sampling *group)
{
    free((void *)group->members);
    free(group->samplings);
}

void stopping_add_group(struct stopping *stopping, struct group_sampling *group)
{
    bool noisy = false;
    for (size_t i = 0; i < group->count; i++)
        noisy |= !group->members[i]->exact;
    stopping->noisy_results += noisy;
    group->look = stopping->fixed_pairs ? LOOK_ONLY : group->gate ? LOOK_LAST : LOOK_PLANNED;
    group->next = stopping->groups;
    stopping->groups = group;
}

static bool is_clear(struct group_sampling *group, size_t noisy_results)
{
    bool ready = true;
    for (size_t i = 0; i < group->count; i++) {
        const struct sampling *sampling = group->samplings[i];
        /* It has failed with that member, and more pairs would not help. */
        if (!sampling->result_count || !result_is_compared(group->members[i]))
            return true;
        ready &= sampling->done || group->members[i]->exact ||
                 (!sampling->on_hold && sampling->pairs >= sampling->min_pairs);
    }
    size_t pairs = geomean_pairs(group->members, group->count);
    if (!ready || (pairs && pairs < look_next(group->pairs_at_last_look)))
        return ready && group->clear;
    struct result result = {.threshold = group->threshold,
                            .identical_members = group->identical_members};
    group->pairs_at_last_look = pairs;
    group->clear =
        geomean_judge(&result, group->members, group->count, noisy_results, LOOK_PLANNED).clear;
    result_release(&result);
    return group->clear;
}

static bool holds(const struct group_sampling *group, const struct sampling *sampling)
{
    for (size_t i = 0; i < group->count && group->gate; i++)
        if (group->samplings[i] == sampling && !group->members[i]->exact)
            return true;
    return false;
}

bool stopping_groups_allow(const struct stopping *stopping, const struct sampling *sampling)
{
    for (struct group_sampling *group = stopping->groups; group; group = group->next)
        if (holds(group, sampling) && !is_clear(group, stopping->noisy_results))
            return false;
    for (struct group_sampling *group = stopping->groups; group; group = group->next)
        if (holds(group, sampling))
            group->look = LOOK_PLANNED;
    return true;
}
