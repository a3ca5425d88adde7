#include "runner/measure/slicing_plan.h"

#include <math.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/base/text.h"

/* Shorter processes, run one after the other, already see the same machine. */
#define LEAST_PROCESS_MS 25
/* A real clock is off by up to one turn, which in a shorter process is more than slicing gains. */
#define LEAST_REAL_CLOCK_MS 100
/* `auto` gives a process about this many turns, of a length within the bounds. */
#define TURNS_WANTED 100
#define LEAST_SLICE_MS 1
#define MOST_SLICE_MS 5
/* Where the sides differ in what a switch costs them, turns are longer, up to this. */
#define LONG_SLICE_MS 15
#define LEAST_TURNS 12
#define UNEQUAL_MEMORY 1.1
#define MOST_BATCHES_IN_DOUBT 8
/* How much longer than a whole unsliced process one wait may take. */
#define PATIENCE_MS 500

static const char *const doubt_reasons[] = {
    [DOUBT_LEVEL] = "its figures change too much when sliced, as with a clock that is not caught",
    [DOUBT_WAITING] = "the time that it spends waiting changes when it is sliced",
    [DOUBT_RATIO] = "unsliced pairs gave another ratio, as when the sides compete for a cache",
    [DOUBT_NOISE] = "it is not steady when sliced, as when Go's garbage collector is busy",
    [DOUBT_SIZE] = "the difference is large enough to be measured without it"};

static void note_aside(struct measurement *measurement, const char *reason)
{
    measurement_note(measurement, "slicing was set aside: %.*s", (int)strcspn(reason, "\n"),
                     reason);
    runlog_note(measurement->workspaces->activity->log, "%s is not sliced: %s",
                measurement->benchmark->name, reason);
}

/* A file that one side writes and the other uses could silently carry figures across. The head's
 * warm-up comes second, so what is written only once, as a cache is, does not show in it. */
static char *find_shared(const struct trace *head, const struct trace *base)
{
    for (const struct trace_file *file = head->files; file < head->files + head->file_count; file++)
        if (file->uses & TRACE_WRITTEN && !S_ISDIR(file->mode) && trace_find(base, file->path))
            return str_format("both sides use %s, and write to it", file->path);
    for (size_t i = 0; i < head->bound.count; i++)
        if (!text_equal(head->bound.items[i], ":0") &&
            strlist_has(&base->bound, head->bound.items[i]))
            return str_format("both sides listen on %s", head->bound.items[i]);
    return NULL;
}

/* Why the two sides cannot take turns; the caller frees it. NULL if nothing is known. */
static char *find_obstacle(const struct measurement *measurement)
{
    const struct process_cost *warm_up = &measurement->costs[0];
    double memory_bytes = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
    const char *output = measurement->benchmark->output;
    if (result_table_has_tail(&measurement->table))
        return str_copy("each switch would slow a repetition, and so change its percentiles");
    if (warm_up->peak_bytes[SIDE_BASE] + warm_up->peak_bytes[SIDE_HEAD] > memory_bytes / 2)
        return str_copy("the two sides together would take over half of the memory");
    /* Each sandbox has files and ports of its own. */
    if (measurement->workspaces->sandboxed)
        return NULL;
    if (output && *output == '/')
        return str_format("both sides write %s", output);
    const struct workspace *workspaces = measurement->workspaces;
    char *shared = find_shared(&measurement->traces[SIDE_HEAD], &measurement->traces[SIDE_BASE]);
    /* Two different commands in one folder: the first may write what the second only reads. */
    if (!shared &&
        text_equal(workspaces[SIDE_BASE].build.work_dir, workspaces[SIDE_HEAD].build.work_dir))
        shared = find_shared(&measurement->traces[SIDE_BASE], &measurement->traces[SIDE_HEAD]);
    return shared;
}

/* By CPU time, since waiting has little noise. A service's is not known, so there the wall time
 * stands in. */
static bool is_long(const struct measurement *measurement)
{
    const struct process_cost *warm_up = &measurement->costs[0];
    double least_ms = measurement->real_clock ? LEAST_REAL_CLOCK_MS : LEAST_PROCESS_MS;
    for (int side = 0; side < SIDE_COUNT; side++) {
        double untraced_ms =
            warm_up->wall_ms[side] - (double)measurement->traces[side].cost_ns / 1e6;
        if ((measurement->services[side] ? fmax(untraced_ms, warm_up->wall_ms[side] / 2)
                                         : warm_up->cpu_ms[side]) < least_ms)
            return false;
    }
    return true;
}

/* As a share of the time. */
static double least_threshold(const struct result_table *table)
{
    double threshold = INFINITY;
    for (size_t i = 0; i < table->count; i++)
        if (result_is_compared(&table->results[i]) && !table->results[i].exact)
            threshold = fmin(threshold, table->results[i].threshold);
    return fmax(threshold, 1) / 100;
}

