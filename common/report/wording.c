#include "common/report/wording.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistr.h>

#include "common/base/text.h"
#include "common/model/profile.h"
#include "common/report/figures.h"
#include "common/report/grid.h"

enum { LONGEST_TITLE = 16, BYPRODUCT_REACH = 64 };

void wording_line(struct buf *out, const char *text)
{
    size_t start = out->size;
    text_append_clean(out, text, strlen(text));
    for (size_t i = start; i < out->size; i++)
        if (out->data[i] == '\n' || out->data[i] == '\t')
            out->data[i] = ' ';
}

void wording_side(struct buf *out, const struct run_side *side)
{
    buf_printf(out, "%.10s", *side->commit ? side->commit : "unknown");
    if (side->subject)
        buf_printf(out, " %s", side->subject);
    const char *name = text_equal(side->name, side->label) ? NULL : side->name;
    if (name || side->label)
        buf_printf(out, " (%s%s%s)", name ? name : "", name && side->label ? ", " : "",
                   side->label ? side->label : "");
    if (side->settings)
        buf_printf(out, "; %s", side->settings);
}

static char *short_name(const struct run_side *side)
{
    struct buf name = {0};
    wording_line(&name, side->name ? side->name : "");
    if (u8_mbsnlen((const uint8_t *)buf_text(&name), name.size) > LONGEST_TITLE) {
        size_t size = 0;
        for (size_t i = 0; i < LONGEST_TITLE - strlen("..."); i++)
            size += (size_t)u8_strmblen((const uint8_t *)name.data + size);
        while (size && name.data[size - 1] == ' ')
            size--;
        buf_truncate(&name, size);
        buf_puts(&name, "...");
    }
    return buf_take(&name);
}

char *wording_side_title(const struct run *run, enum side side)
{
    char *own = short_name(&run->sides[side]), *other = short_name(&run->sides[SIDE_HEAD - side]);
    char *title = str_copy(*own && !text_equal(own, other) ? own : side_names[side]);
    free(own);
    free(other);
    return title;
}

bool wording_is_within_threshold(const struct result *result)
{
    return result->verdict == VERDICT_UNCHANGED && result->interval.high < 100;
}

bool wording_is_quiet_byproduct(const struct run *run, const struct result *result)
{
    if (result->gate || wording_is_within_threshold(result) ||
        (result->verdict != VERDICT_UNCHANGED && result->verdict != VERDICT_IDENTICAL))
        return false;
    size_t own = (size_t)(result - run->results);
    for (size_t i = own > BYPRODUCT_REACH ? own - BYPRODUCT_REACH : 0;
         i < run->result_count && i <= own + BYPRODUCT_REACH; i++)
        if (run->results[i].gate && text_equal(run->results[i].benchmark, result->benchmark))
            return true;
    return false;
}

void wording_verdict(struct buf *out, const struct result *result)
{
    buf_puts(out, wording_is_within_threshold(result) ? "within threshold"
                                                      : verdict_names[result->verdict]);
    if (!result->gate && result->verdict != VERDICT_FAILED)
        buf_puts(out, ", not gated");
}

void wording_folded(struct buf *out, size_t count)
{
    buf_printf(out, "%zu unchanged by-product%s left out; --verbose shows %s.", count,
               count == 1 ? " is" : "s are", count == 1 ? "it" : "them");
}

size_t wording_gist_size(const char *error)
{
    size_t size = strcspn(error, "\n");
    char *line = str_slice(error, size);
    const char *last_clause = strrchr(line, ';');
    if (last_clause && text_ends_with(line, "output ends:"))
        size = (size_t)(last_clause - line);
    free(line);
    return size;
}

/* The least and the most of a figure over the results; NAN until there is one. */
struct span {
    double least, most;
};

static void span_add(struct span *span, double value)
{
    *span = (struct span){fmin(span->least, value), fmax(span->most, value)};
}

static void put_span(struct buf *out, const char *before, struct span span, const char *after)
{
    buf_printf(out, "%s%.10g", before, span.least);
    if (span.most > span.least)
        buf_printf(out, " to %.10g", span.most);
    buf_puts(out, after);
}

bool wording_has_verdict(const struct run *run, enum verdict verdict)
{
    for (size_t i = 0; i < run->result_count; i++)
        if (run->results[i].verdict == verdict)
            return true;
    return false;
}

