#include "runner/measure/grouping.h"

#include <stdlib.h>

#include "common/base/text.h"
#include "runner/measure/allocations.h"
#include "verdict/judge/geomean.h"
#include "verdict/judge/group_stopping.h"

/* A result that a glob matches. Where a benchmark has not shown its results, it stands for them. */
struct match {
    struct measurement *measurement;
    const struct result *result; /* or NULL */
    char *name;
    enum verdict verdict;
    bool is_main, is_certain;
};

struct grouping {
    const char *glob;
    bool on_head; /* the head's tare.yml has it */
    bool chosen;  /* the filters leave all that it may match */
    struct group_sampling sampling;
    struct match *matches;
    size_t match_count;
};

static bool is_chosen(const char *glob, const struct filters *filters,
                      const struct config *const configs[SIDE_COUNT])
{
    for (int side = 0; side < SIDE_COUNT; side++)
        for (size_t i = 0; configs[side] && i < configs[side]->benchmark_count; i++)
            if (filter_may_match(glob, &configs[side]->benchmarks[i]) &&
                !filters_cover(filters, glob, &configs[side]->benchmarks[i]))
                return false;
    return true;
}

void grouping_plan(struct measurements *all, const struct config *const configs[SIDE_COUNT],
                   const struct measure_options *options)
{
    for (int side = 0; side < SIDE_COUNT; side++) {
        for (size_t i = 0; configs[side] && i < configs[side]->group_count; i++) {
            const struct group_config *config = &configs[side]->groups[i];
            size_t at = 0;
            while (at < all->group_count && !text_equal(all->groups[at].glob, config->glob))
                at++;
            if (at == all->group_count)
                *MEM_PUSH(all->groups, all->group_count) = (struct grouping){
                    config->glob, .chosen = is_chosen(config->glob, &all->filters, configs),
                    .sampling = {options->has_threshold ? options->threshold : config->threshold,
                                 config->gate, .look = LOOK_PLANNED}};
            all->groups[at].on_head |= side == SIDE_HEAD;
        }
    }
}

static void drop_matches(struct grouping *group)
{
    for (size_t i = 0; i < group->match_count; i++)
        free(group->matches[i].name);
    free(group->matches);
    group->matches = NULL;
    group->match_count = 0;
}

void grouping_release(struct measurements *all)
{
    for (size_t i = 0; i < all->group_count; i++) {
        drop_matches(&all->groups[i]);
        group_sampling_release(&all->groups[i].sampling);
    }
    free(all->groups);
}

static bool matches(const char *glob, const char *name, const char *family)
{
    return text_matches(glob, name) || text_equal(glob, family);
}

static bool counts_allocations(const struct measurement *measurement)
{
    return measurement->benchmark->metric == METRIC_ALLOCATIONS;
}

bool grouping_needs_names(const struct measurements *all, const struct measurement *identical)
{
    const struct benchmark *benchmark = identical->benchmark;
    for (const struct grouping *group = all->groups; group < all->groups + all->group_count;
         group++) {
        bool known = !benchmark_times_itself(benchmark) &&
                     matches(group->glob, benchmark->name, benchmark->family);
        if (!group->chosen || known || counts_allocations(identical) ||
            !filter_may_match(group->glob, benchmark))
            continue;
        for (size_t i = 0; i < all->count; i++)
            if (!all->items[i].identical && filter_may_match(group->glob, all->items[i].benchmark))
                return true;
    }
    return false;
}

