#include "runner/measure/warm_up.h"

#include "common/base/clock.h"
#include "common/base/cpus.h"
#include "runner/measure/own_code.h"
#include "runner/measure/pairs.h"
#include "runner/measure/preloads.h"
#include "runner/measure/repeatability.h"

/* A line such as "3 warnings" looks like a figure in an unknown unit. Beside real figures it is
 * left out, with a note; alone, it needs `better`. */
static int discover_results(struct measurement *measurement, enum side side,
                            const struct sample *sample, struct error *err)
{
    const struct benchmark *benchmark = measurement->benchmark;
    const struct reading *unknown = NULL;
    size_t known = 0;
    for (size_t i = 0; i < sample->readings.count; i++) {
        const struct reading *reading = &sample->readings.items[i];
        if (!reading->error && reading->better == BETTER_UNKNOWN &&
            benchmark_judging(benchmark, reading->name).better == BETTER_UNKNOWN) {
            unknown = unknown ? unknown : reading;
            continue;
        }
        if (filters_want_result(measurement->filters, benchmark, reading->name))
            result_table_discover(&measurement->table, benchmark, side, reading,
                                  sample->counted && !*reading->name);
        known++;
    }
    if (unknown && !known) {
        measurement->bad_config = true;
        return error_set(
            err, ERROR_INPUT,
            "is more or less of \"%s\" better? Say `better: higher` or `better: lower` "
            "in tare.yml",
            unknown->unit);
    }
    if (unknown && side == SIDE_HEAD)
        measurement_note(measurement,
                         "figures in \"%s\" were left out, since no `better` is set for them",
                         unknown->unit);
    return 0;
}

/* Replaces a traced `sample`, if there is one. */
static int warm_untraced(struct measurement *measurement, enum side side, struct sample *sample,
                         struct error *err)
{
    struct service *service = measurement->services[side];
    int64_t traced_ns = sample->outcome.wall_ns;
    sample_release(sample);
    if ((service &&
         (service_stop(service, err) || service_start(service, (struct service_watch){0}, err))) ||
        pairs_take_sample(measurement, NULL, side, NULL, sample, err))
        return -1;
    measurement->sampling.spent_ns += sample->outcome.wall_ns - traced_ns;
    measurement->traces[side].cost_ns = 0;
    return 0;
}

static int warm_traced(struct measurement *measurement, enum side side, struct sample *sample,
                       struct error *err)
{
    struct service *service = measurement->services[side];
    struct trace *trace = &measurement->traces[side];
    struct error ignored;
    bool failed =
        (service && service_start(service, (struct service_watch){.trace = trace}, err)) ||
        pairs_take_sample(measurement, NULL, side, trace, sample, err);
    if (failed && service)
        service_stop(service, &ignored);
    /* Tracing must not be what pushes a process over its timeout. */
    bool slowed = trace->cost_ns / 100000 > measurement->definitions[side]->timeout_ms;
    if (!trace->disturbed && !(failed && slowed))
        return failed ? -1 : 0;
    trace->incomplete = true;
    return warm_untraced(measurement, side, sample, err);
}

/* A result that only this side has is reported with the warm-up's value, so tracing must not have
 * slowed that by more than 1%. An exact value is the same, but the process's length is shown too.
 */
static bool needs_untraced_value(const struct measurement *measurement, enum side side,
                                 const struct sample *sample)
{
    int64_t cost_ns = measurement->traces[side].cost_ns;
    bool long_delay = cost_ns > 100000000;
    if (cost_ns < sample->outcome.wall_ns / 100)
        return false;
    for (size_t i = 0; i < measurement->table.count; i++) {
        const struct result *result = &measurement->table.results[i];
        if ((!result->exact || long_delay) &&
            result->verdict == (side == SIDE_HEAD ? VERDICT_NEW : VERDICT_REMOVED))
            return true;
    }
    return false;
}

