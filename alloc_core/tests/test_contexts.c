#include "support.h"

typedef struct {
    ac_callback callback;
    char letter;
    char *log;
} note_t;

static void write_note(void *argument)
{
    const note_t *note = argument;

    note->log[strlen(note->log)] = note->letter;
}

static void note_on_reset(ac_context *context, char letter, char *log)
{
    note_t *note = ac_alloc(context, sizeof *note);

    *note = (note_t){{.run = write_note, .argument = note}, letter, log};
    ac_context_on_reset(context, &note->callback);
}

static void callbacks_run_once_children_first_and_newest_first(void **state)
{
    (void)state;
    char log[8] = "";
    ac_context *root = new_context(NULL, AC_ALLOCSET);
    ac_context *older = new_context(root, AC_BUMP);

    note_on_reset(root, 'e', log);
    note_on_reset(root, 'd', log);
    note_on_reset(older, 'c', log);
    note_on_reset(new_context(older, AC_SLAB), 'b', log);
    note_on_reset(new_context(root, AC_GENERATION), 'a', log);
    ac_context_reset(root);
    assert_string_equal(log, "abcde");
    assert_int_equal(ac_subtree_usage(root).contexts, 1);
    ac_context_delete(root);
    assert_string_equal(log, "abcde");
}

static void a_reset_keeps_the_first_block_and_what_it_is_told_to_retain(void **state)
{
    (void)state;
    static const size_t asked[] = {AC_RETAIN_NOTHING, 100 * KIB, 0};
    static const size_t most_bytes[] = {0, 100 * KIB, MIB};

    for (ac_kind kind = 0; ac_kind_name(kind); kind++) {
        for (size_t i = 0; i < COUNT_OF(asked); i++) {
            ac_options options = {.kind = kind, .chunk_bytes = 512, .retain_bytes = asked[i]};
            ac_context *context = ac_context_new(NULL, &options);
            size_t fresh_bytes = reserved_bytes(context);

            for (int j = 0; j < 5000; j++)
                assert_non_null(ac_alloc(context, 512));
            ac_context_reset(context);
            assert_in_range(reserved_bytes(context) - fresh_bytes, most_bytes[i] / 3,
                            most_bytes[i]);
            ac_context_delete(context);
        }
    }
}

static void a_moved_subtree_outlives_its_old_parent(void **state)
{
    (void)state;
    ac_context *old_parent = new_context(NULL, AC_ALLOCSET);
    ac_context *new_parent = new_context(NULL, AC_ALLOCSET);
    ac_context *child = new_context(old_parent, AC_GENERATION);
    ac_context *grandchild = new_context(child, AC_ALLOCSET);
    char *text = ac_strdup(grandchild, "kept");

    assert_fails(ac_context_set_parent(child, grandchild), EINVAL);
    assert_fails(ac_context_set_parent(child, child), EINVAL);
    assert_true(ac_context_set_parent(child, new_parent));
    assert_ptr_equal(ac_context_parent(child), new_parent);
    ac_context_delete(old_parent);
    assert_string_equal(text, "kept");
    assert_int_equal(used_bytes(new_parent), ac_space_of(text));
    ac_context_delete(new_parent);
}

static void a_very_deep_tree_does_not_overflow_the_stack(void **state)
{
    (void)state;
    ac_context *root = new_context(NULL, AC_ALLOCSET);
    ac_context *leaf = root;

    for (int i = 0; i < 100000; i++)
        leaf = ac_context_new(leaf, &(ac_options){.kind = AC_BUMP, .first_block_bytes = 256});
    assert_int_equal(ac_subtree_usage(root).contexts, 100001);
    ac_context_delete(root);
}

static void bad_options_are_refused(void **state)
{
    (void)state;
    static const ac_options bad[] = {
        {.kind = 4},
        {.kind = AC_SLAB},
        {.kind = AC_SLAB, .chunk_bytes = SIZE_MAX},
        {.first_block_bytes = 255},
        {.first_block_bytes = SIZE_MAX},
        {.first_block_bytes = 2048, .max_block_bytes = 1024},
        {.max_block_bytes = 1025 * MIB},
    };

    for (size_t i = 0; i < COUNT_OF(bad); i++)
        assert_fails(ac_context_new(NULL, &bad[i]), EINVAL);
}

static void the_report_shows_the_tree_and_its_total(void **state)
{
    (void)state;
    ac_context *root = ac_context_new(NULL, &(ac_options){.name = "query %s"});
    ac_context *child = ac_context_new(root, &(ac_options){.kind = AC_BUMP, .name = "row"});
    char report[256] = "", expected[256];
    FILE *out = fmemopen(report, sizeof report, "w");

    ac_alloc(child, 100);
    assert_true(ac_report(root, out));
    fclose(out);
    snprintf(expected, sizeof expected,
             "query %%s (allocset): 0 of %zu bytes used, 1 block\n"
             "  row (bump): %d of %zu bytes used, 1 block\n"
             "total: %d of %zu bytes used, 2 blocks\n",
             ac_context_usage(root).reserved_bytes, 104 + CHECK_OVERHEAD_BYTES,
             reserved_bytes(child), 104 + CHECK_OVERHEAD_BYTES, reserved_bytes(root));
    assert_string_equal(report, expected);
    assert_string_equal(ac_context_name(child), "row");
    ac_context_delete(root);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(callbacks_run_once_children_first_and_newest_first),
        cmocka_unit_test(a_reset_keeps_the_first_block_and_what_it_is_told_to_retain),
        cmocka_unit_test(a_moved_subtree_outlives_its_old_parent),
        cmocka_unit_test(a_very_deep_tree_does_not_overflow_the_stack),
        cmocka_unit_test(bad_options_are_refused),
        cmocka_unit_test(the_report_shows_the_tree_and_its_total),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
