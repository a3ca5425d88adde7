#include <math.h>

#include "common/base/text.h"
#include "common/model/percentile.h"
#include "runner/measure/percentiles.h"
#include "tests/unit/support/unit.h"

/* The readings that `percentiles: LIST` adds to `output`, as "NAME=VALUE; " or "NAME!ERROR; ". */
static void check(const char *list, const char *output, const char *expected)
{
    struct config config = {0};
    struct readings readings = {0};
    struct buf found = {0};
    struct error err;
    char *yml = str_format("benchmarks: [{name: b, run: x, format: auto, percentiles: %s}]", list);
    assert_int_equal(config_parse(&config, "tare.yml", yml, strlen(yml), &err), 0);
    assert_int_equal(format_read("auto", NULL, "out", output, strlen(output), &readings, &err), 0);
    size_t printed = readings.count;
    percentiles_add(&readings, (const struct benchmark *[]){NULL, config.benchmarks}, SIDE_HEAD);
    for (const struct reading *one = readings.items + printed;
         one < readings.items + readings.count; one++)
        if (one->error)
            buf_printf(&found, "%s!%.*s; ", one->name, (int)strcspn(one->error, ";"), one->error);
        else
            buf_printf(&found, "%s=%g; ", one->name, one->value);
    assert_string_equal(buf_text(&found), expected);
    buf_release(&found);
    readings_release(&readings);
    config_release(&config);
    free(yml);
}

TEST(a_percentile_is_the_nearest_rank_from_the_best)
{
    struct buf output = {0};
    for (int i = 0; i < 1000; i++)
        buf_printf(&output, "t %d ms\nr %d tps\n", i * 7 % 1000 + 1, i * 13 % 1000 + 1);
    check("[1, p50, 99%, 99.9]", output.data,
          "t/p1=10; t/p50=500; t/p99=990; t/p99.9=999; r/p1=991; r/p50=501; r/p99=11; r/p99.9=2; ");
    buf_release(&output);
    check("75", "1 ms\n4000 us\n0.003 s\n2 ms\n3 warnings\n", "p75=3; ");
}

TEST(too_few_repetitions_give_an_error_and_no_figure)
{
    check("[50, 75]", "1 ms\n2 ms\n3 ms\n",
          "p50=2; p75!p75 takes at least 4 repetitions in one process, and the output has 3; ");
    check("50", "1 ms\n",
          "p50!p50 takes at least 2 repetitions in one process, and the output has 1; ");
}

TEST(a_harness_s_own_percentile_is_kept)
{
    check("99", "1 ms\n2 ms\np99 7 ms\np99 8 ms\n", "");
    check("99", "mean 1 ms\nlatency_p99 7 ms\n", "");
}

TEST(the_repetitions_behind_a_summary_are_found)
{
    static const char *const outputs[] = {
        "{'results': [{'command': 'x', 'median': 2.5e-9, 'times': [4e-9, 1e-9, 3e-9, 2e-9]}]}",
        "{'results': [{'command': 'x', 'summary': {'time_wall_clock': {'median': 2e-9}},"
        " 'measurements': [{'time_wall_clock': {'value': 4e-9}}, {'time_wall_clock': {'value': "
        "3e-9}}, {'time_wall_clock': {'value': 2e-9}}, {'time_wall_clock': {'value': 1e-9}}]}]}",
        "{'benchmarks': [{'name': 'x', 'stats': {'median': 1, 'data': [4e-9, 1e-9, 3e-9, 2e-9]}}]}",
        "[{'benchmark': 'x', 'primaryMetric': {'score': 2, 'scoreUnit': 'ns/op',"
        " 'scorePercentiles': {'75.0': 9}, 'rawData': [[4, 1], [3, 2]]}}]",
        "[{'benchmark': 'x', 'primaryMetric': {'score': 2, 'scoreUnit': 'us/op',"
        " 'scorePercentiles': {'75.0': 0.003}, 'rawDataHistogram': [[[[1, 2], [3, 2]]]]}}]",
        "{'layout': [], 'benchmarks': [{'runs': [{'name': 'x', 'stats': {'avg': 2, 'p75': 9, "
        "'samples': "
        "[1, 2, 3, 4]}}]}]}",
        "{'files': [{'groups': [{'benchmarks': [{'name': 'x', 'mean': 1, 'samples': [], 'p75': "
        "3e-6, 'sampleCount': 4}]}]}]}",
        "{'Benchmarks': [{'FullName': 'x', 'Method': 'x', 'DisplayInfo': 'x', 'Statistics': "
        "{'Mean': 2, "
        "'OriginalValues': [4, 3, 2, 1]}}]}",
    };
    for (size_t i = 0; i < COUNT_OF(outputs); i++) {
        char *json = str_copy(outputs[i]);
        for (char *quote = json; (quote = strchr(quote, '\''));)
            *quote = '"';
        check("75", json, "x/p75=3; ");
        free(json);
    }
    check("[99.9, 90]",
          "{\"files\": [{\"groups\": [{\"benchmarks\": [{\"name\": \"x\", \"mean\": 1, \"p75\": 2, "
          "\"p999\": 3, \"sampleCount\": 10}]}]}]}",
          "x/p99.9!p99.9 takes at least 1000 repetitions in one process, and the output has 10; "
          "x/p90!the harness gives no repetitions, and of percentiles only 75, 99.9; ");
    check("50", "BenchmarkX 1 1 ns/op 8 B/op\nBenchmarkX 1 2 ns/op 8 B/op\n", "BenchmarkX/p50=1; ");
}

TEST(percentiles_are_known_by_their_usual_names)
{
    assert_true(percentile_in_name("get/p99") == 99 && percentile_in_name("lat_P99.9") == 99.9);
    assert_true(percentile_in_name("p999") == 99.9 && percentile_in_name("x/p0.99") == 99);
    static const char *const others[] = {"",   "p",     "99",         "step99",
                                         "p2", "p99/x", "ecdsa/p256", "p1.2.3"};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        assert_true(isnan(percentile_in_name(others[i])));
}

TEST(a_bad_list_of_percentiles_is_refused)
{
    static const char *const keys[] = {"format: lines, percentiles: [0.99]",
                                       "format: lines, percentiles: [100]",
                                       "format: lines, percentiles: [9e1]",
                                       "format: lines, percentiles: 50 99",
                                       "percentiles: [99]",
                                       "format: lines, percentiles: [1,2,3,4,5,6,7,8,9]"};
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        struct config config = {0};
        struct error err;
        char *yml = str_format("benchmarks: [{name: b, run: x, %s}]", keys[i]);
        assert_int_equal(config_parse(&config, "tare.yml", yml, strlen(yml), &err), -1);
        assert_contains(err.message, "tare.yml:1: percentiles");
        config_release(&config);
        free(yml);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_percentile_is_the_nearest_rank_from_the_best),
        cmocka_unit_test(too_few_repetitions_give_an_error_and_no_figure),
        cmocka_unit_test(a_harness_s_own_percentile_is_kept),
        cmocka_unit_test(the_repetitions_behind_a_summary_are_found),
        cmocka_unit_test(percentiles_are_known_by_their_usual_names),
        cmocka_unit_test(a_bad_list_of_percentiles_is_refused),
    };
    return cmocka_run_group_tests_name("percentiles", tests, NULL, NULL);
}
