#include "verdict/judge/result.h"

#include <math.h>
#include <stdlib.h>

#include "common/base/mem.h"
#include "verdict/judge/geomean.h"
#include "verdict/judge/one_layout.h"
#include "verdict/judge/slicing.h"

static struct rule rule_of(const struct result *result, size_t noisy_results)
{
    return (struct rule){result->threshold, result->better == BETTER_HIGHER, noisy_results};
}

/* The caller frees them. */
static struct pair *select_pairs(const struct result *result, bool as_built, bool sliced,
                                 size_t *count)
{
    struct pair *pairs = mem_new(result->sample_count, sizeof *pairs);
    *count = 0;
    for (size_t i = 0; i < result->sample_count; i++)
        if (result->samples[i].as_built == as_built &&
            (result->exact || result->samples[i].sliced == sliced))
            pairs[(*count)++] = result->samples[i];
    return pairs;
}

struct pair *judge_counted_pairs(const struct result *result, size_t *count)
{
    return select_pairs(result, false, result->sliced, count);
}

size_t judge_count_pairs(const struct result *result)
{
    size_t count = 0;
    free(judge_counted_pairs(result, &count));
    return count;
}

bool judge_has_samples(const struct result *result)
{
    return result->pairs && judge_count_pairs(result) == (size_t)result->pairs;
}

static struct decision decide_samples(const struct result *result, size_t noisy_results,
                                      enum look look, size_t *count)
{
    struct rule rule = rule_of(result, noisy_results);
    struct pair *pairs = judge_counted_pairs(result, count);
    struct decision decision =
        result->exact ? decide_exact(result->samples[0].base, result->samples[0].head, &rule)
                      : decide(pairs, *count, &rule, look);
    free(pairs);
    if (result->sliced) {
        size_t check_count = 0;
        struct pair *checks = select_pairs(result, false, false, &check_count);
        slicing_adjust(&decision, checks, check_count);
        free(checks);
    }
    return decision;
}

static struct interval interval_of(const struct decision *decision)
{
    return (struct interval){decision->compare, decision->low, decision->high};
}

void judge_fill(struct result *result, const struct decision *decision)
{
    result->verdict = decision->verdict;
    result->base = decision->base;
    result->head = decision->head;
    result->change = isnan(decision->compare) ? NAN : 100 * (decision->head / decision->base - 1);
    result->interval = interval_of(decision);
    result->ruled_out = decision->ruled_out;
    result->tail = decision->tail;
    result->standard_error = result->exact ? NAN : decision->error;
    result->noise = result->exact ? NAN : decision->noise;
    result->could_see = result->exact ? NAN : decision->could_see;
    result->budget_needed_s = NAN;
    if (decision->verdict == VERDICT_INCONCLUSIVE && isfinite(decision->effort))
        result->budget_needed_s = ceil(result->seconds * fmax(decision->effort, 2));
}

struct decision judge_result(struct result *result, size_t noisy_results, enum look look)
{
    size_t count = 0;
    struct decision decision = decide_samples(result, noisy_results, look, &count);
    if (result->same_hot_code)
        one_layout_allow(&decision);
    judge_fill(result, &decision);
    result->pairs = (int)count;
    return decision;
}

bool judge_as_built(struct result *result)
{
    size_t count = 0;
    struct pair *pairs = select_pairs(result, true, result->sliced, &count);
    /* This figure decides nothing, so its interval is for this result alone. */
    struct rule rule = rule_of(result, 1);
    struct decision decision = decide(pairs, count, &rule, LOOK_ONLY);
    free(pairs);
    result->as_built = interval_of(&decision);
    result->layout_effect =
        result->verdict == VERDICT_UNCHANGED &&
        (decision.verdict == VERDICT_REGRESSION || decision.verdict == VERDICT_IMPROVEMENT);
    return count > 0;
}

/* A run does not store at which kind of look it stopped, but its interval shows it: a planned look
 * takes less of the risk than the last one, and so gives a wider interval. */
static enum look look_taken(const struct result *result, size_t noisy_results)
{
    size_t count = 0;
    if ((size_t)result->pairs < look_next(0))
        return LOOK_LAST;
    double last = decide_samples(result, noisy_results, LOOK_LAST, &count).low;
    double planned = decide_samples(result, noisy_results, LOOK_PLANNED, &count).low;
    return fabs(last - result->interval.low) < fabs(planned - result->interval.low) ? LOOK_LAST
                                                                                    : LOOK_PLANNED;
}

static bool judge_one_again(struct result *result, size_t noisy_results, double threshold)
{
    bool whole = judge_has_samples(result);
    enum look look = whole && !result->exact ? look_taken(result, noisy_results) : LOOK_ONLY;
    result->threshold = threshold;
    if (result->exact) {
        struct rule rule = rule_of(result, 1);
        result->verdict = decide_exact(result->base, result->head, &rule).verdict;
        return true;
    }
    /* At this threshold a live run would have gone on, to see whether the slow processes count. */
    if (!whole || (judge_result(result, noisy_results, look).tail_in_doubt && look == LOOK_PLANNED))
        result->verdict = VERDICT_INCONCLUSIVE;
    return whole;
}

/* Its kind of look is the one that gives the nearest interval. */
static bool judge_group_again(struct result *group, const struct run *run, size_t noisy_results,
                              double threshold)
{
    const struct result **members = geomean_find_members(group, run);
    double low = group->interval.low, least_gap = INFINITY;
    enum look nearest = LOOK_PLANNED;
    group->threshold = threshold;
    group->verdict = VERDICT_INCONCLUSIVE;
    if (!members)
        return false;
    for (enum look look = LOOK_PLANNED; look <= LOOK_ONLY; look++) {
        double gap = fabs(
            geomean_judge(group, members, group->members.count, noisy_results, look).low - low);
        nearest = gap < least_gap ? look : nearest;
        least_gap = fmin(gap, least_gap);
    }
    geomean_judge(group, members, group->members.count, noisy_results, nearest);
    free((void *)members);
    return true;
}

size_t judge_noisy_results(const struct run *run)
{
    size_t noisy_results = 0;
    for (size_t i = 0; i < run->result_count; i++)
        noisy_results += result_is_compared(&run->results[i]) && !run->results[i].exact;
    if (run->shared_results > 0 && (size_t)run->shared_results > noisy_results)
        noisy_results = (size_t)run->shared_results;
    return noisy_results;
}

bool judge_again(struct run *run, double threshold)
{
    size_t noisy_results = judge_noisy_results(run);
    bool whole = true;
    for (size_t i = 0; i < run->result_count; i++) {
        struct result *result = &run->results[i];
        if (result->gate && result_is_compared(result) && result->threshold != threshold)
            whole &= result->is_group ? judge_group_again(result, run, noisy_results, threshold)
                                      : judge_one_again(result, noisy_results, threshold);
        if (result->incomplete && result->verdict != VERDICT_REGRESSION)
            result->verdict = VERDICT_INCONCLUSIVE;
    }
    return whole;
}
