#include "runner/profile/explain.h"

#include <math.h>
#include <stdlib.h>

#include "common/base/clock.h"
#include "common/base/text.h"
#include "runner/profile/call_sites.h"
#include "runner/profile/difference.h"
#include "runner/profile/record.h"
#include "verdict/stats/estimate.h"

enum { DEFAULT_TIME_MS = 120000, COUNTED_ROUNDS = 2, MOST_ROUNDS = 32 };
enum { CALLGRIND_SLOWDOWN = 50 };

struct profiling {
    struct profile_target target;
    const struct result *result;
    struct activity *activity;
    const char *wanted_profiler; /* or NULL */
    struct difference difference;
    bool inlines, recounted;
};

static const struct measurement *measurement_of(const struct measurements *all,
                                                const struct result *result)
{
    for (size_t i = 0; i < all->count; i++)
        if (strcmp(all->items[i].benchmark->name, result->benchmark) == 0)
            return &all->items[i];
    return NULL;
}

/* A profile of the processor's work says nothing of a size, or of a figure that never varies. */
static bool is_about_work(const struct result *result, const struct measurement *measurement)
{
    if (!measurement || result->error || !result->pairs || !(result->interval.compare > 0) ||
        unit_is_size(result->unit))
        return false;
    return measurement->benchmark->metric == METRIC_INSTRUCTIONS ||
           (!result->exact && result->noise > 0);
}

static bool is_profiled(const struct run *run, const struct result *result)
{
    for (size_t i = 0; i < run->profile_count; i++)
        if (strcmp(run->profiles[i].benchmark, result->benchmark) == 0 &&
            !text_equal(run->profiles[i].profiler, CALL_SITES_PROFILER))
            return true;
    return false;
}

/* Regressions come first, and of those the gated ones. */
static double urgency(const struct result *result)
{
    double size = fabs(log(result->interval.compare / 100));
    bool regression = result->verdict == VERDICT_REGRESSION;
    return size / (1 + size) + (regression ? 1 + result->gate : 0);
}

static const struct result *next_result(const struct run *run, const struct measurements *all,
                                        bool any)
{
    const struct result *next = NULL;
    for (size_t i = 0; i < run->result_count; i++) {
        const struct result *result = &run->results[i];
        if ((any || (result->verdict == VERDICT_REGRESSION && result->gate)) &&
            (!next || urgency(result) > urgency(next)) && !is_profiled(run, result) &&
            !call_sites_suit(result, all) && is_about_work(result, measurement_of(all, result)))
            next = result;
    }
    return next;
}

static int choose_profiler(struct profile_target *target, const char *wanted, struct error *err)
{
    const struct workspace *head = &target->measurement->workspaces[SIDE_HEAD];
    bool counts = target->measurement->benchmark->metric == METRIC_INSTRUCTIONS;
    const struct profiler *choices[] = {counts ? &callgrind_profiler : &perf_profiler,
                                        counts ? &perf_profiler : &callgrind_profiler};
    for (size_t i = 0; i < COUNT_OF(choices); i++) {
        if (wanted && strcmp(wanted, choices[i]->name) != 0)
            continue;
        if (record_try(head, choices[i], err) == 0) {
            target->profiler = choices[i];
            return 0;
        }
        if (err->kind == ERROR_INTERRUPTED)
            return -1;
        runlog_note(head->activity->log, "%s", err->message);
    }
    return wanted
               ? -1
               : error_set(err, ERROR_SYSTEM,
                           "neither perf nor Valgrind works here; install linux-perf or valgrind");
}

/* The growth of the processes' CPU time, and of the kernel's part of it, over the base's. */
static void cpu_growth(const struct measurement *measurement, double *whole, double *kernel)
{
    double *ratios = mem_new(measurement->cost_count, sizeof *ratios), base_ms = 0, kernel_ms = 0;
    for (size_t i = 0; i < measurement->cost_count; i++) {
        const struct process_cost *cost = &measurement->costs[i];
        ratios[i] = cost->cpu_ms[SIDE_HEAD] / fmax(cost->cpu_ms[SIDE_BASE], 1e-3);
        base_ms += cost->cpu_ms[SIDE_BASE];
        kernel_ms += cost->system_ms[SIDE_HEAD] - cost->system_ms[SIDE_BASE];
    }
    *whole = median_of(ratios, measurement->cost_count) - 1;
    *kernel = kernel_ms / fmax(base_ms, 1e-3);
    free(ratios);
}

