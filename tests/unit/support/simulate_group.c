#include "tests/unit/support/simulate_group.h"

#include <math.h>
#include <stdlib.h>

#include "common/base/mem.h"
#include "verdict/judge/geomean.h"
#include "verdict/judge/group_stopping.h"

enum { PAIR_NS = 1000, MIN_PAIRS = 6, SPELL_PAIRS = 16, FIRST_DRAW = 128 };

const struct suite suites[] = {
    {"independent", .own = {.luck = 0.03, .heavy = true, .bursts = 0.1}},
    {"one process", .own = {.luck = 0.01}, .shared = {.luck = 0.03}, .one_process = true},
    {"one binary", .own = {.luck = 0.03, .alignment = 0.05, .placement = 0.005},
     .shared = {.alignment = 0.1, .placement = 0.02}},
    {"one binary, 64 layouts", .own = {.luck = 0.02, .alignment = 0.05, .sets = 16},
     .shared = {.alignment = 0.1, .placement = 0.01, .sets = 16}},
    {"shared spells", .own = {.luck = 0.03}, .spells = 0.005},
};
const size_t suite_count = COUNT_OF(suites);

struct trial {
    const struct suite *suite;
    double loss;
    uint64_t seed;
    struct result members[SUITE_MEMBERS];
    size_t drawn[SUITE_MEMBERS];
};

/* One seed gives the same first pairs, however many are drawn. */
static void supply(struct trial *trial, size_t index, size_t pairs)
{
    struct result *member = &trial->members[index];
    member->sample_count = pairs;
    if (pairs <= trial->drawn[index])
        return;
    size_t count = trial->drawn[index] = FIRST_DRAW + 2 * trial->drawn[index];
    struct pair *shared = mem_new(count, sizeof *shared);
    member->samples = mem_resize(member->samples, count, sizeof *member->samples);
    simulate_pairs(&trial->suite->own, (struct truth){.loss = trial->loss},
                   &(struct random){random_derive(trial->seed, index)}, member->samples, count);
    simulate_pairs(&trial->suite->shared, (struct truth){0}, &(struct random){trial->seed}, shared,
                   count);
    for (size_t i = 0; i < count; i++) {
        struct random spell = {random_derive(~trial->seed, i / SPELL_PAIRS)};
        member->samples[i].base *= shared[i].base;
        member->samples[i].head *=
            shared[i].head * exp(trial->suite->spells * random_normal(&spell));
        if (trial->suite->one_process)
            member->samples[i].head_first = shared[i].head_first;
    }
    free(shared);
}

static struct result measure(struct trial *trial, bool grouped, size_t budget_pairs)
{
    struct stopping stopping = {0};
    struct sampling all[SUITE_MEMBERS];
    struct group_sampling group = {.threshold = 1, .gate = true};
    size_t each = trial->suite->one_process ? SUITE_MEMBERS : 1;
    for (size_t i = 0; i < SUITE_MEMBERS; i++) {
        trial->members[i] = (struct result){.better = BETTER_LOWER,
                                            .verdict = VERDICT_INCONCLUSIVE,
                                            .gate = true,
                                            .threshold = 2,
                                            .base = 1,
                                            .head = 1};
        group_sampling_add(&group, &all[i / each], &trial->members[i]);
    }
    for (size_t i = 0; i < SUITE_MEMBERS / each; i++) {
        all[i] = (struct sampling){&trial->members[i], each, (int64_t)budget_pairs * PAIR_NS,
                                   MIN_PAIRS,          1,    .pair_ns = PAIR_NS};
        stopping_add(&stopping, &all[i]);
    }
    if (grouped)
        stopping_add_group(&stopping, &group);
    for (struct sampling *next; (next = stopping_next(&stopping));) {
        next->pairs++;
        for (size_t i = 0; i < each; i++)
            supply(trial, (size_t)(next - all) + i, next->pairs);
        stopping_record(&stopping, next, 1, PAIR_NS);
    }
    struct result result = {.threshold = group.threshold, .verdict = VERDICT_UNCHANGED};
    if (grouped)
        geomean_judge(&result, group.members, group.count, stopping.noisy_results, group.look);
    group_sampling_release(&group);
    free(stopping.items);
    return result;
}

struct suite_tally simulate_suite(const struct suite *suite, double loss, bool grouped, int runs,
                                  size_t budget_pairs, uint64_t seed)
{
    struct suite_tally tally = {.runs = runs};
    size_t pairs = 0;
    for (int run = 0; run < runs; run++) {
        struct trial trial = {suite, loss, .seed = random_derive(seed, (uint64_t)run)};
        struct result group = measure(&trial, grouped, budget_pairs);
        bool failed = group.verdict == VERDICT_REGRESSION;
        tally.group_flagged += failed;
        tally.group_inconclusive += group.verdict == VERDICT_INCONCLUSIVE;
        tally.group_uncovered += grouped && (group.interval.low > 100 / (1 + loss) ||
                                             group.interval.high < 100 / (1 + loss));
        for (size_t i = 0; i < SUITE_MEMBERS; i++) {
            failed |= trial.members[i].verdict == VERDICT_REGRESSION;
            pairs += trial.members[i].sample_count;
            result_release(&trial.members[i]);
        }
        tally.failed += failed;
        result_release(&group);
    }
    tally.pairs = pairs / SUITE_MEMBERS;
    return tally;
}
