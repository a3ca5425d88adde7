/* The verdict in one line: what happened, the worst case, and how many results had each verdict. */
#include <string.h>

#include "common/report/figures.h"
#include "common/report/report.h"
#include "common/report/wording.h"

static void put_counts(struct buf *out, const struct run *run)
{
    size_t counts[VERDICT_COUNT] = {0}, ungated[VERDICT_COUNT] = {0}, within = 0;
    for (size_t i = 0; i < run->result_count; i++) {
        bool tolerated = wording_is_within_threshold(&run->results[i]);
        within += tolerated;
        counts[run->results[i].verdict] += !tolerated;
        ungated[run->results[i].verdict] += !run->results[i].gate;
    }
    const char *separator = "";
    for (int verdict = 0; verdict < VERDICT_COUNT; verdict++) {
        if (verdict == VERDICT_UNCHANGED && within) {
            buf_printf(out, "%s%zu within threshold", separator, within);
            separator = ", ";
        }
        if (!counts[verdict])
            continue;
        bool noun = verdict == VERDICT_REGRESSION || verdict == VERDICT_IMPROVEMENT;
        buf_printf(out, "%s%zu %s%s", separator, counts[verdict], verdict_names[verdict],
                   noun && counts[verdict] > 1 ? "s" : "");
        if (ungated[verdict] && (verdict == VERDICT_REGRESSION || verdict == VERDICT_INCONCLUSIVE))
            buf_printf(out, " (%zu not gated)", ungated[verdict]);
        separator = ", ";
    }
}

/* Of the results that could give the run this verdict, the one that lost most. */
static const struct result *worst_result(const struct run *run, enum verdict verdict)
{
    const struct result *worst = NULL;
    for (size_t i = 0; i < run->result_count; i++) {
        const struct result *result = &run->results[i];
        if (result->verdict == verdict && (result->gate || verdict == VERDICT_FAILED) &&
            (!worst || result_loss(result) > result_loss(worst)))
            worst = result;
    }
    return worst;
}

static void put_finding(struct buf *out, const struct run *run)
{
    const struct result *worst = worst_result(run, run->verdict);
    if (run->verdict == VERDICT_FAILED) {
        buf_printf(out, "Could not measure %s", worst ? worst->name : "anything");
        const struct result *lost = worst_result(run, VERDICT_REGRESSION);
        if (lost) {
            buf_printf(out, "; regression in %s, ", lost->name);
            figures_change_with_bounds(out, lost);
        }
    } else if (run->verdict == VERDICT_REGRESSION) {
        buf_puts(out, "Regression");
        if (worst) {
            buf_printf(out, " in %s, ", worst->name);
            figures_change_with_bounds(out, worst);
        }
    } else {
        bool ungated = wording_has_verdict(run, VERDICT_REGRESSION);
        buf_puts(out, ungated ? "No gated regression" : "No regression");
        if (run->verdict == VERDICT_INCONCLUSIVE)
            buf_puts(out, " found, but not ruled out either");
    }
    if (run->result_count) {
        buf_puts(out, ": ");
        put_counts(out, run);
    }
}

static void put_partial(struct buf *out, const struct run *run)
{
    buf_puts(out, "Partial, and no pass: the run was stopped before its end, with ");
    put_counts(out, run);
}

void report_headline(struct buf *out, const struct run *run)
{
    struct buf text = {0};
    if (!run_is_finished(run))
        buf_printf(&text, "No verdict yet: the run is %s", run_state_names[run->state]);
    else if (run->partial)
        put_partial(&text, run);
    else if (run->state == RUN_CANCELLED)
        buf_puts(&text, "No verdict: the run was cancelled");
    else if (run->error)
        buf_printf(&text, "Could not measure: %.*s", (int)wording_gist_size(run->error),
                   run->error);
    else
        put_finding(&text, run);
    wording_line(out, buf_text(&text));
    buf_release(&text);
}
