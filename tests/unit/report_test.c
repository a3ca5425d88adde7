#include <stdlib.h>

#include "common/report/grid.h"
#include "common/report/report.h"
#include "tests/unit/support/unit.h"
#include "verdict/judge/gate.h"

static const char hostile[] = "=a|b\033[31m <i>&\"@all\n`x` *y* #12 http://x.test";

static struct result *add(struct run *run, const char *name, const char *unit, double base,
                          double head, double margin, enum verdict verdict)
{
    struct result *result = run_add_result(run, name);
    result->unit = str_copy(unit);
    result->better = unit_better(unit) == BETTER_HIGHER ? BETTER_HIGHER : BETTER_LOWER;
    result->base = base;
    result->head = head;
    result->verdict = verdict;
    result->threshold = 2;
    result->exact = margin == 0;
    result->pairs = 24;
    result->layouts = 1;
    if (base > 0 && head > 0) {
        double compare = 100 * (result->better == BETTER_HIGHER ? head / base : base / head);
        result->change = 100 * (head / base - 1);
        result->interval = (struct interval){compare, compare - margin, compare + margin};
    }
    run->state = RUN_DONE;
    run->confidence = 99;
    run->verdict = run_worst_verdict(run);
    return result;
}

static void verbose_table(struct buf *out, const struct run *run,
                          const struct report_options *options)
{
    report_table(out, run, &(struct report_options){.verbose = true, .link = options->link});
}

static char *render(report_writer *write, const struct run *run)
{
    struct buf out = {0};
    write(&out, run, &(struct report_options){.link = "http://127.0.0.1/runs/1"});
    return buf_take(&out);
}

/* With each run of spaces and newlines as one space, so that folding does not matter. */
static void assert_says(report_writer *write, const struct run *run, const char *part)
{
    char *text = render(write, run), *end = text;
    for (const char *at = text; *at; at++)
        if (!strchr(" \n", *at) || end == text || end[-1] != ' ')
            *end++ = *at == '\n' ? ' ' : *at;
    *end = '\0';
    assert_contains(text, part);
    free(text);
}

static void assert_headline(const struct run *run, const char *expected)
{
    struct buf out = {0};
    report_headline(&out, run);
    assert_string_equal(out.data, expected);
    buf_release(&out);
}