static void put_reading(struct buf *out, const struct run *run)
{
    struct span threshold = {NAN, NAN};
    bool compared = false, estimated = false, tolerated = false;
    for (size_t i = 0; i < run->result_count; i++) {
        const struct result *result = &run->results[i];
        compared |= isfinite(result->interval.compare);
        tolerated |= wording_is_within_threshold(result);
        estimated |= isfinite(result->interval.low) && !result->exact;
        if (result->gate && !isnan(result->head - result->base))
            span_add(&threshold, result->threshold);
    }
    if (compared)
        buf_puts(out, "Compare is the head's performance as a share of the base's: below 100% is "
                      "worse. ");
    if (estimated && run->confidence > 0)
        buf_printf(out, "With %g%% confidence, no interval misses its true value. ",
                   run->confidence);
    if (!isnan(threshold.least))
        put_span(out, "A proven loss of ", threshold,
                 threshold.most > threshold.least ? "% or more, as set for each result, fails. "
                                                  : "% or more fails. ");
    if (tolerated)
        buf_puts(out, "Within threshold: a proven loss that is too small to fail, and counts as "
                      "unchanged. ");
    if (run->group_count)
        buf_puts(out, "A geomean is the geometric mean of a group's results. ");
    if (wording_has_verdict(run, VERDICT_IDENTICAL))
        buf_puts(out, "Identical: nothing that it reads has changed, so it was not measured. ");
    if (wording_has_verdict(run, VERDICT_NEW))
        buf_puts(out, "New: only the head has it. ");
    if (wording_has_verdict(run, VERDICT_REMOVED))
        buf_puts(out, "Removed: only the base has it. ");
}

static void put_sampling(struct buf *out, const struct run *run)
{
    struct span pairs = {NAN, NAN}, layouts = {NAN, NAN};
    size_t in_one_layout = 0, estimated = 0, sliced = 0;
    bool rough = false;
    for (size_t i = 0; i < run->result_count; i++) {
        const struct result *result = &run->results[i];
        if (!result->pairs || result->exact || isnan(result->head - result->base))
            continue;
        rough |= figures_is_rough(&result->as_built);
        estimated++;
        sliced += result->sliced;
        span_add(&pairs, result->pairs);
        if (result->layouts > 1)
            span_add(&layouts, result->layouts);
        else
            in_one_layout++;
    }
    if (isnan(pairs.least))
        return;
    put_span(out, "Each estimate is from ", pairs, " pairs of fresh processes in random order");
    if (sliced)
        buf_printf(out, " (%s took turns on the CPU)",
                   sliced == estimated ? "which" : "some of which");
    if (isnan(layouts.least)) {
        buf_puts(out, ". Only one code layout was measured, so in native code a change may be the "
                      "luck of where functions landed. ");
    } else {
        put_span(out, ", averaged over ", layouts, " code layouts");
        if (in_one_layout)
            buf_printf(out, " (for %zu of them only one layout was measured)", in_one_layout);
        if (grid_has_as_built(run))
            buf_puts(out, "; \"as built\" compares the two binaries as they came from the build");
        buf_puts(out, rough ? " (~: its interval is 20 percentage points or wider). " : ". ");
    }
}

static const double *cpu_of(const struct result *result)
{
    return result->cpu_ms;
}

static const double *memory_of(const struct result *result)
{
    return result->peak_bytes;
}

static void put_cost(struct buf *out, const struct run *run, const char *title, const char *unit,
                     const double *(*cost_of)(const struct result *))
{
    const struct result *moved = NULL;
    double most = -1;
    for (size_t i = 0; i < run->result_count; i++) {
        const double *cost = cost_of(&run->results[i]);
        double size = fabs(log(cost[SIDE_HEAD] / cost[SIDE_BASE]));
        if (isfinite(size) && size > most) {
            most = size;
            moved = &run->results[i];
        }
    }
    if (!moved)
        return;
    buf_printf(out, "%s per process: ", title);
    for (int side = SIDE_HEAD; side >= SIDE_BASE; side--) {
        char *name = wording_side_title(run, side);
        figures_quantity(out, cost_of(moved)[side], unit);
        buf_printf(out, " on %s%s", name, side == SIDE_HEAD ? ", " : "");
        free(name);
    }
    if (run->result_count > 1)
        buf_printf(out, ", where it differs most (%s)",
                   moved->benchmark ? moved->benchmark : moved->name);
    buf_puts(out, ". ");
}

static void put_cpu(struct buf *out, const struct run *run)
{
    put_cost(out, run, "CPU time", "ms", cpu_of);
}

static void put_memory(struct buf *out, const struct run *run)
{
    put_cost(out, run, "Peak memory", "B", memory_of);
}

static void put_effort(struct buf *out, const struct run *run)
{
    if (!isnan(run->build_s + run->layout_s + run->measure_s))
        buf_printf(out, "Building took %.1f s, layouts %.1f s, measuring %.1f s. ", run->build_s,
                   run->layout_s, run->measure_s);
    buf_printf(out, "Seed %" PRId64 ". ", run->seed);
}

void wording_method(struct strlist *paragraphs, const struct run *run, bool no_gate)
{
    static void (*const parts[])(struct buf *, const struct run *) = {
        put_reading, put_sampling, put_cpu, put_memory, put_effort};
    /* The first part is about thresholds and verdicts. */
    for (size_t i = no_gate; run->result_count && i < COUNT_OF(parts); i++) {
        struct buf text = {0};
        parts[i](&text, run);
        if (text.size)
            strlist_adopt(paragraphs, str_slice(text.data, text.size - 1));
        buf_release(&text);
    }
}

void wording_profile(struct buf *out, const struct profile *profile)
{
    buf_printf(out, "Profile of %s", profile->result);
    if (profile->function_count && profile->profiler && profile->event)
        buf_printf(out, " (%s, %s): the same work costs %.1f%% of the base's", profile->profiler,
                   profile->event, profile->total[SIDE_HEAD]);
}
