#include "tests/unit/support/unit.h"

#include "runner/layouts/script.h"
#include "runner/measure/layout_order.h"
#include "verdict/stats/cell_variance.h"
#include "verdict/stats/random.h"

TEST(functions_are_found_in_the_maps_of_gnu_ld_and_lld)
{
    struct strlist sections = {0};
    script_find_sections("Discarded input sections\n .text.gone 0x0 0x4 a.o\n"
                         "\nLinker script and memory map\n *(.text.hot .text.hot.*)\n"
                         " .text.one 0x10 0x4 a.o\n .text._ZN3two3fooEv\n 0x20 0x4 a.o\n"
                         " .text.one 0x30 0x4 b.o\n .text.unlikely.one 0x40 0x4 b.o\n"
                         " .text.odd*name 0x50 0x4 b.o\n 1 1 16 lib.a(c.o):(.text.three)\n",
                         &sections);
    assert_int_equal(sections.count, 3);
    assert_string_equal(sections.items[0], ".text.one");
    assert_string_equal(sections.items[1], ".text._ZN3two3fooEv");
    assert_string_equal(sections.items[2], ".text.three");
    strlist_release(&sections);
}

TEST(each_function_takes_each_place_in_a_cache_line_once_a_set)
{
    struct strlist sections = {0};
    for (int i = 0; i < 40; i++)
        strlist_adopt(&sections, str_format(".text.f%02d", i));
    for (int set = 0; set < 5; set++) {
        unsigned places[40] = {0};
        for (int slot = 0; slot < LAYOUTS_PER_SET; slot++) {
            struct buf script = {0};
            script_write(&script, &sections, 7, set * LAYOUTS_PER_SET + slot);
            for (const char *at = script.data; (at = strstr(at, "; *(.text.f")); at++)
                places[strtol(at + strlen("; *(.text.f"), NULL, 10)] +=
                    1U << (strtol(at - 2, NULL, 10) / 16 - 1);
            buf_release(&script);
        }
        for (int i = 0; i < 40; i++)
            assert_int_equal(places[i], 0xf);
    }
    strlist_release(&sections);
}

TEST(the_order_is_balanced_after_every_two_pairs_and_follows_the_seed)
{
    for (int most_sets = 0; most_sets < 4; most_sets++) {
        uint64_t orders[3] = {0};
        for (int i = 0; i < 3; i++) {
            struct layout_order order = {.seed = (uint64_t)i / 2, .most_sets = most_sets};
            for (int batch = 0; batch < 64; batch += 2) {
                bool first = layout_order_next(&order, true).place.head_first;
                assert_int_not_equal(first, layout_order_next(&order, true).place.head_first);
                orders[i] = orders[i] << 1 | first;
            }
            layout_order_release(&order);
        }
        assert_int_equal(orders[0], orders[1]);
        assert_int_not_equal(orders[0], orders[2]);
    }
}

TEST(layouts_that_cannot_be_added_to_are_used_equally_often_and_in_both_orders)
{
    struct layout_order order = {.seed = 5, .most_sets = 100};
    int uses[8][2] = {{0}}, as_built = 0;
    for (int counted = 0; counted < 8 * 20;) {
        struct batch batch = layout_order_next(&order, false);
        as_built += batch.place.as_built;
        if (batch.layout != LAYOUT_AS_BUILT) {
            assert_in_range(batch.layout, 0, 7);
            uses[batch.layout % 8][batch.place.head_first]++;
            counted++;
        }
    }
    for (int layout = 0; layout < 8; layout++)
        assert_true(uses[layout][0] == 10 && uses[layout][1] == 10);
    assert_in_range(as_built, 16, 40);
    layout_order_release(&order);
}

TEST(layouts_are_found_to_differ_only_where_they_do)
{
    int found[2] = {0};
    for (uint64_t seed = 0; seed < 200; seed++) {
        for (int luck = 0; luck < 2; luck++) {
            struct random random = {seed};
            struct pair pairs[128];
            for (uint32_t i = 0; i < COUNT_OF(pairs); i++) {
                double head = 1000.0 + (double)random_below(&random, 20) + 20.0 * luck * (i % 2);
                pairs[i] = (struct pair){.base = 900, .head = head, .cell = i % 32};
            }
            for (uint32_t check = 0; check < 3; check++)
                pairs[127 - check] = (struct pair){900, 9000, .cell = UINT32_MAX - check};
            found[luck] += cells_differ(pairs, COUNT_OF(pairs));
            assert_false(cells_differ(pairs, 32));
        }
    }
    assert_in_range(found[0], 0, 4);
    assert_int_equal(found[1], 200);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(functions_are_found_in_the_maps_of_gnu_ld_and_lld),
        cmocka_unit_test(each_function_takes_each_place_in_a_cache_line_once_a_set),
        cmocka_unit_test(the_order_is_balanced_after_every_two_pairs_and_follows_the_seed),
        cmocka_unit_test(layouts_that_cannot_be_added_to_are_used_equally_often_and_in_both_orders),
        cmocka_unit_test(layouts_are_found_to_differ_only_where_they_do),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
