#include "verdict/judge/geomean.h"

#include <math.h>
#include <stdlib.h>

#include "common/base/strmap.h"
#include "common/base/text.h"
#include "verdict/judge/one_layout.h"
#include "verdict/judge/result.h"
#include "verdict/judge/slicing.h"
#include "verdict/judge/stopping.h"
#include "verdict/stats/pooled.h"

#define INDEX_UNIT "index"

bool geomean_can_take(const struct result *member)
{
    return result_is_compared(member) && (member->base > 0) == (member->head > 0);
}

size_t geomean_pairs(const struct result *const *members, size_t count)
{
    size_t pairs = 0, noisy = 0;
    for (size_t i = 0; i < count; i++) {
        noisy += !members[i]->exact;
        pairs += members[i]->exact ? 0 : judge_count_pairs(members[i]);
    }
    size_t per_round = noisy * BATCHES_PER_ROUND;
    return noisy ? (pairs + per_round - 1) / per_round * BATCHES_PER_ROUND : 0;
}

/* The member's loss, by the same estimate as its own figures. The caller frees the points. */
static struct pooled_part part_of(const struct result *member)
{
    bool higher = member->better == BETTER_HIGHER, zeros = false;
    struct pooled_part part = {.negated = higher};
    if (!(member->base > 0 && member->head > 0))
        return part;
    if (member->exact) {
        part.estimate.value = log(member->head / member->base);
        return part;
    }
    struct pair *pairs = judge_counted_pairs(member, &part.count);
    for (size_t i = 0; i < part.count; i++)
        zeros |= !(pairs[i].base > 0 && pairs[i].head > 0);
    bool inverse = higher && member->tail && !zeros;
    part.negated &= !inverse;
    if (part.count)
        part.estimate = zeros || member->tail
                            ? estimate_mean_of(pairs, part.count, inverse, &part.points)
                            : estimate_robust_of(pairs, part.count, &part.points);
    free(pairs);
    return part;
}

/* Sets the unit and the direction, and returns the geometric mean of the base's levels. */
static double find_level(struct result *group, const struct result *const *members, size_t count)
{
    double level = 0;
    bool alike = true;
    for (size_t i = 0; i < count; i++) {
        double factor = 1, base = members[i]->base;
        alike &= members[i]->better == members[0]->better &&
                 unit_convert(&factor, members[i]->unit, members[0]->unit);
        free(unit_normalise(&base, members[i]->unit ? members[i]->unit : ""));
        level += (members[i]->better == BETTER_HIGHER ? -1 : 1) * log(base) / (double)count;
    }
    double ignored = 1;
    free(group->unit);
    group->unit =
        unit_normalise(&ignored, alike && members[0]->unit ? members[0]->unit : INDEX_UNIT);
    group->better = alike ? members[0]->better : BETTER_LOWER;
    return group->identical_members || !isfinite(level)
               ? NAN
               : exp(group->better == BETTER_HIGHER ? -level : level);
}

/* What one_layout.h allows a member, it allows the group in that member's share. */
static void allow_for_luck(struct decision *decision, double luck)
{
    if ((decision->verdict == VERDICT_REGRESSION && decision->high * exp(luck) >= 100) ||
        (decision->verdict == VERDICT_IMPROVEMENT && decision->low / exp(luck) <= 100)) {
        decision->verdict = VERDICT_INCONCLUSIVE;
        decision->effort = NAN;
    }
}

static void describe(struct result *group, const struct result *const *members, size_t count)
{
    size_t noisy = 0, pairs = 0;
    group->seconds = group->layouts = 0;
    group->sliced = false;
    for (size_t i = 0; i < count; i++)
        noisy += !members[i]->exact;
    group->exact = !noisy;
    for (size_t i = 0; i < count; i++) {
        if (members[i]->exact && noisy)
            continue;
        pairs += judge_count_pairs(members[i]);
        group->seconds = fmax(group->seconds, members[i]->seconds);
        group->layouts =
            members[i]->layouts > group->layouts ? members[i]->layouts : group->layouts;
        group->sliced |= members[i]->sliced;
    }
    group->pairs = count ? (int)(pairs / (noisy ? noisy : count)) : 0;
}

struct decision geomean_judge(struct result *group, const struct result *const *members,
                              size_t count, size_t noisy_results, enum look look)
{
    size_t all = count + (size_t)group->identical_members, points = 0;
    struct pooled_part *parts = mem_new(all, sizeof *parts);
    double luck = 0, sum = 0;
    bool timed = true; /* a member has its seconds from its first look on */
    for (size_t i = 0; i < count; i++)
        timed &= members[i]->exact || members[i]->seconds > 0;
    for (size_t i = 0; i < count; i++) {
        parts[i] = part_of(members[i]);
        parts[i].duration = timed ? members[i]->seconds : (double)parts[i].count;
        points += parts[i].count;
        sum += parts[i].negated ? -parts[i].estimate.value : parts[i].estimate.value;
        if (members[i]->same_hot_code)
            luck += fmin(fabs(parts[i].estimate.value), log1p(ONE_LAYOUT_LUCK_PERCENT / 100));
    }
    describe(group, members, count);
    double level = find_level(group, members, count);
    struct rule rule = {group->threshold, group->better == BETTER_HIGHER, noisy_results};
    struct decision decision;
    if (points) {
        struct estimate loss = pooled_estimate(parts, all);
        decision = decide_loss(&loss, look_share(look, geomean_pairs(members, count)), &rule);
        decision.noise = decision.error * sqrt(group->pairs);
    } else {
        decision = decide_exact(1, exp((rule.higher_is_better ? -sum : sum) / (double)all), &rule);
    }
    if (luck > 0)
        allow_for_luck(&decision, luck / (double)all);
    if (group->sliced)
        slicing_widen(&decision);
    judge_fill(group, &decision);
    group->base *= level;
    group->head *= level;
    for (size_t i = 0; i < count; i++)
        free(parts[i].points);
    free(parts);
    return decision;
}

const struct result **geomean_find_members(const struct result *group, const struct run *run)
{
    struct strmap by_name = {0};
    const struct result **members = mem_new(group->members.count, sizeof(const struct result *));
    bool whole = group->members.count > 0;
    for (size_t i = 0; i < run->result_count; i++)
        strmap_put(&by_name, run->results[i].name, i);
    for (size_t i = 0, index = 0; i < group->members.count && whole; i++) {
        whole = strmap_get(&by_name, group->members.items[i], &index);
        members[i] = &run->results[index];
        whole =
            whole && !members[i]->is_group && (members[i]->exact || judge_has_samples(members[i]));
    }
    strmap_release(&by_name);
    if (!whole)
        free((void *)members);
    return whole ? members : NULL;
}
