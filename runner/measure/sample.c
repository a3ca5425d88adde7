#include "runner/measure/sample.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/cpus.h"
#include "runner/exec/file_calls.h"
#include "runner/measure/allocations.h"
#include "runner/measure/percentiles.h"

enum { PAD_BYTES = 4096, LOGGED_BYTES = 16384 };

void sample_init(struct sample *sample, struct measurement *measurement, enum side side)
{
    const struct benchmark *benchmark = measurement->definitions[side];
    const struct workspace *workspace = &measurement->workspaces[side];
    struct service *service = measurement->services[side];
    *sample =
        (struct sample){benchmark, workspace, &measurement->sliced.clocks[side],      measurement,
                        side,      service,   .output = {.limit = FORMAT_LIMIT_BYTES}};
    cpus_measuring(&workspace->cpus, benchmark->cpus, &sample->cpus);
    strlist_add_all(&sample->env, &workspace->env);
    if (service)
        strlist_add_all(&sample->env, service_env(service));
    if (strcmp(benchmark->format, "go") == 0)
        pool_add_go_test_env(workspace->build.pool, &sample->env);
    /* The environment lies above the stack, so this moves the stack even where addresses are not
     * randomised. A count is better off with nothing that varies. */
    int pad_bytes = (int)random_below(&measurement->random, PAD_BYTES);
    if (!benchmark_counts(benchmark))
        strlist_adopt(&sample->env, str_format("TARE_PAD=%0*d", pad_bytes, 0));
    sample->job =
        (struct job){.command = benchmark->run,
                     .dir = workspace->build.work_dir,
                     .env = (const char *const *)sample->env.items,
                     .cpus = &sample->cpus,
                     .timeout_ms = benchmark->timeout_ms,
                     .output = &sample->output,
                     .only_output_end = !benchmark_times_itself(benchmark) || benchmark->output,
                     .daemon_fd = service ? service_output_fd(service) : 0};
    /* A pair's cost is recorded once both its samples are taken. */
    if (benchmark->share_addresses)
        sample->job.address_seed = random_derive(measurement->order.seed, measurement->cost_count);
    /* An earlier process's file must not pass for this one's. */
    if (benchmark->output) {
        sample->output_path = benchmark->output[0] == '/'
                                  ? str_copy(benchmark->output)
                                  : str_format("%s/%s", sample->job.dir, benchmark->output);
        helper_succeeds(workspace->build.helper, call_remove_file, WORDS(sample->output_path));
    }
}

void sample_release(struct sample *sample)
{
    strlist_release(&sample->env);
    buf_release(&sample->output);
    free(sample->output_path);
    readings_release(&sample->readings);
    *sample = (struct sample){0};
}

int sample_prepare(const struct sample *sample, struct error *err)
{
    const struct workspace *workspace = sample->workspace;
    struct buf output = {0};
    struct job_outcome outcome;
    struct job job = {.command = sample->benchmark->prepare,
                      .dir = sample->job.dir,
                      .env = (const char *const *)workspace->env.items,
                      .cpus = &workspace->cpus,
                      .timeout_ms = sample->benchmark->timeout_ms,
                      .output = &output,
                      .only_output_end = true};
    int status =
        job.command ? spawner_run(workspace->spawner, &job, workspace->activity, &outcome, err) : 0;
    buf_release(&output);
    return status ? error_set(err, err->kind, "its --prepare command %s", err->message) : 0;
}

int sample_run(struct sample *sample, struct error *err)
{
    if (sample_prepare(sample, err))
        return -1;
    const struct workspace *workspace = sample->workspace;
    const struct buf *output = &sample->output;
    int status =
        spawner_run(workspace->spawner, &sample->job, workspace->activity, &sample->outcome, err);
    if (sample->job.log)
        runlog_append(sample->job.log, output->data,
                      output->size < LOGGED_BYTES ? output->size : LOGGED_BYTES);
    return status ? error_set(err, err->kind, "it %s", err->message) : 0;
}

void sample_add_reading(struct sample *sample, const char *name, const char *unit, double value)
{
    readings_add(&sample->readings, (struct reading){.name = str_copy(name),
                                                     .unit = str_copy(unit),
                                                     .better = BETTER_LOWER,
                                                     .value = value,
                                                     .beside = *name != '\0'});
}

static int check_unused(const struct sample *sample, const char *name, struct error *err)
{
    for (size_t i = 0; i < sample->readings.count; i++)
        if (strcmp(sample->readings.items[i].name, name) == 0)
            return error_set(
                err, ERROR_INPUT,
                "it prints a figure named \"%s\", which `also` would add too; rename that figure",
                name);
    return 0;
}

static int add_also(struct sample *sample, const char *name, const char *unit, double value,
                    struct error *err)
{
    if (check_unused(sample, name, err))
        return -1;
    sample_add_reading(sample, name, unit, value);
    return 0;
}

static int read_printed(struct sample *sample, struct error *err)
{
    const struct benchmark *benchmark = sample->benchmark;
    struct helper *helper = sample->workspace->build.helper;
    struct buf *output = &sample->output;
    const char *path = sample->output_path;
    if (path) {
        buf_truncate(output, 0);
        if (helper_run(helper, call_read_file, WORDS(path), output, err)) {
            if (err->kind == ERROR_INPUT && !helper_succeeds(helper, call_file_exists, WORDS(path)))
                error_set(err, ERROR_SYSTEM, "it did not write %s", benchmark->output);
            return -1;
        }
    }
    if (format_read(benchmark->format, benchmark->pattern, path ? benchmark->output : "output",
                    buf_text(output), output->size, &sample->readings, err) == 0) {
        percentiles_add(&sample->readings, sample->measurement->definitions, sample->side);
        return 0;
    }
    err->kind = ERROR_SYSTEM;
    job_add_last_words(err, "\nits", output->data, output->size);
    return -1;
}

int sample_read(struct sample *sample, struct error *err)
{
    const struct benchmark *benchmark = sample->benchmark;
    double cpu_ms = (double)sample->outcome.cpu_ns / 1e6;
    double peak_bytes = (double)sample->outcome.peak_bytes;
    int status = 0;
    if (benchmark->metric == METRIC_CPU)
        sample_add_reading(sample, "", "ms", cpu_ms);
    else if (benchmark->metric == METRIC_MEMORY)
        sample_add_reading(sample, "", "B", peak_bytes);
    else if (benchmark_times_itself(benchmark))
        status = read_printed(sample, err);
    else if (benchmark->metric == METRIC_TIME)
        sample_add_reading(sample, "", "ms", (double)sample->outcome.wall_ns / 1e6);
    for (int i = 0; i < HEAP_FIGURES && !status && allocations_are_beside(sample->measurement); i++)
        status = check_unused(sample, allocation_names[i], err);
    if (!status && benchmark->also_cpu)
        status = add_also(sample, "cpu", "ms", cpu_ms, err);
    if (!status && benchmark->also_memory)
        status = add_also(sample, "memory", "B", peak_bytes, err);
    return status;
}
