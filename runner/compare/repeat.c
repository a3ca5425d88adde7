#include "runner/compare/repeat.h"

#include <inttypes.h>
#include <stdlib.h>

#include "common/base/text.h"
#include "runner/compare/config_path.h"

static void append_flag(struct buf *line, const char *flag, const char *value)
{
    buf_printf(line, " %s ", flag);
    text_append_quoted(line, value);
}

static void append_options(struct buf *line, const struct compare_options *options, int64_t seed)
{
    if (options->source.file_flags) {
        buf_puts(line, options->source.file_flags);
    } else {
        for (size_t i = 0; i < options->source.both.count; i++)
            append_flag(line, "--both", options->source.both.items[i].name);
        for (size_t i = 0; i < options->source.patches.count; i++)
            append_flag(line, "--patch", options->source.patches.items[i].name);
        if (options->source.config_text && options->source.config_name)
            append_flag(line, "--config", options->source.config_name);
    }
    if (!text_equal(options->source.config_path, CONFIG_FILE))
        append_flag(line, "--config-path", options->source.config_path);
    for (size_t i = 0; i < options->measure.filters.count; i++)
        append_flag(line, "--filter", options->measure.filters.items[i]);
    if (options->measure.has_threshold)
        buf_printf(line, " --threshold %g%%", options->measure.threshold);
    if (options->measure.has_metric)
        append_flag(line, "--metric", config_metric_names[options->measure.metric]);
    if (options->measure.budget_ms)
        buf_printf(line, " --budget %.10gs", (double)options->measure.budget_ms / 1e3);
    if (options->measure.pairs)
        buf_printf(line, " --pairs %d", options->measure.pairs);
    if (options->measure.layouts == CONFIG_LAYOUTS_AUTO)
        buf_puts(line, " --layouts auto");
    else if (options->measure.layouts)
        buf_printf(line, " --layouts %d", options->measure.layouts);
    if (options->measure.slices_ms > 0)
        buf_printf(line, " --slices %" PRId64 "ms", options->measure.slices_ms);
    else if (options->measure.slices_ms)
        buf_printf(line, " --slices %s",
                   options->measure.slices_ms == CONFIG_SLICES_OFF ? "off" : "auto");
    /* Whoever repeats a stranger's run should not do so unprotected. */
    if (options->sandbox.untrusted)
        buf_puts(line, " --untrusted");
    else if (options->sandbox.on && !options->sandbox.project)
        buf_puts(line, " --sandbox");
    if (options->sandbox.network && (options->sandbox.untrusted || !options->sandbox.project))
        buf_puts(line, " --build-network");
    if (options->profile.any)
        buf_puts(line, " --profile");
    if (options->measure.layout_seed)
        buf_printf(line, " --layout-seed %" PRId64, options->measure.layout_seed);
    buf_printf(line, "%s --seed %" PRId64, options->measure.no_skip ? " --no-skip" : "", seed);
}

char *repeat_command(const struct compare_options *options, const struct run *run, bool uncommitted)
{
    struct buf line = {0};
    const struct run_side *head = &run->sides[SIDE_HEAD];
    /* A clone does not have a fork's commits. */
    if (options->sandbox.untrusted && options->sandbox.project && options->source.head)
        buf_printf(&line, "git fetch origin %s && ", head->commit);
    buf_printf(&line, "tare compare %.12s", run->sides[SIDE_BASE].commit);
    if (!uncommitted && (options->source.head || !options->source.patches.count))
        buf_printf(&line, " %.12s", head->commit);
    append_options(&line, options, run->seed);
    return buf_take(&line);
}

char *repeat_variants(const struct compare_options *options, const struct variant_base *base,
                      int64_t seed)
{
    struct buf line = {0};
    buf_printf(&line, "tare compare %.12s", base->commit);
    for (size_t i = 1; i < base->variants->count && !options->source.file_flags; i++) {
        const struct variant *variant = &base->variants->items[i];
        const char *what = variant->patches.count ? variant->patches.items[0].name : variant->rev;
        char *word = str_format("%s=%s", variant->name, what ? what : base->commit);
        append_flag(&line, "--variant", word);
        free(word);
    }
    append_options(&line, options, seed);
    return buf_take(&line);
}
