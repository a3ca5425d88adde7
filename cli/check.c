#include <string.h>

#include "cli/commands.h"
#include "cli/local.h"
#include "cli/output.h"
#include "common/base/text.h"
#include "common/model/run_json.h"
#include "common/report/figures.h"
#include "verdict/judge/gate.h"

static void append_clean(struct buf *out, const char *text)
{
    text_append_clean(out, text, strlen(text));
}

static void append_result(struct buf *out, const struct result *result, size_t name_width)
{
    append_clean(out, result->name);
    buf_printf(out, "%*s", (int)(name_width - strlen(result->name) + 2), "");
    if (result->error) {
        buf_puts(out, "FAILED ");
        append_clean(out, result->error);
    } else if (result->is_group) {
        buf_printf(out, "the mean of %zu, with a threshold of %g%%%s", result->members.count,
                   result->threshold, result->gate ? "" : ", not gated");
    } else {
        struct buf figure = {0};
        if (result->exact)
            buf_printf(&figure, "%.15g %s", result->head, result->unit);
        else
            figures_quantity(&figure, result->head, result->unit);
        append_clean(out, buf_text(&figure));
        buf_release(&figure);
        buf_printf(out, ", %s is better%s%s; one process takes %.3g s", better_name(result->better),
                   result->exact ? ", exact" : "", result->gate ? "" : ", not gated",
                   result->seconds);
    }
    if (result->note) {
        buf_puts(out, "\n    ");
        append_clean(out, result->note);
    }
    buf_putc(out, '\n');
}

static void append_findings(struct buf *out, const struct run *run)
{
    size_t name_width = 0, failed = 0;
    for (size_t i = 0; i < run->result_count; i++) {
        size_t length = strlen(run->results[i].name);
        name_width = length > name_width ? length : name_width;
        failed += run->results[i].verdict == VERDICT_FAILED;
    }
    for (size_t i = 0; i < run->result_count; i++)
        append_result(out, &run->results[i], name_width);
    for (size_t i = 0; i < run->notes.count; i++) {
        buf_puts(out, "\nNote: ");
        append_clean(out, run->notes.items[i]);
        buf_putc(out, '\n');
    }
    if (failed)
        buf_printf(out, "\n%zu of %zu failed.\n", failed, run->result_count);
    else
        buf_printf(out,
                   "\nAll is well: built in %.1f s. Next, change something and run "
                   "`tare compare`.\n",
                   run->build_s);
}

int check_main(int argc, char **argv)
{
    struct local local;
    local_init(&local, check_run);
    bool json = false;
    const struct flag flags[] = {
        {"--json", NULL, FLAG_SWITCH, &json, "print what was read as JSON"}, {0}};
    const struct usage usage = {
        "check [REV] [options]",
        "Reads tare.yml, builds once, runs each benchmark once and shows what it read.\n"
        "REV defaults to the working tree with its uncommitted changes.",
        0,
        1,
        {local.choosing_flags, flags}};
    struct run run = {0};
    struct buf text = {0};
    int code = local_measure_alone(&local, &usage, argc, argv, &run);
    if (code == ARGS_GO_ON) {
        if (json) {
            json_append(&text, run_to_json(&run, false), true);
            buf_putc(&text, '\n');
        } else if (!run.error) {
            append_findings(&text, &run);
        }
        code = output_text(&text, run_exit_code(&run, false));
    }
    run_release(&run);
    local_release(&local);
    return code;
}
