#include "common/base/mem.h"
#include "tests/unit/support/simulate_group.h"
#include "tests/unit/support/unit.h"
#include "verdict/judge/gate.h"
#include "verdict/judge/geomean.h"
#include "verdict/judge/groups.h"
#include "verdict/judge/result.h"

enum { MEMBERS = 16, PAIRS = 200 };

/* Members "f/N" that lose 1.5%, and their group. With `shared`, they all have the same pairs. */
static struct result *make_run(struct run *run, bool shared)
{
    *run = (struct run){.state = RUN_DONE};
    struct result group;
    result_init(&group, str_copy("geomean(f/*)"));
    for (size_t i = 0; i < MEMBERS; i++) {
        strlist_adopt(&group.members, str_format("f/%zu", i));
        struct result *member = run_add_result(run, group.members.items[i]);
        member->unit = str_copy("ms");
        member->better = BETTER_LOWER;
        member->threshold = 5;
        member->samples = mem_new(member->sample_count = PAIRS, sizeof *member->samples);
        simulate_pairs(&(struct model){.luck = 0.05}, (struct truth){.loss = 0.015},
                       &(struct random){random_derive(1, shared ? 0 : i)}, member->samples, PAIRS);
        judge_result(member, MEMBERS + 1, LOOK_ONLY);
    }
    const struct result **members = geomean_find_members(&group, run);
    group.is_group = true;
    group.threshold = 1;
    geomean_judge(&group, members, MEMBERS, MEMBERS + 1, LOOK_ONLY);
    free((void *)members);
    struct result *added = MEM_PUSH(run->results, run->result_count);
    *added = group;
    return added;
}

TEST(independent_members_narrow_the_interval_and_copies_do_not)
{
    for (int shared = 0; shared < 2; shared++) {
        struct run run;
        struct result *group = make_run(&run, shared);
        double share = group->standard_error / run.results[0].standard_error;
        assert_between(share, shared ? 0.999 : 0.2, shared ? 1.4 : 0.35);
        assert_near(group->change, 1.5, 3 * group->standard_error);
        assert_near(group->base, 1e6, 2e4);
        run_release(&run);
    }
}

TEST(a_group_that_nobody_asked_for_is_pooled_too)
{
    struct run run;
    result_release(make_run(&run, false));
    run.result_count--;
    groups_summarise(&run);
    struct interval own = run.results[0].interval, mean = run.groups[0].interval;
    assert_int_equal(run.groups[0].results, MEMBERS);
    assert_between(mean.high - mean.low, (own.high - own.low) / 6, (own.high - own.low) / 2);
    run_release(&run);
}

TEST(a_group_is_judged_again_from_its_members_samples)
{
    struct run run;
    struct result *group = make_run(&run, false);
    struct interval before = group->interval;
    assert_int_equal(group->verdict, VERDICT_REGRESSION);
    assert_true(gate_apply_max_drop(&run, 4));
    assert_int_equal(group->verdict, VERDICT_UNCHANGED);
    assert_near(group->interval.low, before.low, 1e-9);
    run.results[3].sample_count = 0;
    run.results[3].gate = false;
    assert_false(judge_again(&run, 3));
    assert_int_equal(group->verdict, VERDICT_INCONCLUSIVE);
    run_release(&run);
}

TEST(members_go_on_until_their_group_is_clear)
{
    const struct suite *one_process = &suites[1];
    struct suite_tally alone = simulate_suite(one_process, 0, false, 4, 600, 1);
    struct suite_tally same = simulate_suite(one_process, 0, true, 4, 600, 1);
    assert_true(same.pairs > alone.pairs);
    assert_int_equal(same.failed + same.group_inconclusive, 0);
    assert_int_equal(simulate_suite(&suites[0], 0.015, true, 3, 100, 1).group_flagged, 3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(independent_members_narrow_the_interval_and_copies_do_not),
        cmocka_unit_test(a_group_that_nobody_asked_for_is_pooled_too),
        cmocka_unit_test(a_group_is_judged_again_from_its_members_samples),
        cmocka_unit_test(members_go_on_until_their_group_is_clear),
    };
    return cmocka_run_group_tests_name("geomean", tests, NULL, NULL);
}
