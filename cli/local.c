#include "cli/local.h"

#include <math.h>
#include <string.h>

#include "cli/output.h"
#include "cli/progress.h"
#include "common/base/cpus.h"
#include "common/base/file.h"
#include "common/base/parse.h"
#include "common/base/text.h"
#include "runner/config/config.h"
#include "runner/exec/sandbox/sandbox.h"

enum { MOST_PAIRS = 1000000, MOST_LAYOUTS = 10000, NOT_GIVEN = -1 };

void local_init(struct local *local, run_maker *make_run)
{
    struct compare_options *options = &local->options;
    *local = (struct local){
        .make_run = make_run,
        .options.measure = {.threshold = NAN, .seed = NOT_GIVEN},
        .pairs = NOT_GIVEN,
        .config = {.limit = CONFIG_LIMIT_BYTES},
        .choosing_flags =
            {
                {"--config", "FILE", FLAG_TEXT, &options->source.config_name,
                 "a tare.yml from outside the tree, for both sides"},
                {"--config-path", "PATH", FLAG_TEXT, &options->source.config_path,
                 "the tree's tare.yml to use, from the top (default: the nearest)"},
                {"--both", "FILE", FLAG_LIST, &local->both_files,
                 "patch both sides, as to add a benchmark; may be repeated"},
                {"--filter", "GLOB", FLAG_LIST, &options->measure.filters,
                 "only the benchmarks or results that match; may be repeated"},
                {"--log", "FILE", FLAG_TEXT, &local->log_file,
                 "write the builds' log to FILE as it comes"},
                {"--sandbox", NULL, FLAG_SWITCH, &options->sandbox.on,
                 "build and run in a sandbox, as a server does; the next five imply it"},
                {"--untrusted", NULL, FLAG_SWITCH, &options->sandbox.untrusted,
                 "for a stranger's code: also leave nothing in the cache"},
                {"--expose", "DIR", FLAG_LIST, &local->exposed,
                 "let the sandbox read this folder, as for a toolchain"},
                {"--build-network", NULL, FLAG_SWITCH, &options->sandbox.network,
                 "let the builds use the network"},
                {"--memory-limit", "SIZE", FLAG_TEXT, &local->memory_limit,
                 "of one side's processes"},
                {"--process-limit", "N", FLAG_NUMBER, &options->sandbox.processes, "of one side"},
                {"--time-limit", "TIME", FLAG_DURATION, &options->sandbox.time_ms,
                 "of the whole run"},
            },
        .judging_flags = {
            {"--threshold", "2%", FLAG_PERCENT, &options->measure.threshold,
             "the smallest loss that fails, in place of tare.yml's"},
            {"--budget", "10s", FLAG_DURATION, &options->measure.budget_ms,
             "measuring time per benchmark, in place of tare.yml's"},
            {"--seed", "N", FLAG_NUMBER, &options->measure.seed, "seeds the order of the pairs"},
            {"--layouts", "N", FLAG_TEXT, &local->layouts, "auto, off, or how many at most"},
            {"--slices", "1ms", FLAG_TEXT, &local->slices,
             "auto, off, or how long each side's turns on the CPU are"},
            {"--metric", "NAME", FLAG_TEXT, &local->metric,
             "time, cpu, memory, instructions or allocations, in place of tare.yml's"},
            {"--cpu", "LIST", FLAG_TEXT, &local->cpus, "measure on these CPUs only, as 2 or 4-7"},
            {"--layout-seed", "N", FLAG_NUMBER, &options->measure.layout_seed,
             "link fresh layouts, drawn apart for the two sides"},
        }};
}

void local_release(struct local *local)
{
    /* A finished measurement is worth more than its log, so the exit code stays. */
    struct error err;
    if (runlog_close_file(&local->log, local->log_file, &err))
        output_error(&err);
    runlog_release(&local->log);
    free(local->log_path);
    patch_series_release(&local->options.source.patches);
    patch_series_release(&local->options.source.both);
    strlist_release(&local->options.measure.filters);
    strlist_release(&local->patch_files);
    strlist_release(&local->both_files);
    strlist_release(&local->exposed);
    buf_release(&local->config);
    buf_release(&local->file_flags);
}

static void note_file(struct local *local, const char *flag, const char *path)
{
    buf_printf(&local->file_flags, " %s ", flag);
    text_append_quoted(&local->file_flags, path);
}

static int read_patches(struct local *local, const char *flag, const struct strlist *paths,
                        struct patch_series *series, struct error *err)
{
    int status = 0;
    for (size_t i = 0; i < paths->count && !status; i++) {
        status = patch_series_read_file(series, paths->items[i], err);
        note_file(local, flag, paths->items[i]);
    }
    return status;
}

