#include "runner/measure/pairs.h"

#include <math.h>

enum side pairs_side_in_turn(bool head_first, int turn)
{
    return (turn == 0) == head_first ? SIDE_HEAD : SIDE_BASE;
}

int pairs_fail_on_side(struct measurement *measurement, enum side side, struct error *err)
{
    if (err->kind == ERROR_INTERRUPTED)
        return -1;
    error_wrap(err, "on %s", side_full_titles[side]);
    runlog_note(measurement->workspaces->activity->log, "%s failed %s",
                measurement->benchmark->name, err->message);
    measurement_fail(measurement, err);
    return 0;
}

void pairs_record(struct measurement *measurement, const struct sample samples[SIDE_COUNT],
                  bool sliced)
{
    struct process_cost *cost = MEM_PUSH(measurement->costs, measurement->cost_count);
    cost->sliced = sliced;
    for (int side = 0; side < SIDE_COUNT; side++) {
        const struct job_outcome *outcome = &samples[side].outcome;
        bool ran = measurement->definitions[side];
        cost->wall_ms[side] = (double)outcome->wall_ns / 1e6;
        cost->cpu_ms[side] = ran ? (double)outcome->cpu_ns / 1e6 : NAN;
        cost->system_ms[side] = (double)outcome->system_ns / 1e6;
        cost->peak_bytes[side] = ran ? (double)outcome->peak_bytes : NAN;
        cost->waiting_share[side] = outcome->threads.waiting_share;
        measurement->cpu_ns += outcome->cpu_ns;
        result_table_read(&measurement->table, side, &samples[side].readings);
    }
}

void pairs_close(struct measurement *measurement, const struct pair *place)
{
    result_table_close_pair(&measurement->table, place);
    measurement->sampling.pairs +=
        place && !place->as_built && place->sliced == (measurement->sliced.slice_ns > 0);
}

int pairs_stop_services(struct measurement *measurement, bool head_first, int status,
                        struct error *err)
{
    for (int turn = 0; turn < SIDE_COUNT; turn++) {
        enum side side = pairs_side_in_turn(head_first, turn);
        struct service *service = measurement->services[side];
        struct error trouble;
        if (service && service_stop(service, &trouble) && !status && !measurement->error &&
            !measurement->sliced.trouble) {
            *err = trouble;
            status = pairs_fail_on_side(measurement, side, err);
        }
    }
    return status;
}

int pairs_take_sample(struct measurement *measurement, const struct pair *place, enum side side,
                      struct trace *trace, struct sample *sample, struct error *err)
{
    sample_init(sample, measurement, side);
    sample->job.trace = trace;
    sample->job.count_threads = !place || measurement->sliced.slice_ns;
    if (!place)
        sample->job.log = sample->workspace->activity->log;
    if (sampler_for(sample->benchmark, place)->take_one(sample, err) == 0)
        return 0;
    if (measurement->services[side])
        service_explain(measurement->services[side], err);
    return -1;
}
