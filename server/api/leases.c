/* The server's side of the runners' protocol. */
#include <inttypes.h>
#include <math.h>

#include "common/log.h"
#include "common/run_json.h"
#include "common/runlog.h"
#include "server/api/inputs.h"
#include "server/api/metrics.h"
#include "server/api/route.h"
#include "server/queue/live.h"
#include "server/settings/settings.h"
#include "server/store/leases.h"
#include "server/store/results.h"
#include "server/store/runs.h"

enum { LONGEST_NAME = 200 };

static json_t *make_job(struct store *store, int64_t id, const char *lease)
{
    struct run_record record = {0};
    struct project project = {0};
    run_record_read(store, id, &record);
    project_find(store, record.project, &project);
    json_t *job =
        json_pack("{sI ss so so ss ss so so s[] s[] sn}", "id", (json_int_t)id, "lease", lease,
                  "project", json_text(project.name), "repo", json_text(project.repo), "base",
                  record.run.sides[SIDE_BASE].commit, "head", record.run.sides[SIDE_HEAD].commit,
                  "threshold", json_figure(record.threshold), "filters",
                  json_texts(&record.filters), "patches", "both", "config");
    json_object_set_new(job, "files", json_array());
    json_object_set_new(job, "untrusted", json_boolean(record.untrusted));
    json_object_set_new(
        job, "sandbox",
        json_pack("{sb sb so so so}", "on", setting_flag(&project, "sandbox"), "network",
                  setting_flag(&project, "build-network"), "time_ms",
                  json_nonzero(setting_number(&project, "time-limit")), "memory_bytes",
                  json_nonzero(setting_number(&project, "memory-limit")), "processes",
                  json_nonzero(setting_number(&project, "process-limit"))));
    const int64_t inputs_ids[] = {record.project_inputs_id, record.inputs_id};
    for (size_t i = 0; i < COUNT_OF(inputs_ids); i++) {
        struct buf json = {0};
        if (inputs_read(store, inputs_ids[i], &json))
            inputs_add_to_job(job, &json);
        buf_release(&json);
    }
    project_release(&project);
    run_record_release(&record);
    return job;
}

static void post_lease(struct call *call)
{
    struct error err;
    const char *runner = NULL;
    if (member_text(call->body, "runner", LONGEST_NAME, &runner, &err)) {
        reply_failure(call->request, 400, &err);
        return;
    }
    reply_text(call->request, 204, "application/json");
    /* Idle runners keep asking, and must not take the write lock to learn that nothing waits. */
    if (!queue_next(call->store, call->grant.project_id))
        return;
    store_begin(call->store);
    int64_t id = queue_next(call->store, call->grant.project_id);
    if (id) {
        char lease[CRYPTO_HEX_SIZE];
        queue_lease(call->store, id, runner, call->embedded, lease);
        live_forget(call->api->live, id);
        reply_json(call->request, 200, make_job(call->store, id, lease));
    }
    if (call_commit(call) && id)
        log_event("run %" PRId64 " started on %s", id, runner ? runner : "a runner");
}

/* Whether the caller is the run's runner and it is still running. Makes the reply either way; that
 * is 200 also for the runner that finished it, whose last answer may have been lost. */
static bool holds_run(struct call *call)
{
    const char *lease = json_get_text(call->body, "lease");
    enum run_state state = queue_leased_state(call->store, call->run_id, lease ? lease : "");
    if (state == RUN_RUNNING || state == RUN_DONE || state == RUN_FAILED)
        reply_json(call->request, 200, json_object());
    else
        reply_error(call->request, 409, "this runner no longer holds run %" PRId64, call->run_id);
    return state == RUN_RUNNING;
}

static void post_progress(struct call *call)
{
    if (holds_run(call))
        live_update(call->api->live, call->run_id, json_get_text(call->body, "activity"),
                    json_get_figure(call->body, "fraction"), json_get_text(call->body, "log"));
}

static void post_release(struct call *call)
{
    store_begin(call->store);
    bool held = holds_run(call);
    if (held) {
        queue_return(call->store, call->run_id, false);
        live_forget(call->api->live, call->run_id);
    }
    if (call_commit(call) && held)
        log_event("run %" PRId64 " was handed back", call->run_id);
}

static int read_upload(const json_t *body, struct run *run, struct buf *log, struct error *err)
{
    if (run_from_json(run, json_object_get(body, "run"), err))
        return -1;
    if (run->state != RUN_DONE && run->state != RUN_FAILED)
        return error_set(err, ERROR_INPUT, "only a run that is done or failed can be uploaded");
    run->verdict = run->state == RUN_DONE ? run_worst_verdict(run) : VERDICT_FAILED;
    const char *text = json_get_text(body, "log");
    struct runlog cut = {0};
    if (text)
        runlog_append(&cut, text, strlen(text));
    /* One that its runner has cut says itself how much is missing. */
    if (text && cut.total_bytes == strlen(text) && cut.total_bytes <= RUNLOG_LIMIT)
        buf_puts(log, text);
    else
        runlog_text(&cut, log);
    runlog_release(&cut);
    return 0;
}

static void post_result(struct call *call)
{
    struct run run = {0};
    struct buf log = {0};
    struct error err;
    if (read_upload(call->body, &run, &log, &err)) {
        reply_failure(call->request, 400, &err);
    } else {
        store_begin(call->store);
        bool held = holds_run(call);
        if (held)
            results_insert(call->store, call->run_id, &run, buf_text(&log));
        if (call_commit(call) && held) {
            live_forget(call->api->live, call->run_id);
            log_event("run %" PRId64 " ended: %s", call->run_id, verdict_names[run.verdict]);
        }
    }
    run_release(&run);
    buf_release(&log);
}

const struct route runner_routes[] = {
    {"POST", "/api/v1/leases", post_lease, ROLE_RUNNER, LANE_WRITE, 64 * KIB},
    {"POST", "/api/v1/runs/#/progress", post_progress, ROLE_RUNNER, LANE_READ, 4 * MIB},
    {"POST", "/api/v1/runs/#/result", post_result, ROLE_RUNNER, LANE_WRITE, 128 * MIB},
    {"POST", "/api/v1/runs/#/release", post_release, ROLE_RUNNER, LANE_WRITE, 64 * KIB},
    {0}};

void runner_metrics(struct call *call, struct buf *out)
{
    (void)call;
    (void)out;
}
