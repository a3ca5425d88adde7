#include "runner/measure/summary.h"

#include <math.h>
#include <stdlib.h>

#include "runner/measure/allocations.h"
#include "runner/measure/definitions.h"
#include "runner/measure/grouping.h"
#include "verdict/judge/gate.h"
#include "verdict/judge/groups.h"
#include "verdict/judge/machine_speed.h"
#include "verdict/judge/result.h"

/* With fewer pairs an estimate is a plain t interval. */
#define FEW_PAIRS 10

static void describe(struct result *result, const struct measurement *measurement)
{
    const struct thread_census *threads = measurement->threads;
    int busy = threads[SIDE_BASE].busy > threads[SIDE_HEAD].busy ? threads[SIDE_BASE].busy
                                                                 : threads[SIDE_HEAD].busy;
    result->seconds = (double)measurement->sampling.spent_ns / 1e9;
    if (measurement->note.size)
        result_add_note(result, "%s", measurement->note.data);
    if (busy > 1 && measurement->benchmark->cpus == 1 && !result->exact &&
        measurement->benchmark->metric == METRIC_TIME)
        result_add_note(result,
                        "it keeps %d threads busy on one CPU, where a lock between them costs "
                        "nothing; give it `cpus: %d` in tare.yml",
                        busy, busy);
    if (measurement->difference)
        result_add_note(result, "its definition differs between the sides: %s",
                        measurement->difference);
}

/* Of the unsliced processes, like every level that is shown. */
static struct process_cost typical_cost(const struct measurement *measurement)
{
    struct process_cost typical = {0};
    double *cpu_ms = mem_new(measurement->cost_count, sizeof *cpu_ms);
    double *peak_bytes = mem_new(measurement->cost_count, sizeof *peak_bytes);
    for (int side = 0; side < SIDE_COUNT; side++) {
        size_t count = 0;
        for (size_t i = 0; i < measurement->cost_count; i++) {
            cpu_ms[count] = measurement->costs[i].cpu_ms[side];
            peak_bytes[count] = measurement->costs[i].peak_bytes[side];
            count += !measurement->costs[i].sliced;
        }
        typical.cpu_ms[side] = median_of(cpu_ms, count);
        typical.peak_bytes[side] = median_of(peak_bytes, count);
    }
    free(cpu_ms);
    free(peak_bytes);
    return typical;
}

static void describe_compared(struct result *result, const struct result_state *state,
                              const struct layout_order *order)
{
    result->layouts = order->most_sets ? order->layouts_used : 1;
    if (result->exact)
        return;
    if (order->most_sets && !judge_as_built(result)) {
        struct rule rule = {.higher_is_better = result->better == BETTER_HIGHER};
        result->as_built.compare =
            decide_exact(state->first[SIDE_BASE], state->first[SIDE_HEAD], &rule).compare;
    }
    if (result->same_hot_code && result->verdict == VERDICT_INCONCLUSIVE)
        result_add_note(result,
                        "the hot functions are the same on both sides and have only moved, which "
                        "alone can cause a difference of this size");
    struct by_speed compare;
    if (machine_speed_matters(result, &compare))
        result_add_note(
            result,
            "it reads %.1f%% while the machine runs at full speed and %.1f%% in its slow "
            "spells, so another run may differ by more than the interval",
            compare.fast, compare.slow);
    if (result->pairs < FEW_PAIRS)
        result_add_note(result, "with so few pairs, the interval assumes that the ratios' noise is "
                                "roughly normal");
}

static void move_results(struct run *run, struct measurement *measurement)
{
    struct process_cost cost = typical_cost(measurement);
    struct result_table *table = &measurement->table;
    for (size_t i = 0; i < table->count; i++) {
        struct result *result = MEM_PUSH(run->results, run->result_count);
        *result = table->results[i];
        table->results[i] = (struct result){0};
        describe(result, measurement);
        memcpy(result->cpu_ms, cost.cpu_ms, sizeof cost.cpu_ms);
        memcpy(result->peak_bytes, cost.peak_bytes, sizeof cost.peak_bytes);
        if (result_is_compared(result))
            describe_compared(result, &table->states[i], &measurement->order);
    }
}

static void add_results(struct run *run, struct measurement *measurement)
{
    if (!measurement->sampling.done && !measurement->identical && !measurement->error)
        measurement->error = str_copy("it was not finished when the run was stopped");
    if (measurement->table.count && !measurement->error && !measurement->identical) {
        move_results(run, measurement);
        return;
    }
    struct result *result = MEM_PUSH(run->results, run->result_count);
    bool counts = measurement->benchmark->metric == METRIC_ALLOCATIONS;
    result_init_for(result, measurement->benchmark, counts ? allocation_names[HEAP_CALLS] : "",
                    &measurement->benchmark->judging);
    describe(result, measurement);
    result->error = str_copy(measurement->error);
    if (!measurement->error)
        result->verdict = measurement->identical ? VERDICT_IDENTICAL : VERDICT_REMOVED;
}

static void add_worse_results(struct run *run, struct measurement *own, struct measurement *by_base)
{
    struct run kept = {0}, other = {0};
    add_results(&kept, own);
    add_results(&other, by_base);
    definitions_keep_worse(&kept, &other);
    for (size_t i = 0; i < kept.result_count; i++)
        *MEM_PUSH(run->results, run->result_count) = kept.results[i];
    free(kept.results);
    run_release(&other);
}

/* A gate that compared nothing has no grounds to pass, as after renaming every benchmark. Only a
 * change that brings the first benchmarks, and removes none, is excused. */
static bool lost_every_result(const struct run *run)
{
    bool removed = false;
    for (size_t i = 0; i < run->result_count; i++) {
        if (run->results[i].verdict != VERDICT_REMOVED && run->results[i].verdict != VERDICT_NEW)
            return false;
        removed |= run->results[i].verdict == VERDICT_REMOVED;
    }
    return removed;
}

void summary_fill_run(struct run *run, struct measurements *all)
{
    size_t misconfigured = 0, failed = 0;
    if (!run->partial)
        definitions_note_unused_rules(&run->notes, all);
    grouping_close(all);
    for (size_t i = 0; i < all->count; i++) {
        struct measurement *measurement = &all->items[i];
        misconfigured += measurement->bad_config;
        if (i + 1 < all->count && measurement[1].by_base &&
            measurement[1].benchmark == measurement->benchmark)
            add_worse_results(run, measurement, &all->items[++i]);
        else
            add_results(run, measurement);
    }
    for (size_t i = 0; i < run->result_count; i++)
        failed += run->results[i].verdict == VERDICT_FAILED;
    size_t unmatched = grouping_add_results(run, all);
    failed += unmatched;
    misconfigured += unmatched;
    groups_summarise(run);
    run->state = RUN_DONE;
    run->verdict = run_worst_verdict(run);
    run->bad_input = failed && failed == misconfigured;
    run->confidence = DECIDE_CONFIDENCE;
    if (lost_every_result(run)) {
        struct error err;
        error_set(&err, ERROR_SYSTEM,
                  "nothing was compared: every result of %s is gone from %s. To rename a "
                  "benchmark, add the new name first, and remove the old one in a later change",
                  side_titles[SIDE_BASE], side_titles[SIDE_HEAD]);
        run_fail(run, &err);
    }
}
