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

/* Whether --variant can say it, or for the baseline, BASE can. */
static bool fits_flag(const struct variant *variant, bool is_baseline)
{
    size_t sources = variant->patches.count + (variant->rev != NULL);
    return !variant_has_settings(variant) && sources == (is_baseline ? 0 : 1) &&
           (!variant->rev || variant->own_config);
}

/* For variants that came from a server. Whoever repeats them has to bring the files. */
static void append_variants(struct buf *line, const struct variants *variants)
{
    for (size_t i = 0; i < variants->count; i++) {
        if (!fits_flag(&variants->items[i], i == 0)) {
            append_flag(line, "--variants", "variants.yml");
            return;
        }
    }
    for (const struct variant *each = variants->items + 1; each < variants->items + variants->count;
         each++) {
        char *word =
            str_format("%s=%s", each->name, each->rev ? each->rev : each->patches.items->name);
        append_flag(line, "--variant", word);
        free(word);
    }
}

char *repeat_variants(const struct compare_options *options, const struct variant_base *base,
                      int64_t seed)
{
    struct buf line = {0};
    buf_printf(&line, "tare compare %.12s", base->commit);
    if (!options->source.file_flags)
        append_variants(&line, base->variants);
    append_options(&line, options, seed);
    return buf_take(&line);
}
