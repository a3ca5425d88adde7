#include "runner/measure/sliced.h"

#include <math.h>
#include <stdlib.h>

#include "runner/measure/fast_clock.h"
#include "runner/measure/sampler.h"

/* Under a real clock, a side's figure holds its own long wait at once, but the other's matching
 * turn only afterwards, perhaps outside the timed part. */
#define LONGEST_WAIT_SHARE 0.02
#define PAIRS_PER_ACCIDENT 10
/* Unequal turns make switches a smaller share of one side's time. */
#define MOST_WEIGHT 1.2

int sliced_prepare(struct sliced_sampling *sliced, const struct workspace *workspaces,
                   struct error *err)
{
    for (int side = 0; side < SIDE_COUNT; side++) {
        if (!sliced->spawners[side] &&
            !(sliced->spawners[side] = spawner_new(workspaces[side].build.executor, err)))
            return -1;
        if (sliced->virtual_clock &&
            preloaded_clock_reset(&sliced->clocks[side], &workspaces[side], err))
            return -1;
    }
    return 0;
}

void sliced_release(struct sliced_sampling *sliced, const struct workspace *workspaces)
{
    for (int side = 0; side < SIDE_COUNT; side++) {
        spawner_free(sliced->spawners[side]);
        preloaded_clock_release(&sliced->clocks[side], &workspaces[side]);
    }
    free(sliced->trouble);
    *sliced = (struct sliced_sampling){0};
}

static int check_clock(const struct sliced_sampling *sliced, const struct job_outcome *outcome,
                       struct error *err)
{
    if (sliced->virtual_clock && !outcome->slicing.clock_was_read)
        return error_set(err, ERROR_SYSTEM,
                         "its clock cannot be caught, as in a static or a Go program");
    return 0;
}

static bool waited_long(const struct job_outcome *outcome)
{
    return (double)outcome->slicing.longest_wait_ns > LONGEST_WAIT_SHARE * (double)outcome->wall_ns;
}

/* Any process may be held up now and then, as by the disk, which makes its pair an outlier. */
static int check_waits(struct sliced_sampling *sliced, const struct job_outcome *outcomes,
                       struct error *err)
{
    sliced->waiting_pairs += waited_long(&outcomes[SIDE_BASE]) || waited_long(&outcomes[SIDE_HEAD]);
    if (sliced->real_clock && sliced->waiting_pairs > 1 + sliced->pairs / PAIRS_PER_ACCIDENT)
        return error_set(err, ERROR_SYSTEM, "it waits, and Go's clock cannot be caught");
    return 0;
}

/* A runtime may start a thread more or less by chance, so one pair's worth is allowed on top. */
static int check_threads(struct sliced_sampling *sliced, const struct job_outcome *outcomes,
                         struct error *err)
{
    const struct slicing_outcome *base = &outcomes[SIDE_BASE].slicing;
    const struct slicing_outcome *head = &outcomes[SIDE_HEAD].slicing;
    if (base->turns && head->turns)
        sliced->more_threads += (double)head->thread_turns / (double)head->turns -
                                (double)base->thread_turns / (double)base->turns;
    sliced->pairs++;
    if (fabs(sliced->more_threads) * SLICED_THREAD_NS >
        (double)sliced->most_bias_ns * (double)(sliced->pairs + 1))
        return error_set(err, ERROR_SYSTEM,
                         "one side has more threads, which cost time at each switch");
    return 0;
}

/* The longer process gets longer turns, so that the two end together: a last part that one runs
 * alone meets a machine that the other never saw. A clock that is not caught would then
 * read the same on both sides, so until it is proven the shares stay equal. */
static double head_weight(const struct measurement *measurement)
{
    size_t count = 0;
    double *ratios = mem_new(measurement->cost_count, sizeof *ratios);
    for (size_t i = 0; i < measurement->cost_count; i++) {
        const struct process_cost *cost = &measurement->costs[i];
        const double *ms = measurement->services[SIDE_BASE] ? cost->wall_ms : cost->cpu_ms;
        if (cost->sliced && ms[SIDE_BASE] > 0)
            ratios[count++] = ms[SIDE_HEAD] / ms[SIDE_BASE];
    }
    const struct sliced_sampling *sliced = &measurement->sliced;
    bool equal = sliced->real_clock || (sliced->virtual_clock && !sliced->clock_is_proven);
    double weight = count && !equal ? median_of(ratios, count) : 1;
    free(ratios);
    return fmin(fmax(weight, 1 / MOST_WEIGHT), MOST_WEIGHT);
}

static int take_sliced(struct measurement *measurement, bool head_first,
                       struct sample samples[SIDE_COUNT], struct error *err)
{
    struct sliced_sampling *sliced = &measurement->sliced;
    struct job jobs[SIDE_COUNT];
    struct job_outcome outcomes[SIDE_COUNT] = {0};
    for (int side = 0; side < SIDE_COUNT; side++) {
        const struct service *service = measurement->services[side];
        if (sample_prepare(&samples[side], err))
            return -1;
        strlist_add_all(&samples[side].env, &sliced->clocks[side].env);
        fast_clock_add_env(samples[side].benchmark, &samples[side].env);
        jobs[side] = samples[side].job;
        jobs[side].env = (const char *const *)samples[side].env.items;
        jobs[side].timeout_ms *= 3; /* it has half the time, less the switches */
        jobs[side].slicing =
            (struct slicing){.slice_ns = sliced->slice_ns,
                             .patience_ns = sliced->patience_ns,
                             .weight = side == SIDE_HEAD ? head_weight(measurement) : 1,
                             .seed = random_next(&measurement->random),
                             .service_spawner = service ? service_spawner(service) : 0,
                             .goes_first = head_first == (side == SIDE_HEAD)};
    }
    if (spawner_run_sliced(sliced->spawners, jobs, measurement->workspaces->activity, outcomes,
                           err) ||
        check_threads(sliced, outcomes, err) || check_waits(sliced, outcomes, err))
        return -1;
    for (int side = 0; side < SIDE_COUNT; side++) {
        samples[side].outcome = outcomes[side];
        samples[side].outcome.threads.waiting_share =
            (double)(outcomes[side].slicing.waits * sliced->slice_ns) /
            (double)outcomes[side].wall_ns;
        if (check_clock(sliced, &outcomes[side], err) || sample_read(&samples[side], err) ||
            fast_clock_correct(&samples[side], err))
            return -1;
    }
    return result_table_check_readings(&measurement->table, SIDE_BASE, &samples[SIDE_BASE].readings,
                                       err) ||
                   result_table_check_readings(&measurement->table, SIDE_HEAD,
                                               &samples[SIDE_HEAD].readings, err)
               ? -1
               : 0;
}

static bool suits(const struct benchmark *benchmark, const struct pair *place)
{
    (void)benchmark;
    return place && place->sliced;
}

const struct sampler sliced_sampler = {suits, .take_both = take_sliced};