/* For a benchmark that has failed, was skipped or is gone. */
static void match_unseen(struct grouping *group, struct measurement *measurement, bool failed)
{
    const struct benchmark *benchmark = measurement->benchmark;
    enum verdict verdict = failed                   ? VERDICT_FAILED
                           : measurement->identical ? VERDICT_IDENTICAL
                                                    : VERDICT_REMOVED;
    bool certain = matches(group->glob, benchmark->name, benchmark->family);
    if (!counts_allocations(measurement) && filter_may_match(group->glob, benchmark))
        *MEM_PUSH(group->matches, group->match_count) =
            (struct match){measurement, NULL, str_copy(benchmark->name), verdict, certain, certain};
    for (int i = 0; i < HEAP_FIGURES && counts_allocations(measurement); i++) {
        char *name = str_format("%s/%s", benchmark->name, allocation_names[i]);
        if (text_matches(group->glob, name))
            *MEM_PUSH(group->matches, group->match_count) =
                (struct match){measurement, NULL, str_copy(name), verdict, false, true};
        free(name);
    }
}

static void match_results(struct grouping *group, struct measurement *measurement)
{
    const struct result_table *table = &measurement->table;
    for (size_t i = 0; i < table->count; i++) {
        const struct result *result = &table->results[i];
        enum verdict verdict = measurement->identical ? VERDICT_IDENTICAL : result->verdict;
        if (matches(group->glob, result->name, result->family))
            *MEM_PUSH(group->matches, group->match_count) = (struct match){
                measurement, result, str_copy(result->name), verdict, table->states[i].is_main,
                true};
    }
}

/* `*` also crosses a slash, so a glob for some benchmarks would take their by-products, percentiles
 * and `also` figures too. Those are members only of a group that matches no main figure. */
static void find_matches(struct grouping *group, struct measurements *all, bool at_end)
{
    drop_matches(group);
    for (struct measurement *next = all->items; next < all->items + all->count; next++) {
        if (next->by_base)
            continue;
        bool failed = next->error || (at_end && !next->identical && !next->sampling.done);
        if (next->table.count && !failed)
            match_results(group, next);
        else if (failed || next->identical || !next->definitions[SIDE_HEAD])
            match_unseen(group, next, failed);
    }
    bool any_main = false;
    for (size_t i = 0; i < group->match_count; i++)
        any_main |= group->matches[i].is_main;
    size_t kept = 0;
    for (struct match *match = group->matches; match < group->matches + group->match_count; match++)
        if (match->is_main || !any_main || !match->is_certain)
            group->matches[kept++] = *match;
        else
            free(match->name);
    group->match_count = kept;
}

static bool is_measured(const struct match *match)
{
    return match->result && match->verdict != VERDICT_IDENTICAL &&
           match->verdict != VERDICT_FAILED && match->verdict != VERDICT_NEW &&
           match->verdict != VERDICT_REMOVED;
}

static int count_identical(const struct grouping *group)
{
    int count = 0;
    for (size_t i = 0; i < group->match_count; i++)
        count += group->matches[i].verdict == VERDICT_IDENTICAL && group->matches[i].is_certain;
    return count;
}

void grouping_join(struct measurements *all, struct stopping *stopping)
{
    for (struct grouping *group = all->groups; group < all->groups + all->group_count; group++) {
        if (!group->chosen)
            continue;
        find_matches(group, all, false);
        for (struct match *match = group->matches; match < group->matches + group->match_count;
             match++)
            if (is_measured(match))
                group_sampling_add(&group->sampling, &match->measurement->sampling, match->result);
        group->sampling.identical_members = count_identical(group);
        if (group->sampling.count)
            stopping_add_group(stopping, &group->sampling);
    }
}

void grouping_close(struct measurements *all)
{
    for (size_t i = 0; i < all->group_count; i++)
        if (all->groups[i].chosen)
            find_matches(&all->groups[i], all, true);
}

/* "fifo/8", or "fifo/8 and 3 more"; the caller frees it. NULL if none has that verdict. */
static char *name_those(const struct grouping *group, enum verdict verdict)
{
    const char *first = NULL;
    size_t count = 0;
    for (size_t i = group->match_count; i-- > 0;) {
        count += group->matches[i].verdict == verdict;
        first = group->matches[i].verdict == verdict ? group->matches[i].name : first;
    }
    return count > 1 ? str_format("%s and %zu more", first, count - 1) : str_copy(first);
}

