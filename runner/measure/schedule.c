#include "runner/measure/schedule.h"

#include <stdlib.h>

#include "common/base/clock.h"
#include "runner/measure/batch.h"
#include "runner/measure/grouping.h"
#include "runner/measure/layout_budget.h"
#include "runner/measure/machine_load.h"
#include "runner/measure/slicing_plan.h"
#include "runner/measure/warm_up.h"

struct schedule {
    struct stopping stopping;
    struct layout_budget layouts;
    struct machine_load load;
    struct activity *activity;
    bool firm_budget;
};

static int warm_up(struct schedule *schedule, struct measurement *measurement,
                   const struct measure_options *options, struct error *err)
{
    struct sampling *sampling = &measurement->sampling;
    activity_advance(schedule->activity, 0, "warming up %s", measurement->benchmark->name);
    if (activity_pulse(schedule->activity, err) || warm_up_take(measurement, options, err))
        return -1;
    stopping_add(&schedule->stopping, sampling);
    /* A count of Tare's own may yet turn out to vary. */
    for (size_t i = 0; i < sampling->result_count; i++)
        schedule->stopping.noisy_results += measurement->table.states[i].counted &&
                                            sampling->results[i].exact &&
                                            result_is_compared(&sampling->results[i]);
    schedule->layouts.measure_ns += sampling->spent_ns;
    if (sampling->done)
        measurement_end_processes(measurement);
    else
        schedule->layouts.budgets_ns += sampling->budget_ns;
    return 0;
}

static int take_batch(struct schedule *schedule, struct measurement *measurement, struct error *err)
{
    struct sampling *sampling = &measurement->sampling;
    struct batch batch;
    bool check = slicing_wants_check(measurement),
         extra = measurement->sliced.in_doubt && !schedule->firm_budget;
    if (check) {
        batch = layout_order_check(&measurement->order);
    } else if (layout_budget_next_batch(&schedule->layouts, measurement, &batch, err)) {
        if (err->kind == ERROR_INTERRUPTED)
            return -1;
        measurement_fail(measurement, err);
        stopping_end(&schedule->stopping, sampling);
        return 0;
    }
    batch.place.sliced = measurement->sliced.slice_ns && !check;
    measurement->sliced.sliced_batches += batch.place.sliced;
    measurement->sliced.check_batches += check;
    size_t pairs = check ? 1 : stopping_batch_pairs(&schedule->stopping, sampling);
    machine_load_begin(&schedule->load, measurement);
    int64_t start_ns = clock_now_ns();
    if (batch_take(measurement, batch, pairs, err))
        return -1;
    int64_t took_ns = clock_now_ns() - start_ns;
    machine_load_end(&schedule->load, measurement);
    schedule->layouts.measure_ns += took_ns;
    if (measurement->error)
        sampling->result_count = 0;
    if (!slicing_review(measurement))
        stopping_restart(sampling, took_ns);
    else if (check)
        stopping_record_check(&schedule->stopping, sampling, took_ns, extra);
    else
        stopping_record(&schedule->stopping, sampling, pairs, took_ns);
    return 0;
}

static int warm_up_all(struct schedule *schedule, struct measurements *all,
                       const struct measure_options *options, struct error *err)
{
    for (struct measurement *next = all->items; next < all->items + all->count; next++)
        if (!next->sampling.done && warm_up(schedule, next, options, err))
            return -1;
    for (struct measurement *next = all->items; next < all->items + all->count; next++) {
        if (!next->identical || !grouping_needs_names(all, next))
            continue;
        if (warm_up_take(next, options, err))
            return -1;
        buf_release(&next->note); /* it is still reported as skipped */
        measurement_end_processes(next);
    }
    grouping_join(all, &schedule->stopping);
    return 0;
}

static int plan_all(struct schedule *schedule, struct measurements *all,
                    const struct measure_options *options, struct error *err)
{
    for (int side = 0; side < SIDE_COUNT; side++)
        if (all->items->workspaces[side].build.pool)
            pool_stop_watching(all->items->workspaces[side].build.pool);
    for (struct measurement *next = all->items; next < all->items + all->count; next++) {
        if (!next->sampling.done) {
            layout_budget_plan(&schedule->layouts, next);
            slicing_plan(next,
                         options->slices_ms ? options->slices_ms : next->benchmark->slices_ms);
        }
        if (activity_pulse(schedule->activity, err))
            return -1;
    }
    return 0;
}

/* The measurements of one benchmark, in all the variants. */
static void join_rivals(const struct schedule_part *parts, size_t count)
{
    struct strmap by_name = {0};
    struct sampling **firsts = NULL;
    size_t names = 0;
    for (size_t part = 0; part < count; part++) {
        struct measurements *all = parts[part].measurements;
        for (struct measurement *next = all->items; next < all->items + all->count; next++) {
            size_t index = names;
            if (next->by_base)
                continue;
            /* A benchmark's allocations are counted apart from it. */
            char *key = str_format("%d%s", next->benchmark->metric == METRIC_ALLOCATIONS,
                                   next->benchmark->name);
            if (firsts && strmap_get(&by_name, key, &index)) {
                sampling_add_rival(firsts[index], &next->sampling);
            } else {
                strmap_put(&by_name, key, index);
                firsts = mem_grow(firsts, names, sizeof(struct sampling *));
                firsts[names++] = &next->sampling;
            }
            free(key);
        }
    }
    free(firsts);
    strmap_release(&by_name);
}

static int measure(struct schedule *schedule, const struct schedule_part *parts, size_t count,
                   const struct measure_options *options, struct error *err)
{
    struct stopping *stopping = &schedule->stopping;
    for (size_t i = 0; i < count; i++) {
        struct measurements *all = parts[i].measurements;
        for (struct measurement *next = all->items; next < all->items + all->count; next++)
            next->sampling.done = next->identical || !next->definitions[SIDE_HEAD];
    }
    for (size_t i = 0; i < count; i++)
        if (warm_up_all(schedule, parts[i].measurements, options, err))
            return -1;
    if (options->after_warm_up)
        options->after_warm_up(options->context);
    for (size_t i = 0; i < count; i++)
        if (plan_all(schedule, parts[i].measurements, options, err))
            return -1;
    join_rivals(parts, count);
    for (struct measurement *next; (next = (struct measurement *)stopping_next(stopping));) {
        size_t done = 0;
        double progress = stopping_progress(stopping, &done);
        activity_advance(schedule->activity, progress, "measuring (%zu of %zu done) %s", done,
                         stopping->count, next->benchmark->name);
        if (take_batch(schedule, next, err) || activity_pulse(schedule->activity, err))
            return -1;
        if (next->sampling.done)
            measurement_end_processes(next);
    }
    return 0;
}

int schedule_measure(const struct schedule_part *parts, size_t count,
                     const struct measure_options *options, struct error *err)
{
    struct schedule schedule = {.stopping = {(size_t)options->pairs, options->whole_budget},
                                .layouts = {.wanted = options->layouts},
                                .activity = parts->measurements->items->workspaces->activity,
                                .firm_budget = options->firm_budget};
    int status = measure(&schedule, parts, count, options, err);
    for (size_t i = 0; i < count; i++) {
        struct run *run = parts[i].run;
        machine_load_report(&schedule.load, &run->notes);
        run->layout_s = (double)schedule.layouts.link_ns / 1e9;
        run->measure_s = (double)schedule.layouts.measure_ns / 1e9;
        parts[i].measurements->noisy_results = schedule.stopping.noisy_results;
        run->shared_results = run->variant ? (int)schedule.stopping.noisy_results : 0;
    }
    free(schedule.stopping.items);
    return status;
}