static bool is_in_kernel(const struct measurement *measurement)
{
    double whole = 0, kernel = 0;
    cpu_growth(measurement, &whole, &kernel);
    return whole > 0 && kernel > whole / 2;
}

static struct measured_cost measured_cost_of(const struct profiling *profiling)
{
    const struct measurement *measurement = profiling->target.measurement;
    struct measured_cost measured = {100 / profiling->result->interval.compare, 1,
                                     !profiling->target.profiler->samples};
    double whole = 0, kernel = 0;
    cpu_growth(measurement, &whole, &kernel);
    if (!measured.counted && !measurement->benchmark->service && !is_in_kernel(measurement))
        measured.cpu = 1 + whole;
    return measured;
}

/* Keeps a round only if both sides were recorded, so that they cover the same layouts. */
static int take_round(struct profiling *profiling, int round, struct error *err)
{
    struct stacks stacks[SIDE_COUNT] = {0};
    int status = 0;
    for (int turn = 0; turn < SIDE_COUNT && !status; turn++) {
        enum side side = (turn + round) % SIDE_COUNT;
        status = record_side(&profiling->target, side, round, &stacks[side], err);
    }
    for (int side = 0; side < SIDE_COUNT; side++) {
        if (!status)
            difference_add(&profiling->difference, side, &stacks[side]);
        profiling->inlines |= stacks[side].inlines;
        cost_table_release(&stacks[side].table);
    }
    return status;
}

static bool stands_out(const struct profile *profile)
{
    const struct profile_row *first = &profile->functions[0];
    return first->clear &&
           (profile->function_count < 2 || profile_gain(first) > 2 * profile_gain(first + 1));
}

/* Records until the benchmark's budget is spent, or one function stands out after a whole set of
 * layouts. If a round fails, the earlier ones still count. */
static int gather(struct profiling *profiling, struct profile *profile, struct error *err)
{
    const struct profile_target *target = &profiling->target;
    bool samples = target->profiler->samples;
    int64_t start_ms = clock_now_ms(), left_ms = profiling->activity->deadline_ms - start_ms;
    int64_t budget_ms = target->measurement->sampling.budget_ns / 1000000;
    if (budget_ms > left_ms / PROFILE_MOST)
        budget_ms = left_ms / PROFILE_MOST;
    for (int rounds = 1; take_round(profiling, rounds - 1, err) == 0; rounds++) {
        difference_fill(&profiling->difference, measured_cost_of(profiling), profile);
        int64_t spent_ms = clock_now_ms() - start_ms, next_ms = spent_ms + spent_ms / rounds;
        if (next_ms > (rounds < COUNTED_ROUNDS ? left_ms : budget_ms) ||
            rounds == (samples ? MOST_ROUNDS : COUNTED_ROUNDS) ||
            (rounds % LAYOUTS_PER_SET == 0 && stands_out(profile)))
            break;
    }
    return profile->function_count ? 0 : -1;
}

static bool should_recount(const struct profiling *profiling, const struct profile *profile)
{
    const struct profile_target *target = &profiling->target;
    int64_t needed_ms =
        COUNTED_ROUNDS * CALLGRIND_SLOWDOWN * target->measurement->sampling.pair_ns / 1000000;
    return target->profiler->samples && !profiling->wanted_profiler && !stands_out(profile) &&
           needed_ms < (profiling->activity->deadline_ms - clock_now_ms()) / PROFILE_MOST;
}

/* A processor overlaps a few added instructions with their neighbours, so samples can smear their
 * cost over several functions. A count does not, and takes the samples' place if one function's
 * added instructions are enough to account for the loss. */
static void recount(struct profiling *profiling, struct profile *profile)
{
    struct error ignored;
    struct profile counts = {0};
    const struct profiler *sampler = profiling->target.profiler;
    double loss = 100 * (measured_cost_of(profiling).result - 1);
    difference_release(&profiling->difference);
    profiling->difference = (struct difference){0};
    profiling->target.profiler = &callgrind_profiler;
    profiling->recounted = gather(profiling, &counts, &ignored) == 0 && stands_out(&counts) &&
                           profile_gain(&counts.functions[0]) > fabs(loss) / 3;
    if (profiling->recounted) {
        profile_clear_rows(profile);
        counts.benchmark = profile->benchmark;
        counts.result = profile->result;
        *profile = counts;
    } else {
        profile_release(&counts);
        profiling->target.profiler = sampler;
    }
}

