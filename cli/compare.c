#include <stdio.h>

#include "cli/commands.h"
#include "cli/local.h"
#include "cli/output.h"
#include "cli/progress.h"
#include "cli/run_output.h"
#include "cli/variant_flags.h"
#include "verdict/judge/gate.h"

static int compare_once(struct local *local, const struct compare_options *options,
                        const struct run_output *output)
{
    struct error err;
    struct run run = {0};
    bool interrupted = local_run(local, options, &run, &err) != 0;
    int code = !interrupted || run.partial ? run_output_print(output, &run, NULL) : 0;
    if (interrupted)
        code = output_error(&err);
    run_release(&run);
    return code;
}

/* Each patch against the tree with those before it: they become patches for both sides. */
static int compare_each(struct local *local, const struct run_output *output)
{
    const struct patch_series *both = &local->options.source.both,
                              *patches = &local->options.source.patches;
    struct patch *all = mem_new(both->count + patches->count, sizeof *all);
    for (size_t i = 0; i < both->count + patches->count; i++)
        all[i] = i < both->count ? both->items[i] : patches->items[i - both->count];
    char *file_flags = str_format("%s --each", local->options.source.file_flags);
    int code = EXIT_PASSED;
    for (size_t i = 0; i < patches->count && code != EXIT_BAD_INPUT && code <= EXIT_UNDECIDED;
         i++) {
        struct compare_options step = local->options;
        step.source.both = (struct patch_series){all, both->count + i};
        step.source.patches = (struct patch_series){&patches->items[i], 1};
        step.source.file_flags = file_flags;
        if (i && !output->json)
            putchar('\n');
        code = exit_code_worse(code, compare_once(local, &step, output));
    }
    free(file_flags);
    free(all);
    return code;
}

static int compare_variants(struct local *local, const struct variant_flags *flags,
                            const struct run_output *output)
{
    struct error err;
    struct progress progress = {0};
    struct variants variants = {0};
    struct variant_runs table = {0};
    struct compare_options *options = &local->options;
    int code = 0;
    if (variant_flags_read(flags, options->source.base, &variants, &err)) {
        code = output_error(&err);
    } else {
        variant_flags_append(&local->file_flags, flags);
        options->source.file_flags = buf_text(&local->file_flags);
        options->progress = progress_show;
        options->progress_context = &progress;
        variants_run(options, &variants, &table, &local->log);
        progress_clear(&progress);
        code = local_print_table(output, &table);
    }
    variants_release(&variants);
    return code;
}

static int check_variants(const struct local *local, struct error *err)
{
    if (local->options.source.head || local->patch_files.count)
        return error_set(err, ERROR_INPUT,
                         "variants take the place of %s; give that as --variant NAME=%s, or use "
                         "--both for a patch that all of them get",
                         local->patch_files.count ? "--patch" : "HEAD",
                         local->patch_files.count ? "PATCH" : "REV");
    return 0;
}

static int check_each(struct local *local, const struct run_output *output, struct error *err)
{
    if (!local->options.source.patches.count)
        return error_set(err, ERROR_INPUT, "--each measures a series patch by patch; give --patch");
    if (run_output_writes_files(output) || output->csv || output->junit)
        return error_set(err, ERROR_INPUT,
                         "--each prints a run for each patch: as a table, --markdown or --json");
    return 0;
}

static int read_profiling(struct compare_options *options, const struct run_output *output,
                          struct error *err)
{
    const char *name = options->profile.profiler;
    if (name && strcmp(name, "perf") != 0 && strcmp(name, "callgrind") != 0)
        return error_set(err, ERROR_INPUT, "--profiler takes perf or callgrind, not \"%s\"", name);
    options->profile.on |= name || options->profile.time_ms || run_output_wants_flames(output);
    options->profile.any = options->profile.on;
    return 0;
}

int compare_main(int argc, char **argv)
{
    struct local local;
    struct run_output output;
    local_init(&local, compare_run);
    run_output_init(&output);
    output.flames = true;
    struct variant_flags variants;
    variant_flags_init(&variants);
    bool each = false;
    const struct flag flags[] = {
        {"--patch", "FILE", FLAG_LIST, &local.patch_files,
         "a diff, series, mbox or archive for the head; may be repeated"},
        {"--each", NULL, FLAG_SWITCH, &each, "measure the patches one by one"},
        {"--pairs", "N", FLAG_NUMBER, &local.pairs, "exactly N pairs, with no early stop"},
        {"--no-skip", NULL, FLAG_SWITCH, &local.options.measure.no_skip,
         "measure even what is identical"},
        {"--samples", NULL, FLAG_SWITCH, &output.samples, "add the raw samples to the JSON"},
        {"--profile", NULL, FLAG_SWITCH, &local.options.profile.on,
         "say which functions gained; --report FILE.svg also draws them"},
        {"--profiler", "NAME", FLAG_TEXT, &local.options.profile.profiler,
         "perf or callgrind (default: the first that works)"},
        {"--profile-time", "2m", FLAG_DURATION, &local.options.profile.time_ms,
         "the most that profiling may take"},
        {0},
    };
    const struct usage usage = {
        "compare [BASE [HEAD]] [options]",
        "Builds two versions of this repository and says whether HEAD is slower than BASE.\n"
        "HEAD defaults to the working tree with its uncommitted changes, and BASE to the merge\n"
        "base with the default branch. With --patch, the head is BASE plus the patches.\n"
        "With --variant or --variants, several heads are measured together, in one table.",
        0,
        2,
        {flags, variants.flags, local.choosing_flags, local.judging_flags, output.flags}};
    struct error err;
    struct strlist words = {0};
    int code = args_parse(&usage, argc, argv, &words);
    local.options.source.base = words.count > 0 ? words.items[0] : NULL;
    local.options.source.head = words.count > 1 ? words.items[1] : NULL;
    if (code == ARGS_GO_ON && (run_output_check(&output, &err) || local_prepare(&local, &err) ||
                               read_profiling(&local.options, &output, &err) ||
                               (each && check_each(&local, &output, &err)) ||
                               (variant_flags_given(&variants) && check_variants(&local, &err))))
        code = output_error(&err);
    if (code == ARGS_GO_ON && variant_flags_given(&variants))
        code = compare_variants(&local, &variants, &output);
    else if (code == ARGS_GO_ON)
        code = each ? compare_each(&local, &output) : compare_once(&local, &local.options, &output);
    strlist_release(&words);
    variant_flags_release(&variants);
    run_output_release(&output);
    local_release(&local);
    return code;
}
