#include "support.h"

static void a_chunk_costs_its_size_and_its_header(void **state)
{
    (void)state;
    static const size_t header_bytes[] = {
        [AC_ALLOCSET] = 8,
        [AC_SLAB] = 8,
        [AC_BUMP] = 0,
        [AC_GENERATION] = 8,
    };

    for (ac_kind kind = 0; ac_kind_name(kind); kind++) {
        size_t size_bytes = 256 - CHECK_OVERHEAD_BYTES;
        ac_context *context =
            ac_context_new(NULL, &(ac_options){.kind = kind, .chunk_bytes = size_bytes});
        char *first = ac_alloc(context, size_bytes);

        assert_ptr_equal(ac_alloc(context, size_bytes), first + 256 + header_bytes[kind]);
        assert_int_equal(used_bytes(context), 2 * (256 + header_bytes[kind]));
        ac_context_delete(context);
    }
}

static void empty_chunks_are_distinct_and_impossible_requests_refused(void **state)
{
    (void)state;
    for (ac_kind kind = 0; ac_kind_name(kind); kind++) {
        ac_context *context = new_context(NULL, kind);
        void *empty = ac_alloc(context, 0);

        assert_non_null(empty);
        assert_ptr_not_equal(ac_alloc(context, 0), empty);
        assert_fails(ac_alloc(context, AC_MAX_BYTES + 1), EINVAL);
        assert_fails(ac_alloc(context, SIZE_MAX), EINVAL);
        assert_fails(ac_alloc_huge(context, SIZE_MAX - 7), EINVAL);
        assert_fails(ac_alloc_aligned(context, SIZE_MAX, 64), EINVAL);
        assert_fails(ac_alloc_aligned(context, 8, 24), EINVAL);
        assert_fails(ac_alloc_aligned(context, 8, 0), EINVAL);
        assert_fails(ac_realloc(empty, AC_MAX_BYTES + 1), EINVAL);
        assert_fails(ac_realloc(NULL, 8), EINVAL);
        if (kind == AC_SLAB)
            assert_fails(ac_alloc(context, 257), EINVAL);
        ac_free(NULL);
        ac_context_delete(context);
    }
}

static void a_huge_chunk_passes_the_plain_limit(void **state)
{
    (void)state;
    if (CHECKING) /* which would fill the whole gibibyte */
        return;
    ac_context *context = new_context(NULL, AC_ALLOCSET);
    char *huge = ac_realloc_huge(ac_strdup(context, "start"), AC_MAX_BYTES + 100);

    huge[AC_MAX_BYTES + 99] = 1;
    assert_string_equal(huge, "start");
    assert_true(ac_size_of(huge) >= AC_MAX_BYTES + 100);
    ac_free(huge);
    assert_int_equal(ac_context_usage(context).blocks, 1);
    ac_context_delete(context);
}

static void allocset_reuses_the_chunk_freed_last_and_doubles_its_blocks(void **state)
{
    (void)state;
    ac_context *context = new_context(NULL, AC_ALLOCSET);
    void *first = ac_alloc(context, 700), *second = ac_alloc(context, 800);

    ac_free(first);
    ac_free(second);
    assert_ptr_equal(ac_alloc(context, 600), second);
    assert_ptr_equal(ac_alloc(context, 900), first);
    for (size_t block_bytes = 16 * KIB; block_bytes <= 256 * KIB; block_bytes *= 2) {
        size_t before_bytes = reserved_bytes(context);

        while (reserved_bytes(context) == before_bytes)
            ac_alloc(context, 1000);
        assert_int_equal(reserved_bytes(context) - before_bytes, block_bytes);
    }
    ac_context_delete(context);
}

static void a_steady_queue_reserves_little_more_than_it_holds(void **state)
{
    (void)state;
    static void *ring[4096];

    for (ac_kind kind = AC_GENERATION; kind <= AC_SLAB; kind++) {
        ac_options options = {.kind = kind, .chunk_bytes = 256, .retain_bytes = AC_RETAIN_NOTHING};
        ac_context *context = ac_context_new(NULL, &options);

        memset(ring, 0, sizeof ring);
        for (size_t i = 0; i < 20 * COUNT_OF(ring); i++) {
            ac_free(ring[i % COUNT_OF(ring)]);
            ring[i % COUNT_OF(ring)] = ac_alloc(context, 256);
        }
        assert_true(reserved_bytes(context) < used_bytes(context) * 13 / 10);
        for (size_t i = 0; i < COUNT_OF(ring); i++)
            ac_free(ring[i]);
        /* The first block, the current one, and the spares. */
        assert_in_range(ac_context_usage(context).blocks, 2, kind == AC_SLAB ? 12 : 3);
        ac_context_delete(context);
    }
}

static void slab_fills_its_fullest_block_first(void **state)
{
    (void)state;
    ac_options options = {.kind = AC_SLAB, .chunk_bytes = 4 * KIB}; /* 8 chunks a block */
    ac_context *context = ac_context_new(NULL, &options);
    void *chunks[24];

    for (size_t i = 0; i < COUNT_OF(chunks); i++)
        chunks[i] = ac_alloc(context, 1);
    for (size_t i = 0; i < 6; i++)
        ac_free(chunks[i]);
    ac_free(chunks[12]);
    assert_ptr_equal(ac_alloc(context, 1), chunks[12]);
    assert_ptr_equal(ac_alloc(context, 1), chunks[5]);
    ac_context_delete(context);
}

static void asking_for_the_usage_changes_nothing_in_an_allocset(void **state)
{
    (void)state;
    enum { SLOT_COUNT = 300 };
    ac_options options = {.first_block_bytes = MIB};
    ac_context *asked = ac_context_new(NULL, &options), *quiet = ac_context_new(NULL, &options);
    char *in_asked[SLOT_COUNT] = {0}, *in_quiet[SLOT_COUNT] = {0};
    size_t live_bytes = 0;
    uint64_t random = 1;

    for (int step = 0; step < 20000; step++) {
        size_t slot = random_below(&random, SLOT_COUNT), size_bytes = random_below(&random, 500);

        if (in_asked[slot]) {
            live_bytes -= ac_space_of(in_asked[slot]);
            ac_free(in_asked[slot]);
            ac_free(in_quiet[slot]);
            in_asked[slot] = NULL;
        } else {
            in_asked[slot] = ac_alloc(asked, size_bytes);
            in_quiet[slot] = ac_alloc(quiet, size_bytes);
            live_bytes += ac_space_of(in_asked[slot]);
            assert_int_equal(in_asked[slot] - (char *)asked, in_quiet[slot] - (char *)quiet);
        }
        if (random_below(&random, 30) == 0)
            assert_int_equal(used_bytes(asked), live_bytes);
    }
    assert_int_equal(used_bytes(quiet), live_bytes);
    ac_context_delete(asked);
    ac_context_delete(quiet);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_chunk_costs_its_size_and_its_header),
        cmocka_unit_test(empty_chunks_are_distinct_and_impossible_requests_refused),
        cmocka_unit_test(a_huge_chunk_passes_the_plain_limit),
        cmocka_unit_test(allocset_reuses_the_chunk_freed_last_and_doubles_its_blocks),
        cmocka_unit_test(a_steady_queue_reserves_little_more_than_it_holds),
        cmocka_unit_test(asking_for_the_usage_changes_nothing_in_an_allocset),
        cmocka_unit_test(slab_fills_its_fullest_block_first),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
