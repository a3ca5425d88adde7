/* The history that github-action-benchmark keeps, as data.js or as plain JSON:
 * {"entries": {SUITE: [{"commit": {"id", "message", "timestamp"}, "date", "tool", "benches"}]}}. */
#include <math.h>

#include "common/base/date.h"
#include "common/base/text.h"
#include "runner/formats/readers.h"

static void select_commit(struct parser *parser, const char *suite, const json_t *entry)
{
    const json_t *commit = json_object_get(entry, "commit");
    const char *id = json_get_text(commit, "id"), *message = json_get_text(commit, "message");
    const char *timestamp = json_get_text(commit, "timestamp");
    if (!id) {
        parser_fail(parser, "an entry of \"%.200s\" has no commit \"id\"", suite);
        return;
    }
    int64_t date_ms = 0;
    double measured_ms = json_get_figure(entry, "date");
    if (!timestamp || !date_read(timestamp, DATE_DAY_FIRST, &date_ms))
        date_ms = measured_ms > 0 && measured_ms < 1e14 ? llround(measured_ms) : 0;
    char *subject = message ? str_slice(message, strcspn(message, "\r\n")) : NULL;
    collector_select_commit(&parser->collector, id, date_ms, subject);
    free(subject);
}

static void add_bench(struct parser *parser, const char *suite, const char *tool,
                      const json_t *bench)
{
    const char *written = json_get_text(bench, "unit");
    /* For Go, the action leaves the line's other figures in the unit. */
    char *unit = written && text_equal(tool, "go") ? str_slice(written, strcspn(written, " \t"))
                                                   : str_copy(written);
    struct figure figure = {.scope = suite, .unit = unit};
    if (text_equal(tool, "customBiggerIsBetter"))
        figure.better = BETTER_HIGHER;
    else if (text_equal(tool, "customSmallerIsBetter") || unit_better(unit) == BETTER_UNKNOWN)
        figure.better = BETTER_LOWER;
    custom_add(parser, bench, figure);
    free(unit);
}

void datajs_read(struct parser *parser)
{
    size_t i = 0, j = 0, k = 0;
    json_t *document = NULL, *entries = NULL, *entry = NULL, *bench = NULL;
    json_array_foreach (parser_json(parser), i, document) {
        const char *suite = NULL;
        json_object_foreach (json_object_get(document, "entries"), suite, entries) {
            json_array_foreach (entries, j, entry) {
                json_array_foreach (json_object_get(entry, "benches"), k, bench) {
                    if (k == 0)
                        select_commit(parser, suite, entry);
                    add_bench(parser, suite, json_get_text(entry, "tool"), bench);
                }
            }
        }
    }
}