/* Adds the names of those that have a ratio, as the run now has them. */
static void add_members(struct result *result, const struct grouping *group, const struct run *run)
{
    struct strmap by_name = {0};
    bool sizes = false, others = false;
    for (size_t i = 0; i < run->result_count; i++)
        strmap_put(&by_name, run->results[i].name, i);
    for (size_t i = 0, index = 0; i < group->match_count; i++) {
        if (!is_measured(&group->matches[i]) ||
            !strmap_get(&by_name, group->matches[i].name, &index))
            continue;
        const struct result *member = &run->results[index];
        bool usable = geomean_can_take(member);
        if (usable)
            strlist_add(&result->members, member->name);
        if (!result->incomplete && (!usable || member->incomplete))
            result_add_note(result,
                            usable ? "%s was not compared in full"
                                   : "it lacks %s, which is zero on one side",
                            member->name);
        result->incomplete |= !usable || member->incomplete;
        *(member->unit && unit_is_size(member->unit) ? &sizes : &others) = true;
    }
    if (sizes && others)
        result_add_note(result, "it averages sizes with other figures, so each can hide a loss in "
                                "the other");
    strmap_release(&by_name);
}

static void judge(struct result *result, const struct grouping *group, const struct run *run,
                  size_t noisy_results)
{
    char *added = name_those(group, VERDICT_NEW), *removed = name_those(group, VERDICT_REMOVED),
         *identical = name_those(group, VERDICT_IDENTICAL);
    add_members(result, group, run);
    const struct result **members = geomean_find_members(result, run);
    result->identical_members = count_identical(group);
    if (members)
        geomean_judge(result, members, result->members.count, noisy_results, group->sampling.look);
    else if (result->members.count || result->incomplete)
        result_fail(result, str_copy("its members give no ratio to average"));
    else
        result->verdict = removed || !group->match_count ? VERDICT_REMOVED
                          : added                        ? VERDICT_NEW
                                                         : VERDICT_IDENTICAL;
    for (size_t i = 0; i < group->match_count && result->verdict == VERDICT_NEW; i++)
        if (group->matches[i].verdict == VERDICT_NEW)
            strlist_add(&result->members, group->matches[i].name);
    if (members && added)
        result_add_note(result, "it leaves out what is new: %s", added);
    if (members && removed)
        result_add_note(result, "it lacks what was removed: %s", removed);
    if (members && result->identical_members)
        result_add_note(result, "what is identical counts as no change: %s", identical);
    result->incomplete = members && (result->incomplete || removed);
    if (result->incomplete && result->verdict != VERDICT_REGRESSION)
        result->verdict = VERDICT_INCONCLUSIVE;
    free((void *)members);
    free(added);
    free(removed);
    free(identical);
}

size_t grouping_add_results(struct run *run, struct measurements *all)
{
    size_t misconfigured = 0;
    for (const struct grouping *group = all->groups; group < all->groups + all->group_count;
         group++) {
        struct result result;
        result_init(&result, str_format("geomean(%s)", group->glob));
        result.benchmark = str_copy(result.name);
        result.threshold = group->sampling.threshold;
        result.gate = group->sampling.gate;
        result.is_group = true;
        char *failed = name_those(group, VERDICT_FAILED);
        bool unmatched = !group->match_count && group->on_head;
        if (failed)
            result.error = str_format("a member could not be measured: %s", failed);
        else if (unmatched)
            result.error = str_copy("this glob under `groups` in tare.yml matches no result");
        else
            judge(&result, group, run, all->noisy_results);
        free(failed);
        /* Under a filter, part of a group would pass for the whole. */
        if (group->chosen && !(unmatched && all->filters.count)) {
            *MEM_PUSH(run->results, run->result_count) = result;
            misconfigured += unmatched;
        } else {
            result_release(&result);
        }
    }
    return misconfigured;
}
