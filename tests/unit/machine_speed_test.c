#include "tests/unit/support/unit.h"

#include "common/base/mem.h"
#include "tests/unit/support/simulate.h"
#include "verdict/judge/machine_speed.h"

enum { PAIRS = 320, SPELL_PAIRS = 40 };

/* Every fourth spell the machine runs at half speed, and the head then loses `slow_loss`. */
static bool matters(double fast_loss, double slow_loss, enum better better, uint64_t seed,
                    struct by_speed *compare)
{
    struct pair pairs[PAIRS];
    simulate_pairs(&(struct model){.luck = 0.02}, (struct truth){0}, &(struct random){seed}, pairs,
                   PAIRS);
    for (size_t i = 0; i < PAIRS; i++) {
        bool slow = i / SPELL_PAIRS % 4 == 1;
        pairs[i].base *= slow ? 2 : 1;
        pairs[i].head *= slow ? 2 * (1 + slow_loss) : 1 + fast_loss;
        if (better == BETTER_HIGHER) {
            pairs[i].base = 1 / pairs[i].base;
            pairs[i].head = 1 / pairs[i].head;
        }
    }
    struct result result = {
        .better = better, .threshold = 2, .samples = pairs, .sample_count = PAIRS};
    return machine_speed_matters(&result, compare);
}

TEST(a_loss_that_slow_spells_hide_is_given_for_each_speed)
{
    const enum better directions[] = {BETTER_LOWER, BETTER_HIGHER};
    for (size_t i = 0; i < COUNT_OF(directions); i++) {
        struct by_speed compare;
        assert_true(matters(0.05, 0, directions[i], 1, &compare));
        assert_near(compare.fast, 100 / 1.05, 0.7);
        assert_near(compare.slow, 100, 1.2);
    }
}

TEST(a_loss_that_is_the_same_at_both_speeds_is_not)
{
    struct by_speed compare;
    int reported = 0;
    for (uint64_t seed = 0; seed < 100; seed++)
        reported += matters(0.05, 0.05, BETTER_LOWER, seed, &compare);
    assert_between(reported, 0, 1);
}

TEST(a_head_that_is_sometimes_slow_is_not_taken_for_the_machine)
{
    struct pair pairs[PAIRS];
    struct by_speed compare;
    struct result result = {
        .better = BETTER_LOWER, .threshold = 2, .samples = pairs, .sample_count = PAIRS};
    for (uint64_t seed = 0; seed < 20; seed++) {
        simulate_pairs(&(struct model){.luck = 0.02},
                       (struct truth){.tail_share = 0.2, .tail_loss = 2}, &(struct random){seed},
                       pairs, PAIRS);
        assert_false(machine_speed_matters(&result, &compare));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_loss_that_slow_spells_hide_is_given_for_each_speed),
        cmocka_unit_test(a_loss_that_is_the_same_at_both_speeds_is_not),
        cmocka_unit_test(a_head_that_is_sometimes_slow_is_not_taken_for_the_machine),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