static int warm_side(struct measurement *measurement, enum side side, struct sample *sample,
                     struct error *err)
{
    const struct benchmark *benchmark = measurement->definitions[side];
    const struct workspace *workspace = &measurement->workspaces[side];
    struct service **service = &measurement->services[side];
    runlog_note(workspace->activity->log, "%s on %s: %s", benchmark->name, side_titles[side],
                benchmark->run);
    if (benchmark->service && !(*service = service_new(workspace, benchmark, err)))
        return -1;
    pool_take_opened(workspace->build.pool, NULL);
    int64_t start_ns = clock_now_ns();
    if (warm_traced(measurement, side, sample, err))
        return -1;
    measurement->sampling.spent_ns += clock_now_ns() - start_ns;
    pool_take_opened(workspace->build.pool, &measurement->binaries[side]);
    measurement->threads[side] = sample->outcome.threads;
    measurement->real_clock |= format_clock(sample->readings.format) == HARNESS_CLOCK_REAL;
    return discover_results(measurement, side, sample, err);
}

static void check_own_code(struct measurement *measurement)
{
    struct error err;
    if (!measurement->workspaces[SIDE_HEAD].build.tree)
        return;
    for (int side = 0; side < SIDE_COUNT && !measurement->error; side++)
        if (measurement->definitions[side] &&
            (own_code_check(measurement, side, &err) ||
             preloads_check_programs(&measurement->workspaces[side], &measurement->traces[side],
                                     &err)))
            pairs_fail_on_side(measurement, side, &err);
    if (!measurement->error && own_code_check_pair(measurement, &err))
        pairs_fail_on_side(measurement, SIDE_HEAD, &err);
}

int warm_up_take(struct measurement *measurement, const struct measure_options *options,
                 struct error *err)
{
    struct sample samples[SIDE_COUNT] = {0};
    struct sampling *sampling = &measurement->sampling;
    struct result_table *table = &measurement->table;
    int status = 0;
    cpus_keep_off(&measurement->workspaces->cpus, measurement->benchmark->cpus);
    /* Both are tried even if the first breaks, so that the message can say which are broken. */
    for (int side = 0; side < SIDE_COUNT && !status && !measurement->bad_config; side++)
        if (measurement->definitions[side] && warm_side(measurement, side, &samples[side], err))
            status = pairs_fail_on_side(measurement, side, err);
    status = pairs_stop_services(measurement, false, status, err);
    if (!status)
        check_own_code(measurement);
    for (int side = 0; side < SIDE_COUNT && !status && !measurement->error; side++)
        if (samples[side].benchmark && needs_untraced_value(measurement, side, &samples[side]) &&
            warm_untraced(measurement, side, &samples[side], err))
            status = pairs_fail_on_side(measurement, side, err);
    status = pairs_stop_services(measurement, false, status, err);
    pairs_record(measurement, samples, false);
    for (int side = 0; side < SIDE_COUNT; side++)
        sample_release(&samples[side]);
    result_table_keep_first(table);
    for (size_t i = 0; i < table->count && options->has_threshold; i++)
        table->results[i].threshold = options->threshold;
    enum side broken = SIDE_BASE;
    if (!status && !measurement->error && measurement->benchmark->metric == METRIC_ALLOCATIONS &&
        repeatability_check(measurement, options->has_threshold, &broken, err))
        status = pairs_fail_on_side(measurement, broken, err);
    sampling->results = table->results;
    sampling->result_count = measurement->error ? 0 : table->count;
    int64_t untraced_ns = sampling->spent_ns - measurement->traces[SIDE_BASE].cost_ns -
                          measurement->traces[SIDE_HEAD].cost_ns;
    sampling->pair_ns = untraced_ns > sampling->spent_ns / 8 ? untraced_ns : sampling->spent_ns / 8;
    struct pair place = {.cell = UINT32_MAX, .set = UINT32_MAX};
    pairs_close(measurement, sampling_is_exact(sampling) && !options->pairs ? &place : NULL);
    return status;
}