/* After each switch a side fills the caches again, and wakes all its threads. */
static double auto_slice_ms(const struct measurement *measurement, double process_ms)
{
    const double *peak_bytes = measurement->costs[0].peak_bytes;
    double slice_ms = fmin(fmax(process_ms / TURNS_WANTED, LEAST_SLICE_MS), MOST_SLICE_MS);
    /* A real clock is off by up to one turn, in a timed part that may be short. */
    if (measurement->real_clock)
        slice_ms = LEAST_SLICE_MS;
    double more_threads =
        fabs(measurement->threads[SIDE_HEAD].mean - measurement->threads[SIDE_BASE].mean);
    double wanted_ms =
        more_threads * SLICED_THREAD_NS / 1e6 / (least_threshold(&measurement->table) / 4);
    if (fabs(log(peak_bytes[SIDE_HEAD] / peak_bytes[SIDE_BASE])) > log(UNEQUAL_MEMORY))
        wanted_ms = LONG_SLICE_MS;
    return fmax(slice_ms, fmin(wanted_ms, fmin(LONG_SLICE_MS, process_ms / LEAST_TURNS)));
}

void slicing_plan(struct measurement *measurement, int64_t slices_ms)
{
    const struct benchmark *benchmark = measurement->benchmark;
    const double *wall_ms = measurement->costs[0].wall_ms;
    double shorter_ms = fmin(wall_ms[SIDE_BASE], wall_ms[SIDE_HEAD]);
    double longer_ms = fmax(wall_ms[SIDE_BASE], wall_ms[SIDE_HEAD]);
    bool timed = benchmark->metric == METRIC_TIME || benchmark->metric == METRIC_CPU;
    bool automatic = slices_ms == CONFIG_SLICES_AUTO;
    if (slices_ms == CONFIG_SLICES_OFF || !timed || sampling_is_exact(&measurement->sampling) ||
        (automatic && !is_long(measurement)))
        return;
    char *obstacle = find_obstacle(measurement);
    if (obstacle) {
        note_aside(measurement, obstacle);
        free(obstacle);
        return;
    }
    double slice_ns =
        1e6 * (automatic ? auto_slice_ms(measurement, shorter_ms) : (double)slices_ms);
    measurement->sliced = (struct sliced_sampling){
        .slice_ns = (int64_t)slice_ns,
        .patience_ns = (int64_t)(1e6 * (longer_ms + PATIENCE_MS)),
        .most_bias_ns = (int64_t)(slice_ns * least_threshold(&measurement->table) / 2),
        .virtual_clock = benchmark_times_itself(benchmark) && !measurement->real_clock,
        .real_clock = measurement->real_clock};
    for (size_t i = 0; i < measurement->table.count; i++) {
        struct result *result = &measurement->table.results[i];
        result->sliced =
            result_is_compared(result) && !result->exact && !measurement->table.states[i].is_tail;
    }
    measurement->sampling.on_hold = true; /* until the first check */
}

bool slicing_wants_check(const struct measurement *measurement)
{
    const struct sliced_sampling *sliced = &measurement->sliced;
    return sliced->slice_ns && (sliced->in_doubt || slicing_check_is_due(sliced->sliced_batches,
                                                                         sliced->check_batches));
}

/* The pairs so far are dropped, the checks too: they may have disagreed by chance, and keeping them
 * would then bias the estimate. */
static bool set_aside(struct measurement *measurement, const char *reason)
{
    note_aside(measurement, reason);
    sliced_release(&measurement->sliced, measurement->workspaces);
    for (size_t i = 0; i < measurement->table.count; i++) {
        struct result *result = &measurement->table.results[i];
        result->sliced = false;
        result->sample_count = 0;
    }
    layout_order_restart(&measurement->order);
    return false;
}

static bool has_gated_noise(const struct result_table *table)
{
    for (size_t i = 0; i < table->count; i++)
        if (table->results[i].sliced && table->results[i].gate)
            return true;
    return false;
}

bool slicing_review(struct measurement *measurement)
{
    struct sliced_sampling *sliced = &measurement->sliced;
    const struct result_table *table = &measurement->table;
    if (!sliced->slice_ns || measurement->error)
        return true;
    if (sliced->trouble)
        return set_aside(measurement, sliced->trouble);
    bool any_gated = has_gated_noise(table);
    sliced->in_doubt = false;
    sliced->clock_is_proven = true;
    for (struct result *result = table->results; result < table->results + table->count; result++) {
        if (!result->sliced || !result_is_compared(result))
            continue;
        struct slicing_review review = slicing_review_result(
            result, measurement->costs, measurement->cost_count, sliced->real_clock);
        bool matters = result->gate || !any_gated;
        sliced->clock_is_proven &= review.clock_is_proven || !matters;
        if (review.confirmed && matters)
            return set_aside(measurement, doubt_reasons[review.doubt]);
        /* A by-product is judged from the checks alone, rather than cost the others their slices.
         */
        result->sliced = !review.confirmed;
        sliced->in_doubt |= review.doubt && matters;
    }
    if (!measurement->services[SIDE_BASE] && !measurement->services[SIDE_HEAD]) {
        struct slicing_review review = slicing_review_waiting(
            measurement->costs, measurement->cost_count, least_threshold(table) / 2);
        if (review.confirmed)
            return set_aside(measurement, doubt_reasons[review.doubt]);
        sliced->in_doubt |= review.doubt;
    }
    sliced->batches_in_doubt = sliced->in_doubt ? sliced->batches_in_doubt + 1 : 0;
    if (sliced->batches_in_doubt > MOST_BATCHES_IN_DOUBT)
        return set_aside(measurement, "unsliced pairs could not confirm it");
    measurement->sampling.on_hold = sliced->in_doubt || !sliced->check_batches;
    return true;
}
