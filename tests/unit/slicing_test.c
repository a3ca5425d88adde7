#include "tests/unit/support/unit.h"

#include "verdict/judge/result.h"
#include "verdict/judge/slicing.h"
#include "verdict/stats/random.h"

struct world {
    double sliced_ratio, true_ratio;
    double inflation;  /* of the sliced figures */
    double slow_spell; /* of the machine during the sliced pairs, which CPU time shows too */
    double check_noise;
};

struct scene {
    struct pair pairs[32];
    struct process_cost costs[33];
    struct result result;
};

static void add_pair(struct scene *scene, const struct world *world, bool sliced,
                     struct random *random)
{
    uint32_t index = (uint32_t)scene->result.sample_count++;
    double pace = sliced ? world->slow_spell : 1,
           level = 100 * pace * (sliced ? world->inflation : 1);
    double luck = exp((sliced ? 0.005 : world->check_noise) * random_normal(random));
    double ratio = luck * (sliced ? world->sliced_ratio : world->true_ratio);
    scene->pairs[index] = (struct pair){level, level * ratio, index, index, .sliced = sliced};
    scene->costs[index + 1] =
        (struct process_cost){.cpu_ms = {pace, pace * ratio}, .sliced = sliced};
}

/* Takes eight sliced pairs, and checks for as long as they are asked for. */
static struct slicing_review review(struct scene *scene, struct world world, uint64_t seed)
{
    struct random random = {seed};
    scene->result = (struct result){
        .better = BETTER_LOWER, .threshold = 2, .sliced = true, .samples = scene->pairs};
    for (int i = 0; i < 8; i++)
        add_pair(scene, &world, true, &random);
    for (;;) {
        add_pair(scene, &world, false, &random);
        struct slicing_review found = slicing_review_result(&scene->result, scene->costs,
                                                            scene->result.sample_count + 1, false);
        if (found.confirmed || !found.doubt)
            return found;
        assert_in_range(scene->result.sample_count, 0, 8 + 5);
    }
}

static int times_set_aside(struct world world, enum slicing_doubt doubt)
{
    int count = 0;
    for (uint64_t seed = 0; seed < 500; seed++) {
        struct scene scene = {0};
        struct slicing_review found = review(&scene, world, seed);
        count += found.confirmed && (!doubt || found.doubt == doubt);
    }
    return count;
}

TEST(honest_slices_are_hardly_ever_set_aside_however_the_machine_wanders)
{
    assert_in_range(times_set_aside((struct world){1, 1, 1.1, 1, 0.1}, DOUBT_NONE), 0, 5);
    assert_in_range(times_set_aside((struct world){1.03, 1.03, 1.1, 2, 0.1}, DOUBT_NONE), 0, 5);
    assert_in_range(times_set_aside((struct world){1.03, 1.03, 1.1, 1, 0.01}, DOUBT_NONE), 0, 5);
}

TEST(a_clock_that_is_not_caught_is_found_out)
{
    assert_int_equal(times_set_aside((struct world){1, 1, 2.1, 1, 0.1}, DOUBT_LEVEL), 500);
}

TEST(a_clock_that_a_slow_check_excuses_is_still_not_proven)
{
    struct scene scene = {0};
    struct slicing_review hidden = review(&scene, (struct world){1, 1, 2.1, 0.6, 0.01}, 1);
    assert_true(!hidden.doubt && !hidden.clock_is_proven);
    assert_true(review(&scene, (struct world){1, 1, 1.1, 0.6, 0.01}, 1).clock_is_proven);
}

TEST(under_a_real_clock_unsteady_slices_are_set_aside)
{
    struct scene scene = {0};
    review(&scene, (struct world){1, 1, 2.1, 1, 0.01}, 1);
    size_t costs = scene.result.sample_count + 1;
    assert_false(slicing_review_result(&scene.result, scene.costs, costs, true).confirmed);
    for (size_t i = 0; i < 8; i++)
        scene.pairs[i].head *= 1 + 0.02 * (double)i;
    assert_int_equal(slicing_review_result(&scene.result, scene.costs, costs, true).doubt,
                     DOUBT_NOISE);
}

TEST(a_difference_that_only_slices_show_is_found_out_on_a_quiet_machine)
{
    assert_in_range(times_set_aside((struct world){1.05, 1, 1, 1, 0.005}, DOUBT_RATIO), 490, 500);
}

TEST(two_checks_that_are_far_apart_are_not_followed_by_a_third)
{
    int thirds = 0;
    for (uint64_t seed = 0; seed < 200; seed++) {
        struct scene scene = {0};
        review(&scene, (struct world){1.03, 1.03, 1, 1, 0.15}, seed);
        thirds += scene.result.sample_count > 8 + 2;
    }
    assert_in_range(thirds, 1, 25);
}

TEST(a_loss_that_shared_caches_enlarge_is_set_aside_or_still_has_the_truth_in_its_interval)
{
    for (uint64_t seed = 0; seed < 200; seed++) {
        struct scene scene = {0};
        if (review(&scene, (struct world){1.5, 1.31, 1.2, 1, 0.12}, seed).confirmed)
            continue;
        judge_result(&scene.result, 1, LOOK_ONLY);
        assert_int_equal(scene.result.verdict, VERDICT_REGRESSION);
        assert_between(100 / 1.31, scene.result.interval.low, scene.result.interval.high);
    }
}

TEST(waiting_that_slices_hide_is_found_out_but_a_disturbed_check_is_not_taken_for_it)
{
    struct process_cost costs[6];
    for (size_t i = 0; i < COUNT_OF(costs); i++)
        costs[i] = (struct process_cost){{100, 100}, {100, 100}, .sliced = i == 1 || i == 2};
    costs[0].wall_ms[SIDE_HEAD] = costs[3].wall_ms[SIDE_HEAD] = costs[4].wall_ms[SIDE_HEAD] = 103;
    assert_int_equal(slicing_review_waiting(costs, 5, 0.01).doubt, DOUBT_NONE);
    for (size_t i = 3; i < COUNT_OF(costs); i++)
        costs[i].waiting_share[SIDE_HEAD] = 0.03;
    struct slicing_review early = slicing_review_waiting(costs, 5, 0.01);
    assert_true(early.doubt == DOUBT_WAITING && !early.confirmed);
    assert_int_equal(slicing_review_waiting(costs, 6, 0.01).doubt, DOUBT_NONE);
    costs[5].wall_ms[SIDE_HEAD] = 103;
    assert_true(slicing_review_waiting(costs, 6, 0.01).confirmed);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(honest_slices_are_hardly_ever_set_aside_however_the_machine_wanders),
        cmocka_unit_test(a_clock_that_is_not_caught_is_found_out),
        cmocka_unit_test(a_clock_that_a_slow_check_excuses_is_still_not_proven),
        cmocka_unit_test(under_a_real_clock_unsteady_slices_are_set_aside),
        cmocka_unit_test(a_difference_that_only_slices_show_is_found_out_on_a_quiet_machine),
        cmocka_unit_test(two_checks_that_are_far_apart_are_not_followed_by_a_third),
        cmocka_unit_test(
            a_loss_that_shared_caches_enlarge_is_set_aside_or_still_has_the_truth_in_its_interval),
        cmocka_unit_test(
            waiting_that_slices_hide_is_found_out_but_a_disturbed_check_is_not_taken_for_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
