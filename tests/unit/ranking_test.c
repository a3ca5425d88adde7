#include "tests/unit/support/unit.h"

#include <stdlib.h>

#include "common/base/mem.h"
#include "tests/unit/support/simulate.h"
#include "verdict/judge/ranking.h"
#include "verdict/judge/stopping.h"

enum { MOST = 8, PAIR_NS = 1000, BUDGET_PAIRS = 400 };

static struct result spanning(double low, double high)
{
    return (struct result){.verdict = VERDICT_INCONCLUSIVE,
                           .interval = {sqrt(low * high), low, high}};
}

/* A letter a column, the baseline's first: ? unmeasured, - behind, = tied, * best. */
static void assert_ranks(const struct result *results, size_t count, const char *expected)
{
    const struct result *row[MOST];
    enum rank ranks[MOST + 1];
    char letters[MOST + 2] = {0};
    for (size_t i = 0; i < count; i++)
        row[i] = &results[i];
    ranking_of_row(row, count, ranks);
    for (size_t i = 0; i <= count; i++)
        letters[i] = "?-=*"[ranks[i]];
    assert_string_equal(letters, expected);
}

TEST(a_column_is_best_only_if_no_other_interval_reaches_it)
{
    assert_ranks((struct result[]){spanning(106, 110), spanning(105, 109), spanning(101, 103)}, 3,
                 "-==-");
    assert_ranks((struct result[]){spanning(106, 110), spanning(101, 105.9)}, 2, "-*-");
    assert_ranks((struct result[]){spanning(90, 99.9), spanning(80, 85)}, 2, "*--");
    assert_ranks((struct result[]){spanning(99, 120)}, 1, "==");
    assert_ranks((struct result[]){spanning(100, 100), {.verdict = VERDICT_IDENTICAL}}, 2, "===");
}

TEST(what_was_not_measured_has_no_rank_and_gives_none)
{
    assert_ranks((struct result[]){{.verdict = VERDICT_FAILED}, spanning(104, 105)}, 2, "-?*");
    assert_ranks((struct result[]){{.verdict = VERDICT_FAILED}, {.verdict = VERDICT_NEW}}, 2,
                 "???");
}

TEST(code_that_only_moved_does_not_win)
{
    struct result moved = spanning(104, 105);
    moved.same_hot_code = true;
    assert_ranks(&moved, 1, "==");
}

TEST(a_zero_is_ranked_by_its_verdict)
{
    const struct interval none = {NAN, NAN, NAN};
    assert_ranks(&(struct result){.verdict = VERDICT_IMPROVEMENT, .interval = none}, 1, "-*");
    assert_ranks(&(struct result){.verdict = VERDICT_REGRESSION, .interval = none}, 1, "*-");
    assert_ranks(&(struct result){.verdict = VERDICT_UNCHANGED, .interval = none}, 1, "==");
}

/* One row, stopped by the shipped rule. Returns the column that it names as best, or -1. */
static int simulate_row(const double *losses, size_t count, bool as_rivals, struct random *random,
                        bool *failed)
{
    struct stopping stopping = {0};
    struct result results[MOST];
    struct sampling all[MOST];
    const struct result *row[MOST];
    for (size_t i = 0; i < count; i++) {
        results[i] = (struct result){.name = "row",
                                     .better = BETTER_LOWER,
                                     .verdict = VERDICT_INCONCLUSIVE,
                                     .interval = {NAN, NAN, NAN},
                                     .gate = true,
                                     .threshold = 2,
                                     .samples = mem_new(count * BUDGET_PAIRS, sizeof(struct pair))};
        simulate_pairs(&(struct model){.luck = 0.04}, (struct truth){.loss = losses[i]}, random,
                       results[i].samples, count * BUDGET_PAIRS);
        all[i] = (struct sampling){.results = &results[i],
                                   .result_count = 1,
                                   .budget_ns = (int64_t)BUDGET_PAIRS * PAIR_NS,
                                   .min_pairs = 6,
                                   .pairs_per_batch = 1,
                                   .pair_ns = PAIR_NS};
        stopping_add(&stopping, &all[i]);
        if (i && as_rivals)
            sampling_add_rival(&all[0], &all[i]);
        row[i] = &results[i];
    }
    for (struct sampling *next; (next = stopping_next(&stopping));) {
        next->results->sample_count = ++next->pairs;
        stopping_record(&stopping, next, 1, PAIR_NS);
    }
    enum rank ranks[MOST + 1];
    ranking_of_row(row, count, ranks);
    int best = ranks[0] == RANK_BEST ? 0 : -1;
    for (size_t i = 0; i < count; i++) {
        best = ranks[i + 1] == RANK_BEST ? (int)i + 1 : best;
        *failed |= results[i].verdict == VERDICT_REGRESSION;
        free(results[i].samples);
    }
    free(stopping.items);
    return best;
}

TEST(equal_variants_seldom_fail_or_have_a_winner)
{
    const double losses[MOST] = {0};
    struct random random = {1};
    int alarms = 0;
    for (int run = 0; run < 100; run++) {
        bool failed = false;
        alarms += simulate_row(losses, MOST, true, &random, &failed) >= 0 || failed;
    }
    assert_between(alarms, 0, 1);
}

TEST(two_clear_gains_are_sampled_until_they_are_told_apart)
{
    const double losses[] = {-0.20, -0.23};
    int named[2] = {0, 0};
    for (int as_rivals = 0; as_rivals < 2; as_rivals++) {
        struct random random = {2};
        for (int run = 0; run < 50; run++) {
            bool failed = false;
            int best = simulate_row(losses, 2, as_rivals, &random, &failed);
            assert_true(best == 2 || best == -1);
            named[as_rivals] += best == 2;
        }
    }
    assert_between(named[0], 0, 15);
    assert_between(named[1], 40, 50);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_column_is_best_only_if_no_other_interval_reaches_it),
        cmocka_unit_test(what_was_not_measured_has_no_rank_and_gives_none),
        cmocka_unit_test(code_that_only_moved_does_not_win),
        cmocka_unit_test(a_zero_is_ranked_by_its_verdict),
        cmocka_unit_test(equal_variants_seldom_fail_or_have_a_winner),
        cmocka_unit_test(two_clear_gains_are_sampled_until_they_are_told_apart),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
