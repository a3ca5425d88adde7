/* The JSON of `vitest bench`: --outputJson up to Vitest 4, and --reporter=json from Vitest 5.
 * Its table is not read, because it leaves out a group in which a benchmark threw. */
#include "common/base/text.h"
#include "runner/formats/readers.h"
#include "runner/formats/spread.h"

static void add_mean(struct parser *parser, struct figure figure, const json_t *times)
{
    figure.unit = "ms";
    if (json_object_get(times, "mean"))
        figure.value = parser_member_number(parser, times, "mean", figure.name);
    else
        figure.error = "it threw, or did not finish";
    double count = member_number(times, json_object_get(times, "sampleCount") ? "sampleCount"
                                                                              : "samplesCount");
    parser_add_summary(parser, &figure,
                       (struct json_spread){json_object_get(times, "samples"), times, count});
}

static void add_named(struct parser *parser, const char *file, const char *group,
                      const json_t *entry, const json_t *times)
{
    const char *own = json_get_text(entry, "name");
    if (!own) {
        parser_fail(parser, "a benchmark has no \"name\"");
        return;
    }
    char *name = str_format("%s%s%s", group, *group ? " > " : "", own);
    add_mean(parser, (struct figure){.scope = file, .name = name}, times);
    free(name);
}

/* A group's full name is "FILE > SUITE > SUITE". "filepath" would differ between the sides. */
static void add_file(struct parser *parser, const json_t *file)
{
    size_t i = 0, j = 0;
    json_t *group = NULL, *entry = NULL;
    json_array_foreach (json_object_get(file, "groups"), i, group) {
        const char *given = json_get_text(group, "fullName");
        char *path = str_copy(given ? given : ""), *suites = strstr(path, " > ");
        if (suites)
            *suites = '\0';
        json_array_foreach (json_object_get(group, "benchmarks"), j, entry)
            add_named(parser, path, suites ? suites + strlen(" > ") : "", entry, entry);
        free(path);
    }
}

static void add_test(struct parser *parser, const char *file, const json_t *test)
{
    const char *name = json_get_text(test, "fullName");
    if (!name) {
        parser_fail(parser, "a test has no \"fullName\"");
        return;
    }
    if (text_equal(json_get_text(test, "status"), "failed"))
        parser_add(parser,
                   &(struct figure){.scope = file, .name = name, .error = "the test failed"});
    size_t i = 0, j = 0;
    json_t *benchmark = NULL, *task = NULL;
    json_array_foreach (json_object_get(test, "benchmarks"), i, benchmark) {
        json_array_foreach (json_object_get(benchmark, "tasks"), j, task)
            if (!json_is_true(json_object_get(task, "fromStore")))
                add_named(parser, file, name, task, json_object_get(task, "latency"));
    }
}

static void add_test_file(struct parser *parser, const json_t *file)
{
    const char *path = json_get_text(file, "name"), *slash = path ? strrchr(path, '/') : NULL;
    size_t i = 0;
    json_t *test = NULL;
    json_array_foreach (json_object_get(file, "assertionResults"), i, test)
        add_test(parser, slash ? slash + 1 : path, test);
}

void vitest_read(struct parser *parser)
{
    parser_json_entries(parser, "files", "groups", add_file);
    parser_json_entries(parser, "testResults", "assertionResults", add_test_file);
}
