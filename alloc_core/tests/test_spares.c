/* What a context keeps for reuse, and how it gives that back. */
#include "support.h"

static void fill(ac_context *context, size_t size_bytes)
{
    for (size_t i = 0; i < size_bytes / 256; i++)
        assert_non_null(ac_alloc(context, 256 - CHECK_OVERHEAD_BYTES));
}

static void a_refill_after_a_reset_needs_no_malloc(void **state)
{
    (void)state;
    for (ac_kind kind = 0; ac_kind_name(kind); kind++) {
        ac_context *context = new_context(NULL, kind);

        for (int round = 0; round < 4; round++) {
            fail_every(round > 0);
            fill(context, 200 * KIB);
            if (kind != AC_SLAB)
                assert_non_null(ac_alloc(context, 20 * KIB));
            ac_context_reset(context);
            assert_int_equal(fail_every(0), 0);
        }
        ac_context_delete(context);
    }
}

static void a_trim_gives_back_the_spares_of_a_subtree_and_nothing_else(void **state)
{
    (void)state;
    for (ac_kind kind = 0; ac_kind_name(kind); kind++) {
        ac_context *root = new_context(NULL, AC_ALLOCSET);
        ac_context *child = new_context(root, kind);
        char *text = ac_strdup(root, "live");
        ac_usage fresh = ac_subtree_usage(root);

        fill(child, 200 * KIB);
        ac_context_reset(child);
        ac_free(ac_alloc(root, 50 * KIB));
        size_t spare_bytes = reserved_bytes(root) - fresh.reserved_bytes;
        assert_true(spare_bytes > 240 * KIB);
        assert_int_equal(used_bytes(root), fresh.used_bytes);
        assert_int_equal(ac_context_trim(root), spare_bytes);
        ac_usage trimmed = ac_subtree_usage(root);
        assert_memory_equal(&trimmed, &fresh, sizeof fresh);
        assert_int_equal(ac_context_trim(root), 0);
        assert_string_equal(text, "live");
        ac_context_delete(root);
    }
}

static void a_large_chunk_is_reused_for_about_its_size(void **state)
{
    (void)state;
    ac_context *context = new_context(NULL, AC_ALLOCSET);
    void *small = ac_alloc(context, 20000), *large = ac_alloc(context, 100000);

    ac_free(small);
    ac_free(large);
    fail_every(1);
    assert_ptr_equal(ac_alloc(context, 100000), large);
    assert_ptr_equal(ac_alloc(context, 17000), small);
    assert_int_equal(fail_every(0), 0);
    assert_int_equal(ac_space_of(small), ac_space_for(context, 17000));
    assert_int_equal(used_bytes(context), ac_space_of(small) + ac_space_of(large));

    ac_free(large);
    size_t before_bytes = reserved_bytes(context);
    assert_non_null(ac_alloc(context, 50000));
    assert_in_range(before_bytes - reserved_bytes(context), 49000, 51000);
    ac_context_delete(context);
}

static void freed_large_chunks_are_kept_within_the_bound(void **state)
{
    (void)state;
    static const size_t asked[] = {0, AC_RETAIN_NOTHING, 350 * KIB};
    static const size_t kept_count[] = {10, 0, 3};

    for (size_t i = 0; i < COUNT_OF(asked); i++) {
        ac_context *context = ac_context_new(NULL, &(ac_options){.retain_bytes = asked[i]});
        void *chunks[16];

        ac_free(ac_alloc(context, 2 * MIB));
        assert_int_equal(ac_context_usage(context).blocks, 1);
        for (size_t j = 0; j < COUNT_OF(chunks); j++)
            chunks[j] = ac_alloc(context, 100 * KIB);
        for (size_t j = 0; j < COUNT_OF(chunks); j++)
            ac_free(chunks[j]);
        assert_int_equal(ac_context_usage(context).blocks, 1 + kept_count[i]);
        assert_int_equal(used_bytes(context), 0);
        ac_context_delete(context);
    }
}

static void spares_that_fit_no_request_do_not_pile_up(void **state)
{
    (void)state;
    ac_context *context = new_context(NULL, AC_ALLOCSET);

    for (size_t size_bytes = 10 * KIB; size_bytes < 100 * KIB; size_bytes += KIB) {
        ac_free(ac_alloc(context, size_bytes));
        assert_int_equal(ac_context_usage(context).blocks, 2);
    }
    ac_context_delete(context);
}

static void spares_are_given_back_when_malloc_fails(void **state)
{
    (void)state;
    ac_context *context = new_context(NULL, AC_ALLOCSET);

    fill(context, 200 * KIB);
    ac_context_reset(context);
    fail_every(2);
    assert_non_null(ac_alloc(context, 20 * KIB));
    assert_non_null(ac_alloc(context, 20 * KIB));
    assert_int_equal(fail_every(0), 1);
    assert_int_equal(ac_context_usage(context).blocks, 3);
    ac_context_delete(context);
}

static void one_large_chunk_in_a_generation_takes_a_block_of_its_order(void **state)
{
    (void)state;
    ac_context *context = new_context(NULL, AC_GENERATION);

    for (int i = 0; i < 20; i++)
        ac_free(ac_alloc(context, 32 * KIB));
    assert_in_range(reserved_bytes(context), 32 * KIB, 73 * KIB);
    ac_context_delete(context);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_refill_after_a_reset_needs_no_malloc),
        cmocka_unit_test(a_trim_gives_back_the_spares_of_a_subtree_and_nothing_else),
        cmocka_unit_test(a_large_chunk_is_reused_for_about_its_size),
        cmocka_unit_test(freed_large_chunks_are_kept_within_the_bound),
        cmocka_unit_test(spares_that_fit_no_request_do_not_pile_up),
        cmocka_unit_test(spares_are_given_back_when_malloc_fails),
        cmocka_unit_test(one_large_chunk_in_a_generation_takes_a_block_of_its_order),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
