/* hyperfine's JSON, in the layouts of releases 1 and 2. */
#include "common/base/text.h"
#include "runner/formats/readers.h"
#include "runner/formats/spread.h"

/* With --ignore-failure, hyperfine times commands that crash. */
static bool any_run_failed(const json_t *result)
{
    bool failed = false;
    size_t i = 0;
    json_t *item = NULL;
    json_array_foreach (json_object_get(result, "exit_codes"), i, item)
        failed |= json_is_number(item) ? json_number_value(item) != 0
                                       : !text_equal(json_string_value(item), "0");
    json_array_foreach (json_object_get(result, "measurements"), i, item)
        failed |= json_object_get(item, "exit_code") && member_number(item, "exit_code") != 0;
    return failed;
}

/* A new array. */
static json_t *copy_run_times(const json_t *result)
{
    json_t *times = json_array(), *item = NULL;
    size_t i = 0;
    json_array_extend(times, json_object_get(result, "times"));
    json_array_foreach (json_object_get(result, "measurements"), i, item)
        json_array_append(times,
                          json_object_get(json_object_get(item, "time_wall_clock"), "value"));
    return times;
}

static void add_result(struct parser *parser, const json_t *result)
{
    const char *name = json_get_text(result, "name");
    struct figure figure = {.name = name ? name : json_get_text(result, "command"), .unit = "s"};
    if (!figure.name) {
        parser_fail(parser, "an entry of \"results\" has no \"command\"");
        return;
    }
    const json_t *wall = json_object_get(json_object_get(result, "summary"), "time_wall_clock");
    const json_t *times = wall ? wall : result;
    if (json_get_text(times, "unit"))
        figure.unit = json_get_text(times, "unit");
    figure.value = parser_member_number(
        parser, times, json_object_get(times, "median") ? "median" : "mean", figure.name);
    if (any_run_failed(result))
        figure.error = "the command failed in some of hyperfine's runs";
    json_t *runs = copy_run_times(result);
    parser_add_summary(parser, &figure, (struct json_spread){.values = runs});
    json_decref(runs);
}

void hyperfine_read(struct parser *parser)
{
    parser_json_entries(parser, "results", "command", add_result);
}
