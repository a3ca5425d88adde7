#include "support.h"

static void fill_up(ac_context *context)
{
    while (ac_alloc(context, 200))
        continue;
    assert_int_equal(errno, EDQUOT);
}

static void the_model_holds_at_the_limit(void **state)
{
    (void)state;
    for (ac_kind kind = 0; ac_kind_name(kind); kind++)
        for (uint64_t seed = 1; seed <= 3; seed++)
            assert_true(model_run(kind, seed, 90 * KIB) > 0);
}

static void a_limit_can_be_used_up_again_and_again(void **state)
{
    (void)state;
    for (ac_kind kind = 0; ac_kind_name(kind); kind++) {
        ac_context *root = ac_context_new(NULL, &(ac_options){.limit_bytes = MIB});

        for (int round = 0; round < 3; round++) {
            fill_up(new_context(new_context(root, kind), kind));
            assert_in_range(reserved_bytes(root), MIB - 8 * KIB, MIB);
            ac_context_reset(root);
        }
        ac_context_delete(root);
    }
}

static void the_tightest_of_nested_limits_holds_until_it_is_lifted(void **state)
{
    (void)state;
    ac_context *outer = new_context(NULL, AC_ALLOCSET);
    ac_context *inner = new_context(outer, AC_ALLOCSET);
    ac_context *leaf = new_context(inner, AC_BUMP);

    assert_fails(ac_set_limit(outer, 16 * KIB), EDQUOT);
    assert_true(ac_set_limit(inner, 100 * KIB));
    assert_true(ac_set_limit(outer, 200 * KIB));
    fill_up(leaf);
    assert_in_range(reserved_bytes(inner), 99 * KIB, 100 * KIB);
    assert_fails(ac_context_new(leaf, NULL), EDQUOT);
    assert_true(ac_set_limit(inner, 0));
    fill_up(leaf);
    assert_in_range(reserved_bytes(outer), 199 * KIB, 200 * KIB);
    ac_context_delete(outer);
}

static void a_move_takes_its_charge_along(void **state)
{
    (void)state;
    ac_context *from = ac_context_new(NULL, &(ac_options){.limit_bytes = 100 * KIB});
    ac_context *to = ac_context_new(NULL, &(ac_options){.limit_bytes = 50 * KIB});
    ac_context *child = new_context(from, AC_ALLOCSET);

    assert_non_null(ac_alloc(child, 60 * KIB));
    assert_fails(ac_context_set_parent(child, to), EDQUOT);
    assert_fails(ac_alloc(from, 60 * KIB), EDQUOT);
    assert_true(ac_set_limit(to, 100 * KIB));
    assert_true(ac_context_set_parent(child, to));
    assert_non_null(ac_alloc(from, 60 * KIB));
    assert_fails(ac_alloc(child, 60 * KIB), EDQUOT);
    ac_context_delete(from);
    ac_context_delete(to);
}

static void retained_blocks_give_way_at_the_limit(void **state)
{
    (void)state;
    ac_options options = {.limit_bytes = MIB, .retain_bytes = MIB};
    ac_context *context = ac_context_new(NULL, &options);

    fill_up(context);
    ac_context_reset(context);
    assert_non_null(ac_alloc(context, 900 * KIB));
    ac_context_delete(context);
}

/* A root with a limit of 1 MiB, nearly all of which its child holds as spares. */
static ac_context *new_hoarder(ac_context **child)
{
    ac_context *root = ac_context_new(NULL, &(ac_options){.limit_bytes = MIB});

    *child = new_context(root, AC_ALLOCSET);
    fill_up(*child);
    ac_context_reset(*child);
    assert_true(reserved_bytes(root) > MIB - 8 * KIB);
    return root;
}

static void spares_of_other_contexts_never_cause_a_refusal(void **state)
{
    (void)state;
    for (int way = 0; way < 5; way++) {
        ac_context *child, *root = new_hoarder(&child);
        ac_context *other = ac_context_new(NULL, &(ac_options){.limit_bytes = 100 * KIB});

        if (way == 0)
            assert_non_null(ac_alloc(root, 900 * KIB));
        else if (way == 1)
            assert_non_null(ac_context_new(root, NULL));
        else if (way == 2)
            assert_true(ac_set_limit(root, 20 * KIB));
        else if (way == 3)
            assert_true(ac_context_set_parent(child, other));
        else
            assert_true(ac_context_set_parent(other, root));

        /* The limit's books are still right. */
        size_t limit_bytes = way == 2 ? 20 * KIB : MIB;
        fill_up(root);
        assert_in_range(reserved_bytes(root), limit_bytes - KIB, limit_bytes);
        ac_context_delete(other);
        ac_context_delete(root);
    }
}

static void under_a_limit_a_large_chunk_holds_no_more_than_it_needs(void **state)
{
    (void)state;
    ac_context *context = ac_context_new(NULL, &(ac_options){.limit_bytes = MIB});

    ac_free(ac_alloc(context, 600 * KIB));
    assert_non_null(ac_alloc(context, 500 * KIB));
    assert_non_null(ac_alloc(context, 500 * KIB));
    ac_context_delete(context);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_model_holds_at_the_limit),
        cmocka_unit_test(a_limit_can_be_used_up_again_and_again),
        cmocka_unit_test(the_tightest_of_nested_limits_holds_until_it_is_lifted),
        cmocka_unit_test(a_move_takes_its_charge_along),
        cmocka_unit_test(retained_blocks_give_way_at_the_limit),
        cmocka_unit_test(spares_of_other_contexts_never_cause_a_refusal),
        cmocka_unit_test(under_a_limit_a_large_chunk_holds_no_more_than_it_needs),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