TEST(a_row_has_units_words_and_justified_digits)
{
    static const struct {
        const char *unit;
        double base, head, margin;
        const char *row;
    } cases[] = {
        {"tps", 1.24689, 1.16201, 1.1, "x 1.162 tps 1.247 tps 93.2% 6.8% slower (5.7 to 7.9%)"},
        {"ms", 15.763, 16.262, 0.05, "x 16.262 ms 15.763 ms 96.93% 3.17% slower (3.11 to 3.22%)"},
        {"ns", 2e6, 1e6, 30, "x 1.00 ms 2.00 ms 200% 50% faster (41 to 57%)"},
        {"s/op", 4e-5, 5e-5, 1, "x 50.00 us/op 40.00 us/op 80.0% 25.0% slower (23.5 to 26.6%)"},
        {"B", 1 << 20, 2 << 20, 1, "x 2.000 MiB 1.000 MiB 50.0% 100.0% larger (96.1 to 104.1%)"},
        {"MB/s", 20000, 22000, 1, "x 22.00 GB/s 20.00 GB/s 110.0% 10.0% faster (9.0 to 11.0%)"},
        {"ops/s", 12345678, 13580246, 1, "x 13,580,000 ops/s 12,350,000 ops/s 110.0%"},
        {"B", 1048576, 1048577, 0, "x 1,048,577 B 1,048,576 B 99.9999% 0.0001% larger (exact)"},
        {"passes", 1, 2, 0, "x 2 passes 1 passes 50.00% 100.00% more (exact)"},
        {"passes", 2, 2, 0, "x 2 passes 2 passes 100.00% none (exact)"},
        {"misses", 0, 4, 0, "x 4 misses 0 misses 4 more (exact)"},
        {"ms", NAN, 7.25, 1, "x 7.25 ms unchanged"},
        /* Rounded to one decimal, these would seem to reach the threshold and to touch 100. */
        {"ms", 100, 101.97, 1, "1.97% slower"},
        {"tps", 100, 97, 2.98, "97.00% 3.00% slower (0.02 to 5.98%)"},
        {"tps", 100, 100.5, 2, "0.5% faster (-1.5 to 2.5%)"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct run run = {0};
        add(&run, "x", cases[i].unit, cases[i].base, cases[i].head, cases[i].margin,
            VERDICT_UNCHANGED);
        assert_says(report_table, &run, cases[i].row);
        run_release(&run);
    }
}

static double cell_figure(const struct buf *cell, double *last_place)
{
    char digits[64] = {0}, *end = digits;
    for (const char *at = cell->data; *at && *at != ' ' && *at != '%'; at++)
        if (*at != ',')
            *end++ = *at;
    const char *point = strchr(digits, '.');
    *last_place = pow(10, point ? -(double)strlen(point + 1) : 0);
    return strtod(digits, NULL);
}

TEST(a_readers_own_division_agrees_with_the_table)
{
    unsigned short seed[3] = {1, 2, 3};
    for (int i = 0; i < 5000; i++) {
        struct run run = {0};
        struct grid_row row;
        double base = pow(10, 16 * erand48(seed) - 6), head = base * exp(erand48(seed) - 0.5);
        double margin = pow(10, 3.5 * erand48(seed) - 2), place = 0;
        grid_row_init_result(
            &row, add(&run, "x", i % 2 ? "tps" : "ns", base, head, margin, VERDICT_UNCHANGED));
        double ratio =
            cell_figure(&row.cells[GRID_HEAD], &place) / cell_figure(&row.cells[GRID_BASE], &place);
        double compare = cell_figure(&row.cells[GRID_COMPARE], &place);
        assert_near(100 * (i % 2 ? ratio : 1 / ratio), compare, place * 0.501);
        grid_row_release(&row);
        run_release(&run);
    }
}

TEST(the_headline_names_the_worst_gated_loss_and_counts_the_rest)
{
    struct run run = {0};
    assert_headline(&run, "No verdict yet: the run is queued");
    add(&run, "a", "ms", 10, 10, 1, VERDICT_UNCHANGED);
    add(&run, "b", "ms", 10, 20, 1, VERDICT_REGRESSION)->gate = false;
    run.verdict = run_worst_verdict(&run);
    assert_headline(&run, "No gated regression: 1 regression (1 not gated), 1 unchanged");
    add(&run, "c", "ms", 10, 10, 5, VERDICT_INCONCLUSIVE);
    assert_says(report_table, &run, "No gated regression found, but not ruled out either: ");
    add(&run, "d", "ms", 10, 10.5, 1, VERDICT_REGRESSION);
    add(&run, "e", "tps", 10, 9, 1, VERDICT_REGRESSION);
    assert_headline(&run,
                    "Regression in e, 10.0% slower (9.0 to 11.0%): 3 regressions (1 not gated), "
                    "1 inconclusive, 1 unchanged");
    add(&run, "f", "ms", NAN, NAN, 1, VERDICT_FAILED);
    assert_says(report_table, &run,
                "Could not measure f; regression in e, 10.0% slower (9.0 to 11.0%): 1 failed");
    run.error = str_copy("the build failed: status 2; its output ends:\n    a.c:1: error");
    assert_headline(&run, "Could not measure: the build failed: status 2");
    run_release(&run);
}

TEST(a_side_goes_by_its_name_if_that_is_its_own)
{
    struct run run = {0};
    add(&run, "a", "ms", 10, 10, 1, VERDICT_UNCHANGED);
    assert_says(report_markdown, &run, "| benchmark | head | base |");
    run.sides[SIDE_BASE].name = str_copy("v1");
    run.sides[SIDE_HEAD].name = str_copy("Link the blocks of each context");
    assert_says(report_markdown, &run, "| benchmark | Link the bloc... | v1 |");
    assert_says(report_table, &run, "(Link the blocks of each context) base");
    free(run.sides[SIDE_HEAD].name);
    run.sides[SIDE_HEAD].name = str_copy("v1");
    assert_says(report_markdown, &run, "| benchmark | head | base |");
    run_release(&run);
}

TEST(a_small_proven_loss_is_within_the_threshold_but_unchanged_for_programs)
{
    struct run run = {0};
    add(&run, "a", "ms", 100, 101, 0.5, VERDICT_UNCHANGED);
    assert_says(report_table, &run, "1.0% slower (0.5 to 1.5%) within threshold");
    assert_headline(&run, "No regression: 1 within threshold");
    assert_says(report_csv, &run, ",unchanged,");
    assert_says(report_junit, &run, "verdict: unchanged");
    run_release(&run);
}

static void add_one_of_each(struct run *run)
{
    struct result *result = add(run, "fifo/generation/with-long-name", "tps", 124.689, 116.201, 1.1,
                                VERDICT_REGRESSION);
    result->tail = true;
    result->cpu_ms[SIDE_BASE] = 11.52;
    result->cpu_ms[SIDE_HEAD] = 12.14;
    result = add(run, "noisy", "ms", 10, 10.1, 4, VERDICT_INCONCLUSIVE);
    result->could_see = 4.06;
    result->budget_needed_s = 40;
    result = add(run, "moved", "ms", 10, 10.01, 1, VERDICT_UNCHANGED);
    result->as_built = (struct interval){91, 90, 92};
    result->layout_effect = true;
    result->layouts = 64;
    add(run, "crash", "ms", NAN, NAN, 1, VERDICT_FAILED)->error =
        str_copy("patched crashed:\n    out of memory");
    *MEM_PUSH(run->groups, run->group_count) = (struct group){str_copy("fifo"), 2, {96, 95, 97}};
    strlist_add(&run->notes, "The machine was busy.");
    run->command = str_copy("tare compare a b --seed 7");
    run->sides[SIDE_HEAD].label = str_copy("+ fix.patch");
    run->seed = 7;
}

TEST(people_are_told_all_that_stands_behind_a_verdict)
{
    static const char *const said[] = {
        "below 100% is worse",
        "99% confidence",
        "24 pairs",
        "over 64 code layouts",
        "for 2 of them only one layout",
        "(the tail)",
        "Layout effect: the binaries as built compare at 91.0% (90.0-92.0)",
        "out of memory",
        "geomean of 2",
        "The machine was busy.",
        "12.1 ms on head, 11.5 ms on base",
        "Seed 7.",
        "tare compare a b --seed 7",
        "(+ fix.patch)",
        "http://127.0.0.1/runs/1"};
    struct run run = {0};
    add_one_of_each(&run);
    for (size_t i = 0; i < COUNT_OF(said); i++) {
        assert_says(verbose_table, &run, said[i]);
        assert_says(report_markdown, &run, said[i]);
    }
    run.results[2].as_built = (struct interval){108.3, NAN, NAN};
    assert_says(verbose_table, &run, " ~108%");
    run.results[2].layouts = 1;
    assert_says(verbose_table, &run, "Only one code layout was measured");
    run_release(&run);
}

TEST(a_remark_on_several_results_is_made_once)
{
    struct run run = {0};
    add(&run, "a", "ms", 1, 1, 1, VERDICT_UNCHANGED)->note = str_copy("few pairs");
    add(&run, "b", "ms", 1, 1, 1, VERDICT_UNCHANGED)->note = str_copy("few pairs");
    assert_says(report_table, &run, "unchanged Every result: few pairs Details");
    add(&run, "c", "ms", 1, 1, 1, VERDICT_UNCHANGED);
    assert_says(report_table, &run, "unchanged a, b: few pairs Details");
    run_release(&run);
}

TEST(the_table_fits_a_terminal)
{
    struct run run = {0};
    add_one_of_each(&run);
    char *text = render(report_table, &run);
    for (const char *line = text; *line; line += strcspn(line, "\n") + 1)
        assert_in_range(strcspn(line, "\n"), 0, 100);
    assert_null(strstr(text, "Seed"));
    assert_null(strstr(text, " \n"));
    assert_null(strchr(text, '\033'));
    free(text);
    run_release(&run);
}

TEST(a_users_text_stays_text_in_every_form)
{
    struct run run = {0};
    add(&run, hostile, "ms", 1, 2, 1, VERDICT_REGRESSION)->error =
        str_copy("```\n]]>\xef\xbf\xbf!");
    assert_says(report_table, &run, "=a|b <i>&\"@all `x` *y* #12 http://x.test 2.000 ms");
    assert_says(
        report_markdown, &run,
        "| =a\\|b &lt;i&gt;&amp;\"@&#8203;all \\`x\\` \\*y\\* \\#&#8203;12 http:&#8203;//x.test |");
    assert_says(report_markdown, &run, " ```` ``` ]]>");
    assert_says(report_csv, &run,
                " \"'=a|b <i>&\"\"@all `x` *y* #12 http://x.test\",ms,lower,1,2,");
    assert_says(report_junit, &run, "name=\"=a|b &lt;i&gt;&amp;&quot;@all `x`");
    assert_says(report_junit, &run, "]]&gt;!");
    run_release(&run);
}

TEST(csv_has_a_field_for_every_title)
{
    struct run run = {0};
    add_one_of_each(&run);
    char *text = render(report_csv, &run);
    int commas[2] = {0}, line = 0;
    for (const char *at = text; line < 2; at++) {
        commas[line] += *at == ',';
        line += *at == '\n';
    }
    assert_int_equal(commas[0], commas[1]);
    assert_contains(text, ",tps,higher,124.689,116.201,-6.8073,93.1927,92.0927,94.2927,24,1,regr");
    free(text);
    run_release(&run);
}

TEST(junit_never_passes_what_was_not_measured)
{
    struct run run = {.state = RUN_CANCELLED};
    assert_says(report_junit, &run, "tests=\"1\" failures=\"0\" errors=\"1\"");
    add_one_of_each(&run);
    assert_says(report_junit, &run, "tests=\"4\" failures=\"1\" errors=\"1\" skipped=\"1\"");
    assert_says(report_junit, &run,
                "<failure message=\"regression: 6.8% slower\">patched: 116.2 tps master: 124.7 tps "
                "compare: 93.2% interval: 92.1-94.3 change: 6.8% slower verdict: regression ");
    run_release(&run);
}

TEST(markdown_folds_away_many_quiet_rows)
{
    struct run run = {0};
    for (int i = 0; i < 30; i++)
        add(&run, "quiet", "ms", 1, 1, 1, VERDICT_UNCHANGED);
    add(&run, "loud", "ms", 1, 2, 1, VERDICT_REGRESSION);
    assert_says(report_markdown, &run, "**regression** | <details><summary>30 unchanged");
    run_release(&run);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_row_has_units_words_and_justified_digits),
        cmocka_unit_test(a_readers_own_division_agrees_with_the_table),
        cmocka_unit_test(the_headline_names_the_worst_gated_loss_and_counts_the_rest),
        cmocka_unit_test(a_side_goes_by_its_name_if_that_is_its_own),
        cmocka_unit_test(a_small_proven_loss_is_within_the_threshold_but_unchanged_for_programs),
        cmocka_unit_test(people_are_told_all_that_stands_behind_a_verdict),
        cmocka_unit_test(a_remark_on_several_results_is_made_once),
        cmocka_unit_test(the_table_fits_a_terminal),
        cmocka_unit_test(a_users_text_stays_text_in_every_form),
        cmocka_unit_test(csv_has_a_field_for_every_title),
        cmocka_unit_test(junit_never_passes_what_was_not_measured),
        cmocka_unit_test(markdown_folds_away_many_quiet_rows),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
