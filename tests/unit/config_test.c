#include "runner/config/config.h"
#include "runner/measure/definitions.h"
#include "tests/unit/support/unit.h"

#define ONE "benchmarks:\n  - name: a\n    run: b\n"

static struct config parse(const char *text)
{
    struct config config = {0};
    struct error err;
    if (config_parse(&config, "tare.yml", text, strlen(text), &err))
        fail_msg("%s", err.message);
    return config;
}

static void refuse(const char *text, const char *message)
{
    struct config config = {0};
    struct error err = {0};
    int status = config_parse(&config, "tare.yml", text, strlen(text), &err);
    config_release(&config);
    assert_contains(err.message, message);
    assert_int_equal(status, -1);
    assert_int_equal(err.kind, ERROR_INPUT);
}

TEST(a_name_and_a_command_are_enough)
{
    struct config config =
        parse("\xef\xbb\xbf# note\r\nbenchmarks:\r\n  - {name:\u00a0a, run: b}\r\n");
    const struct benchmark *only = config.benchmarks;
    assert_null(config.build);
    assert_int_equal(config.layouts, CONFIG_LAYOUTS_AUTO);
    assert_int_equal(config.build_timeout_ms, 3600000);
    assert_string_equal(only->format, "time");
    assert_int_equal(only->budget_ms, 10000);
    assert_int_equal(only->timeout_ms, 300000);
    assert_int_equal(only->min_pairs, 6);
    assert_int_equal(only->cpus, 1);
    assert_near(only->judging.threshold, 2, 0);
    assert_true(only->judging.gate);
    config_release(&config);
}

TEST(params_give_the_cross_product_and_leave_the_shell_its_braces)
{
    struct config config = parse("benchmarks:\n"
                                 "  - name: f/{kind}/{n}\n"
                                 "    run: x {kind} {n} ${n} {a,b} | awk '{print}'\n"
                                 "    params: {kind: [a, b], n: [010, 1.50, 3]}\n"
                                 "    format: lines\n"
                                 "    output: out-{n}\n"
                                 "    inputs: ['bin/{kind}', lib]\n"
                                 "    service: {start: 'serve {n}', restart_every: 5}\n");
    assert_int_equal(config.benchmark_count, 6);
    const struct benchmark *fifth = &config.benchmarks[4];
    assert_string_equal(config.benchmarks[0].name, "f/a/010");
    assert_string_equal(fifth->name, "f/b/1.50");
    assert_string_equal(fifth->family, "f/{kind}/{n}");
    assert_string_equal(fifth->run, "x b 1.50 ${n} {a,b} | awk '{print}'");
    assert_string_equal(fifth->output, "out-1.50");
    assert_string_equal(fifth->inputs.items[0], "bin/b");
    assert_string_equal(fifth->service->start, "serve 1.50");
    assert_int_equal(fifth->service->restart_pairs, 5);
    assert_string_equal(fifth->params[1].name, "n");
    assert_string_equal(fifth->params[1].value, "1.50");
    config_release(&config);
}

TEST(the_nearest_setting_wins_wherever_it_stands)
{
    struct config config = parse("x-slow: &slow {budget: 1m, cpus: all, run: slow}\n"
                                 "benchmarks:\n"
                                 "  - {name: a, run: a}\n"
                                 "  - {name: b, cpus: 2, <<: *slow, threshold: 7%, service: null}\n"
                                 "defaults: {budget: 3s, also: [memory], service: {start: s}}\n"
                                 "threshold: 5%\nbudget: 2s\nlayouts: off\n");
    const struct benchmark *a = &config.benchmarks[0], *b = &config.benchmarks[1];
    assert_int_equal(config.layouts, 1);
    assert_near(a->judging.threshold, 5, 0);
    assert_int_equal(a->budget_ms, 3000);
    assert_true(a->service && a->also_memory && !a->also_cpu);
    assert_near(b->judging.threshold, 7, 0);
    assert_int_equal(b->budget_ms, 60000);
    assert_int_equal(b->cpus, 2);
    assert_string_equal(b->run, "slow");
    assert_null(b->service);
    config_release(&config);
}

TEST(rules_apply_in_order_and_change_only_what_they_name)
{
    struct config config =
        parse("defaults: {results: {'*/allocs': {exact: true}}}\n" ONE "    results:\n"
              "      'x/*': {threshold: 9%, gate: false}\n"
              "      x/allocs: {gate: true, better: lower}\n");
    struct judging allocs = benchmark_judging(config.benchmarks, "x/allocs");
    assert_true(allocs.exact && allocs.gate && allocs.gate_asked);
    assert_near(allocs.threshold, 9, 0);
    assert_int_equal(allocs.better, BETTER_LOWER);
    assert_false(benchmark_judging(config.benchmarks, "x/other").gate);
    struct judging own = benchmark_judging(config.benchmarks, "");
    assert_true(own.gate && !own.gate_asked && !own.exact);
    config_release(&config);
}

TEST(only_what_runs_or_reads_makes_work_differ)
{
    struct config config = parse(ONE "  - {name: judged, run: b, threshold: 9%, budget: 1s}\n"
                                     "  - {name: c, run: c}\n"
                                     "  - {name: d, run: b, format: lines}\n"
                                     "  - {name: e, run: b, service: {start: s}}\n"
                                     "  - {name: f, run: b, inputs: x}\n"
                                     "  - {name: g, run: b, metric: cpu}\n");
    for (size_t i = 1; i < config.benchmark_count; i++) {
        struct buf difference = {0};
        definitions_describe_difference(&difference, config.benchmarks, &config.benchmarks[i],
                                        false);
        assert_int_equal(difference.size == 0, i == 1);
        buf_release(&difference);
    }
    config_release(&config);
}