static int read_config(struct local *local, struct error *err)
{
    const char *path = local->options.source.config_name;
    if (file_read(path, &local->config, err))
        return -1;
    if (strlen(buf_text(&local->config)) != local->config.size)
        return error_set(err, ERROR_INPUT, "%s holds NUL bytes; save it as UTF-8", path);
    local->options.source.config_text = buf_text(&local->config);
    note_file(local, "--config", path);
    return 0;
}

static int read_layouts(const char *text, int *layouts, struct error *err)
{
    int64_t count = strcmp(text, "auto") == 0 ? CONFIG_LAYOUTS_AUTO : strcmp(text, "off") == 0;
    if (!count && parse_integer(text, 1, MOST_LAYOUTS, &count, err))
        return error_wrap(err, "--layouts takes auto, off or a number");
    *layouts = (int)count;
    return 0;
}

static int read_method(struct local *local, struct error *err)
{
    struct measure_options *measure = &local->options.measure;
    if (local->slices && config_parse_slices(local->slices, &measure->slices_ms, err))
        return -1;
    if (local->cpus && cpus_measure_only(local->cpus, err))
        return error_wrap(err, "--cpu");
    measure->has_metric = local->metric;
    while (local->metric && !text_equal(local->metric, config_metric_names[measure->metric]))
        if (!config_metric_names[++measure->metric])
            return error_set(err, ERROR_INPUT,
                             "--metric takes time, cpu, memory or instructions, not \"%s\"",
                             local->metric);
    return 0;
}

static int read_sandbox(struct local *local, struct error *err)
{
    struct sandbox_policy *policy = &local->options.sandbox;
    if (local->memory_limit && parse_size(local->memory_limit, &policy->memory_bytes, err))
        return error_wrap(err, "--memory-limit");
    for (size_t i = 0; i < local->exposed.count; i++)
        sandbox_expose(local->exposed.items[i]);
    policy->on |= policy->untrusted || policy->network || policy->memory_bytes ||
                  policy->processes || local->exposed.count;
    return 0;
}

int local_prepare(struct local *local, struct error *err)
{
    struct compare_options *options = &local->options;
    options->measure.has_threshold = !isnan(options->measure.threshold);
    options->measure.has_seed = options->measure.seed != NOT_GIVEN;
    if (options->measure.seed > COMPARE_SEED_MAX)
        return error_set(err, ERROR_INPUT, "--seed must be below 2^53, for JSON's sake");
    if (local->pairs == 0 || local->pairs > MOST_PAIRS)
        return error_set(err, ERROR_INPUT, "--pairs must be from 1 to %d", MOST_PAIRS);
    options->measure.pairs = local->pairs == NOT_GIVEN ? 0 : (int)local->pairs;
    if ((local->layouts && read_layouts(local->layouts, &options->measure.layouts, err)) ||
        read_method(local, err) || read_sandbox(local, err) ||
        read_patches(local, "--both", &local->both_files, &options->source.both, err) ||
        read_patches(local, "--patch", &local->patch_files, &options->source.patches, err) ||
        (options->source.config_name && read_config(local, err)))
        return -1;
    options->source.file_flags = buf_text(&local->file_flags);
    if (local->log_file) {
        runlog_open_file(&local->log, local->log_file);
        options->source.own_file = local->log_path = realpath(local->log_file, NULL);
    }
    return 0;
}

int local_run(struct local *local, const struct compare_options *options, struct run *run,
              struct error *err)
{
    struct progress progress = {0};
    struct compare_options watched = *options;
    watched.progress = progress_show;
    watched.progress_context = &progress;
    local->make_run(&watched, run, &local->log);
    progress_clear(&progress);
    return run->state == RUN_CANCELLED ? error_set(err, ERROR_INTERRUPTED, "interrupted") : 0;
}

int local_print_table(const struct run_output *output, struct variant_runs *table)
{
    bool interrupted = false, has_results = false;
    for (size_t i = 0; i < table->count; i++) {
        interrupted |= table->runs[i].state == RUN_CANCELLED;
        has_results |= table->runs[i].partial;
    }
    int code = !interrupted || has_results ? run_output_print_variants(output, table, NULL) : 0;
    if (interrupted) {
        struct error err;
        error_set(&err, ERROR_INTERRUPTED, "interrupted");
        code = output_error(&err);
    }
    variant_runs_release(table);
    return code;
}

int local_measure_alone(struct local *local, const struct usage *usage, int argc, char **argv,
                        struct run *run)
{
    struct error err;
    struct strlist words = {0};
    int code = args_parse(usage, argc, argv, &words);
    local->options.source.head = words.count ? words.items[0] : NULL;
    if (code == ARGS_GO_ON &&
        (local_prepare(local, &err) || local_run(local, &local->options, run, &err)))
        code = output_error(&err);
    if (code == ARGS_GO_ON && run->error) {
        error_set(&err, ERROR_SYSTEM, "%s", run->error);
        output_error(&err);
    }
    local->options.source.head = NULL;
    strlist_release(&words);
    return code;
}
