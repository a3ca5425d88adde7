/* The report for a CI system's test tab. A gated regression is a failure, what could not be
 * measured is an error, and what was not decided is skipped. */
#include <math.h>
#include <string.h>

#include "common/report/grid.h"
#include "common/report/remarks.h"
#include "common/report/report.h"
#include "common/report/wording.h"
#include "common/report/xml.h"

enum outcome { OUTCOME_PASSED, OUTCOME_FAILURE, OUTCOME_ERROR, OUTCOME_SKIPPED, OUTCOME_COUNT };

static const char *const outcome_elements[OUTCOME_COUNT] = {NULL, "failure", "error", "skipped"};

static enum outcome outcome_of(const struct result *result, bool no_gate)
{
    if (no_gate && result_is_compared(result))
        return OUTCOME_PASSED;
    switch (result->verdict) {
    case VERDICT_FAILED:
        return OUTCOME_ERROR;
    case VERDICT_REGRESSION:
        return result->gate ? OUTCOME_FAILURE : OUTCOME_SKIPPED;
    case VERDICT_IMPROVEMENT:
    case VERDICT_UNCHANGED:
        return OUTCOME_PASSED;
    default:
        return OUTCOME_SKIPPED;
    }
}

static void put_suite_name(struct buf *out, const struct run *run)
{
    buf_puts(out, run->variant ? "tare." : "tare");
    xml_append_text(out, run->variant ? run->variant : "");
}

static void put_case(struct buf *out, const struct run *run, const char *name, double seconds,
                     enum outcome outcome, const char *message, const char *details)
{
    const char *element = outcome_elements[outcome];
    buf_puts(out, "    <testcase classname=\"");
    put_suite_name(out, run);
    buf_puts(out, "\" name=\"");
    xml_append_text(out, name);
    buf_printf(out, "\" time=\"%.3f\">\n", isfinite(seconds) ? seconds : 0);
    buf_printf(out, "      <%s", element ? element : "system-out");
    if (element) {
        buf_puts(out, " message=\"");
        xml_append_text(out, message);
        buf_putc(out, '"');
    }
    buf_putc(out, '>');
    xml_append_text(out, details);
    buf_printf(out, "</%s>\n    </testcase>\n", element ? element : "system-out");
}

static void put_result(struct buf *out, const struct run *run, const struct result *result,
                       bool no_gate)
{
    /* Programs read these, so they do not follow the table's words. */
    static const char *const keys[GRID_COLUMNS] = {
        [GRID_HEAD] = "patched",      [GRID_BASE] = "master",   [GRID_COMPARE] = "compare",
        [GRID_INTERVAL] = "interval", [GRID_CHANGE] = "change", [GRID_AS_BUILT] = "as built",
        [GRID_VERDICT] = "verdict"};
    struct grid_row row;
    struct buf message = {0}, details = {0};
    grid_row_init_result(&row, result);
    if (wording_is_within_threshold(result)) {
        buf_truncate(&row.cells[GRID_VERDICT], 0);
        buf_printf(&row.cells[GRID_VERDICT], "%s%s", verdict_names[result->verdict],
                   result->gate ? "" : ", not gated");
    }
    buf_puts(&message, buf_text(&row.cells[GRID_VERDICT]));
    if (result->error)
        buf_printf(&message, ": %.*s", (int)strcspn(result->error, "\n"), result->error);
    else if (row.cells[GRID_CHANGE].size)
        buf_printf(&message, ": %s", row.cells[GRID_CHANGE].data);
    for (enum grid_column column = GRID_HEAD; column < GRID_COLUMNS; column++)
        if (keys[column] && row.cells[column].size)
            buf_printf(&details, "%s: %s\n", keys[column], row.cells[column].data);
    if (result->error)
        buf_printf(&details, "%s\n", result->error);
    remarks_on_result(&details, result);
    put_case(out, run, result->name, result->seconds, outcome_of(result, no_gate),
             buf_text(&message), buf_text(&details));
    buf_release(&message);
    buf_release(&details);
    grid_row_release(&row);
}

static const char opening[] = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n";

static void put_suite(struct buf *out, const struct run *run, bool no_gate, const char *table)
{
    /* A run with no verdict of its own must not look like an empty suite that passed. */
    bool broken = run->state != RUN_DONE || !run->result_count;
    size_t counts[OUTCOME_COUNT] = {[OUTCOME_ERROR] = broken};
    for (size_t i = 0; i < run->result_count; i++)
        counts[outcome_of(&run->results[i], no_gate)]++;
    buf_puts(out, "  <testsuite name=\"");
    put_suite_name(out, run);
    buf_printf(out,
               "\" tests=\"%zu\" failures=\"%zu\" errors=\"%zu\" "
               "skipped=\"%zu\" time=\"%.3f\">\n",
               run->result_count + broken, counts[OUTCOME_FAILURE], counts[OUTCOME_ERROR],
               counts[OUTCOME_SKIPPED], isfinite(run->measure_s) ? run->measure_s : 0);
    struct buf text = {0};
    if (broken) {
        report_headline(&text, run);
        put_case(out, run, "run", 0, OUTCOME_ERROR, buf_text(&text), run->error ? run->error : "");
        buf_release(&text);
    }
    for (size_t i = 0; i < run->result_count; i++)
        put_result(out, run, &run->results[i], no_gate);
    buf_puts(out, "    <system-out>");
    xml_append_text(out, table);
    buf_puts(out, "</system-out>\n  </testsuite>\n");
}

void report_junit(struct buf *out, const struct run *run, const struct report_options *options)
{
    struct buf table = {0};
    report_table(&table, run, &(struct report_options){.verbose = true, .link = options->link});
    buf_puts(out, opening);
    put_suite(out, run, false, buf_text(&table));
    buf_puts(out, "</testsuites>\n");
    buf_release(&table);
}

/* A suite a variant; the first has the whole table as its output. */
void report_variants_junit(struct buf *out, const struct variant_runs *table,
                           const struct report_options *options)
{
    struct buf text = {0};
    report_variants_table(
        &text, table, &(struct report_options){.no_gate = options->no_gate, .link = options->link});
    buf_puts(out, opening);
    for (size_t i = 0; i < table->count; i++)
        put_suite(out, &table->runs[i], options->no_gate, i ? "" : buf_text(&text));
    buf_puts(out, "</testsuites>\n");
    buf_release(&text);
}
