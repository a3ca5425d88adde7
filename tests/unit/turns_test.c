#include "tests/unit/support/unit.h"

#include "runner/exec/turns.h"
#include "verdict/stats/random.h"

TEST(a_turn_without_a_reading_is_spared_all_that_it_lost)
{
    assert_int_equal(turns_lost_after(0, 1000, 300), 300);
}

TEST(a_reading_of_another_clock_leaves_nothing_certain)
{
    assert_int_equal(turns_lost_after(INT64_MAX, 1000, 300), 0);
}

/* A turn is: work, a loss, a reading of the clock, timed work, another loss. */
TEST(timed_work_is_never_taken_off_the_clock)
{
    struct random random = {1};
    for (int i = 0; i < 1000; i++) {
        int64_t work_ns = (int64_t)(random_next(&random) % 1000);
        int64_t before_ns = (int64_t)(random_next(&random) % 5000);
        int64_t after_ns = (int64_t)(random_next(&random) % 5000);
        int64_t spared_ns = turns_lost_after(7 + work_ns + before_ns, 7, before_ns + after_ns);
        assert_true(spared_ns >= 0 && spared_ns <= after_ns && spared_ns >= after_ns - work_ns);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_turn_without_a_reading_is_spared_all_that_it_lost),
        cmocka_unit_test(a_reading_of_another_clock_leaves_nothing_certain),
        cmocka_unit_test(timed_work_is_never_taken_off_the_clock),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