static char *make_note(const struct profiling *profiling, const struct profile *profile)
{
    struct buf note = {0};
    bool samples = profiling->target.profiler->samples;
    double loss = measured_cost_of(profiling).result - 1,
           found = profile->total[SIDE_HEAD] / 100 - 1;
    bool unexplained = profiling->result->verdict == VERDICT_REGRESSION &&
                       (found < loss / 3 || !profile->functions[0].clear);
    double whole = 0, kernel = 0;
    cpu_growth(profiling->target.measurement, &whole, &kernel);
    if (unexplained && is_in_kernel(profiling->target.measurement) && kernel > loss / 2)
        buf_printf(&note,
                   "Time in the kernel grew by %.1f%% of the base's CPU time, and the profile does "
                   "not see it. ",
                   100 * kernel);
    else if (unexplained && found < loss / 3)
        buf_printf(&note,
                   "The whole process grew much less than the result. Either the result times only "
                   "a part of it, or the loss lies in waiting%s. ",
                   samples ? "" : ", caches or branches, which Callgrind does not see");
    if (profiling->recounted)
        buf_puts(&note, "perf singled out no function, so instructions were counted. ");
    if (*profile->functions[0].name == '[')
        buf_puts(&note, "A name in brackets is a file whose symbols were stripped. ");
    if (!samples)
        buf_puts(&note, "Inlined functions count towards their callers.");
    else if (!profiling->inlines)
        buf_puts(&note, "Inlined functions count towards their callers, unless the build has -g.");
    if (note.size && note.data[note.size - 1] == ' ')
        buf_truncate(&note, note.size - 1);
    return note.size ? buf_take(&note) : NULL;
}

/* Returns false if there is no use in trying another. */
static bool explain(struct run *run, struct profiling *profiling, int64_t time_ms)
{
    struct profile_target *target = &profiling->target;
    struct activity *activity = profiling->activity;
    struct profile *profile = MEM_PUSH(run->profiles, run->profile_count);
    struct error err = {0};
    profile->benchmark = str_copy(profiling->result->benchmark);
    profile->result = str_copy(profiling->result->name);
    activity_begin(activity, "profiling %s", profile->benchmark);
    int status = choose_profiler(target, profiling->wanted_profiler, &err);
    if (!status) {
        status = gather(profiling, profile, &err);
        if (!status && should_recount(profiling, profile))
            recount(profiling, profile);
        profile->profiler = str_copy(target->profiler->name);
        profile->event = str_copy(target->profiler->event);
    }
    if (!status)
        profile->note = make_note(profiling, profile);
    else if (activity->expired)
        profile->error = str_format("profiling did not finish within %g s", (double)time_ms / 1e3);
    else
        profile->error = str_copy(err.message);
    for (int side = 0; side < SIDE_COUNT; side++)
        service_free(target->services[side]);
    difference_release(&profiling->difference);
    return target->profiler && activity_pulse(activity, &err) == 0;
}

void explain_run(struct run *run, const struct profile_options *options,
                 const struct measurements *all)
{
    call_sites_explain(run, all, PROFILE_MOST - options->on);
    if (!options->on)
        return;
    struct activity *activity = all->items->workspaces->activity;
    int64_t time_ms = options->time_ms ? options->time_ms : DEFAULT_TIME_MS;
    int64_t now_ms = clock_now_ms();
    if (activity->deadline_ms && activity->deadline_ms - now_ms < time_ms)
        time_ms = activity->deadline_ms - now_ms;
    activity->deadline_ms = now_ms + time_ms;
    bool any = options->any && !next_result(run, all, false);
    const struct result *result = NULL;
    while (run->profile_count < PROFILE_MOST && (result = next_result(run, all, any))) {
        struct profiling profiling = {.target = {.measurement = measurement_of(all, result)},
                                      .result = result,
                                      .activity = activity,
                                      .wanted_profiler = options->profiler};
        if (!explain(run, &profiling, time_ms))
            break;
    }
    if (options->any && !run->profile_count)
        strlist_add(&run->notes, "Nothing was profiled: that takes a time, a rate or a count of "
                                 "instructions that was measured on both sides.");
}