TEST(a_fault_names_its_line_and_its_fix)
{
    static const char *const cases[][2] = {
        {"", "tare.yml:1: \"benchmarks\" must list at least one"},
        {"benchmarks: []", "must list at least one"},
        {"- a", ":1: the top level must be a map"},
        {ONE "    treshold: 2%", ":4: unknown key \"treshold\"; did you mean \"threshold\"?"},
        {ONE "threshold: 0.02", ":4: threshold: \"0.02\" is ambiguous"},
        {ONE "budget: 10", ":4: budget: \"10\" is not a time"},
        {ONE "layouts: many", ":4: layouts: \"many\" is not auto, off or a whole number"},
        {ONE "    min_pairs: 1", ":4: min_pairs:"},
        {ONE "    clock_speed: 101", ":4: clock_speed:"},
        {ONE "    clock_speed: 10", ":4: clock_speed needs the format libtest or criterion"},
        {ONE "    better: more", ":4: better: \"more\" is not higher or lower"},
        {ONE "    gate:", ":4: gate needs a value"},
        {ONE "    format: line", ":4: unknown format \"line\"; did you mean \"lines\"?"},
        {ONE "    pattern: x", ":4: a pattern needs \"format: regex\""},
        {ONE "    output: x", ":4: output needs a format"},
        {ONE "    service: {stop: x}", ":4: a service needs \"start\""},
        {ONE "    results: {x: {exakt: true}}", "did you mean \"exact\"?"},
        {ONE "    run: c", ":4: duplicate key \"run\"; it is also on line 3"},
        {ONE "  - {name: a, run: c}", ":4: duplicate name \"a\"; the benchmark on line 2"},
        {ONE "  - name: c", ":4: \"c\" needs \"run\""},
        {ONE "  - {name: \"c\\nd\", run: c}", ":4: a name must be one line"},
        {ONE "    params: {n: [1, 2]}", ":2: the name must hold every param, as in \"a/{n}\""},
        {ONE "    params: {n: []}", ":4: params: n needs a list"},
        {ONE "  - {name: 'c{n}', run: c}", ":4: the name has {n}, but params does not list"},
        {ONE "  - {name: 'c{size}', run: 'c {szie}', params: {size: [1]}}", "did you mean {size}?"},
        {ONE "\tgate: true", ":4: not valid YAML"},
        {ONE "# caf\xe9\n", ":4: not valid YAML"},
        {ONE "build: ! false", ":4: quote text that starts with !"},
        {ONE "build: *none", ":4: *none has no anchor"},
        {ONE "x-a: &a [*a]", ":4: *a stands inside its own anchor"},
        {ONE "---\n" ONE, ":5: a second YAML document"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        refuse(cases[i][0], cases[i][1]);
}

static void add_list(struct buf *text, const char *prefix, int count)
{
    for (int i = 0; i < count; i++)
        buf_printf(text, "%s%s%d", i ? ", " : "[", prefix, i);
    buf_puts(text, "]");
}

TEST(ten_thousand_benchmarks_are_the_limit)
{
    struct buf text = {0};
    buf_puts(&text, "benchmarks:\n  - name: b{n}\n    run: b {n}\n    params:\n      n: ");
    add_list(&text, "", CONFIG_LIMIT_BENCHMARKS);
    struct config config = parse(text.data);
    assert_int_equal(config.benchmark_count, CONFIG_LIMIT_BENCHMARKS);
    config_release(&config);
    size_t size = text.size;
    buf_puts(&text, "\n  - {name: more, run: b}");
    refuse(text.data, "limit of 10,000");
    buf_truncate(&text, size);
    buf_printf(&text, "\n    inputs: x%0100000d", 0);
    refuse(text.data, "expand past the limit of 64 MiB");
    buf_release(&text);
}

TEST(bombs_depth_and_size_are_refused)
{
    struct buf text = {0};
    buf_puts(&text, "x-0: &a0 [x]\n");
    for (int i = 1; i < 30; i++)
        buf_printf(&text, "x-%d: &a%d [*a%d, *a%d, *a%d]\n", i, i, i - 1, i - 1, i - 1);
    refuse(text.data, "aliases expand past the limit");
    buf_truncate(&text, 0);
    while (text.size < CONFIG_LIMIT_BYTES)
        buf_putc(&text, '[');
    refuse(text.data, "limit of 32 levels");
    buf_putc(&text, '[');
    refuse(text.data, "limit of 1 MiB");
    buf_release(&text);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_name_and_a_command_are_enough),
        cmocka_unit_test(params_give_the_cross_product_and_leave_the_shell_its_braces),
        cmocka_unit_test(the_nearest_setting_wins_wherever_it_stands),
        cmocka_unit_test(rules_apply_in_order_and_change_only_what_they_name),
        cmocka_unit_test(only_what_runs_or_reads_makes_work_differ),
        cmocka_unit_test(a_fault_names_its_line_and_its_fix),
        cmocka_unit_test(ten_thousand_benchmarks_are_the_limit),
        cmocka_unit_test(bombs_depth_and_size_are_refused),
    };
    return cmocka_run_group_tests_name("config", tests, NULL, NULL);
}
