/* The runners, as the dashboard and monitoring see them. */

#include <inttypes.h>
#include <math.h>

#include "server/api/metrics.h"
#include "server/api/route.h"
#include "server/api/run_view.h"
#include "server/queue/forecast.h"
#include "server/store/runs.h"
#include "server/store/slurm_jobs.h"

enum runner_state { RUNNER_BUSY, RUNNER_IDLE, RUNNER_OFFLINE, RUNNER_STATE_COUNT };

static const char *const state_names[RUNNER_STATE_COUNT] = {"busy", "idle", "offline"};

static enum runner_state state_of(const struct call *call, const struct runner_entry *runner)
{
    if (runner->run_id)
        return RUNNER_BUSY;
    return runner_is_present(call->api->live, runner, call->api->options->lease_ms)
               ? RUNNER_IDLE
               : RUNNER_OFFLINE;
}

static bool is_visible(const struct call *call, const struct runner_entry *runner)
{
    return !runner->offer.project_id || call_may_see(call, runner->offer.project_id);
}

static json_t *describe_machine(const struct runner_entry *runner)
{
    if (!runner->machine)
        return json_null();
    return json_pack("{so so so so so}", "id", json_text(runner->machine), "cpu",
                     json_text(runner->cpu), "cores", json_nonzero(runner->cores), "kernel",
                     json_text(runner->kernel), "toolchain", json_text(runner->toolchain));
}

static json_t *noise_history(struct store *store, int64_t id)
{
    struct noise_point points[NOISE_RUNS];
    json_t *list = json_array();
    for (size_t i = runner_noise_history(store, id, points); i-- > 0;)
        json_array_append_new(list, json_pack("{so sI}", "noise", json_figure(points[i].noise),
                                              "finished_ms", (json_int_t)points[i].finished_ms));
    return list;
}

struct listing {
    struct call *call;
    json_t *list;
};

static void add_runner(const struct runner_entry *runner, void *context)
{
    struct listing *listing = context;
    struct call *call = listing->call;
    const struct runner_offer *offer = &runner->offer;
    if (!is_visible(call, runner))
        return;
    struct project project = {0};
    project_read(call->store, offer->project_id, &project);
    bool shows_run =
        runner->run_id && call_may_see(call, run_project_id(call->store, runner->run_id));
    json_array_append_new(
        listing->list,
        json_pack("{sI so ss so sb sb sb so so so so so sI sI so}", "id", (json_int_t)runner->id,
                  "name", json_text(offer->name), "state", state_names[state_of(call, runner)],
                  "labels", labels_to_json(offer->labels), "sandbox", offer->sandbox, "variants",
                  offer->variants, "embedded", offer->embedded, "project", json_text(project.name),
                  "version", json_text(offer->version), "machine", describe_machine(runner),
                  "noise", json_figure(runner->noise), "noise_history",
                  noise_history(call->store, runner->id), "runs", (json_int_t)runner->finished,
                  "last_seen_ms", (json_int_t)runner_seen_ms(call->api->live, runner), "run",
                  shows_run ? run_view_summary(call, runner->run_id) : json_null()));
    project_release(&project);
}

static void get_runners(struct call *call)
{
    struct listing listing = {call, json_array()};
    runners_visit(call->store, add_runner, &listing);
    reply_json(call->request, 200,
               json_pack("{sb so}", "slurm", call->api->options->slurm, "runners", listing.list));
}

const struct route runner_routes[] = {
    {"GET", "/api/v1/runners", get_runners, ROLE_READ, LANE_READ, KIB},
    {"GET", "/api/v1/queue", get_queue, ROLE_READ, LANE_READ, KIB},
    {"POST", "/api/v1/leases", post_lease, ROLE_RUNNER, LANE_WRITE, 64 * KIB},
    {"POST", "/api/v1/runners/leave", post_leave, ROLE_RUNNER, LANE_READ, 64 * KIB},
    {"POST", "/api/v1/runs/#/progress", post_progress, ROLE_RUNNER, LANE_READ, 4 * MIB},
    {"POST", "/api/v1/runs/#/result", post_result, ROLE_RUNNER, LANE_WRITE, 128 * MIB},
    {"POST", "/api/v1/runs/#/release", post_release, ROLE_RUNNER, LANE_WRITE, 64 * KIB},
    {0}};

struct tally {
    struct call *call;
    int64_t counts[RUNNER_STATE_COUNT];
    struct buf noise, seen, stuck, jobs; /* a metric's lines must stand together */
};

static void append_runner_value(struct buf *out, const char *metric,
                                const struct runner_entry *runner, double value)
{
    buf_printf(out, "%s{runner=\"", metric);
    for (const char *byte = runner->offer.name; *byte; byte++) {
        if (strchr("\\\"\n", *byte))
            buf_putc(out, '\\');
        buf_append(out, *byte == '\n' ? "n" : byte, 1);
    }
    buf_printf(out, "\",id=\"%" PRId64 "\"} %.13g\n", runner->id, value);
}

static void tally_runner(const struct runner_entry *runner, void *context)
{
    struct tally *tally = context;
    if (!is_visible(tally->call, runner))
        return;
    tally->counts[state_of(tally->call, runner)]++;
    if (isfinite(runner->noise))
        append_runner_value(&tally->noise, "tare_runner_noise_percent", runner, runner->noise);
    append_runner_value(&tally->seen, "tare_runner_last_seen_seconds", runner,
                        (double)runner_seen_ms(tally->call->api->live, runner) / 1e3);
}

static void tally_project(struct call *call, const struct project *project, void *context)
{
    struct tally *tally = context;
    buf_printf(&tally->stuck, "tare_queue_stuck{project=\"%s\"} %" PRId64 "\n", project->name,
               forecast_count_stuck(call_forecast(call), project->id));
    if (call->api->options->slurm)
        buf_printf(&tally->jobs, "tare_slurm_jobs{project=\"%s\"} %" PRId64 "\n", project->name,
                   slurm_jobs_count(call->store, project->id));
}

void runner_metrics(struct call *call, struct buf *out)
{
    struct tally tally = {.call = call};
    runners_visit(call->store, tally_runner, &tally);
    call_each_project(call, tally_project, &tally);

    metric_describe(out, "tare_runners", "gauge", "Runners by state.");
    for (int state = 0; state < RUNNER_STATE_COUNT; state++)
        buf_printf(out, "tare_runners{state=\"%s\"} %" PRId64 "\n", state_names[state],
                   tally.counts[state]);
    metric_gauge(out, "tare_runner_noise_percent",
                 "The spread of one pair's ratio in a runner's latest runs.", &tally.noise);
    metric_gauge(out, "tare_runner_last_seen_seconds", "When a runner last spoke, since 1970.",
                 &tally.seen);
    metric_gauge(out, "tare_queue_stuck", "Queued runs that no present runner can take.",
                 &tally.stuck);
    metric_gauge(out, "tare_slurm_jobs", "Jobs that wait or run in Slurm.", &tally.jobs);
}
