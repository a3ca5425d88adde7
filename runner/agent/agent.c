#include "runner/agent/agent.h"

#include <inttypes.h>

#include "common/base/clock.h"
#include "common/base/cpus.h"
#include "common/base/crypto.h"
#include "common/base/interrupt.h"
#include "common/base/log.h"
#include "common/base/version.h"
#include "runner/agent/job.h"
#include "runner/agent/reporter.h"
#include "runner/agent/upload.h"

enum {
    ASK_TIMEOUT_MS = 5 * 60 * 1000, /* a job brings its patches */
    LEAVE_TIMEOUT_MS = 1000,
    ONCE_PATIENCE_MS = 5000,
    FIRST_SWEEP_GAP_MS = 500,
    LONGEST_SWEEP_GAP_MS = 60000,
};

struct agent {
    struct api_client *api;
    const struct agent_options *options;
    char secret[CRYPTO_HEX_SIZE]; /* of the next lease; kept until an answer with a run arrives */
    int64_t swept_ms, sweep_gap_ms;
};

/* A failure during shutdown may be caused by the shutdown, so that run is handed back too. */
static bool was_stopped(const struct variant_runs *outcome)
{
    for (const struct run *run = outcome->runs; run < outcome->runs + outcome->count; run++)
        if (run->state == RUN_CANCELLED || (interrupt_signal() && run->verdict == VERDICT_FAILED))
            return true;
    return false;
}

static int spool_outcome(struct spool_entry *entry, struct variant_runs *outcome,
                         const struct runlog *log, struct error *err)
{
    if (was_stopped(outcome))
        return spool_entry_complete(entry, "release", json_object(), err);
    struct buf text = {0};
    runlog_text(log, &text);
    json_t *body = upload_body(outcome);
    json_object_set_new(body, "log", json_text(buf_text(&text)));
    buf_release(&text);
    return spool_entry_complete(entry, "result", body, err);
}

static void measure(const struct agent *agent, struct leased_job *job, struct variant_runs *outcome,
                    struct runlog *log)
{
    struct sandbox_policy *policy = &job->request.sandbox;
    log_event("runner: measuring run %" PRId64 " of %s", job->id, job->project);
    if (policy->on && !policy->untrusted && !agent->options->sandbox) {
        runlog_note(log, "the runner %s has no sandbox", agent->options->name);
        policy->on = false;
    }
    cpu_set_t cpus;
    cpus_allowed(&cpus);
    job_run(job, outcome, log);
    cpus_use(&cpus);
}

static int work_on(const struct agent *agent, const json_t *lease, struct error *err)
{
    struct leased_job job = {0};
    struct variant_runs outcome = {0};
    struct runlog log = {0};
    struct spool_entry entry;
    if (job_from_json(&job, lease, err))
        run_fail(MEM_PUSH(outcome.runs, outcome.count), err);
    if (spool_entry_init(&entry, agent->options->spool, job.id, job.lease, err))
        log_event("runner: the result will wait in memory only: %s", err->message);
    /* It lasts until the result is in, since a slow upload must not lose the lease. */
    struct reporter *reporter = reporter_new(agent->api, &job, &log);
    job.request.progress = reporter_progress;
    job.request.progress_context = reporter;
    if (!outcome.count)
        measure(agent, &job, &outcome, &log);
    if (spool_outcome(&entry, &outcome, &log, err))
        log_event("runner: the result waits in memory only: %s", err->message);
    variant_runs_release(&outcome);
    int status = upload_entry(agent->api, &entry, true, err);
    reporter_free(reporter);
    runlog_release(&log);
    job_release(&job);
    return status;
}

/* The first checks come quickly, since the previous runner may still hold its locks. */
static void sweep_if_due(struct agent *agent)
{
    if (clock_now_ms() - agent->swept_ms < agent->sweep_gap_ms)
        return;
    upload_leftovers(agent->api, agent->options->spool, !agent->options->once);
    int64_t gap_ms = agent->sweep_gap_ms ? 2 * agent->sweep_gap_ms : FIRST_SWEEP_GAP_MS;
    agent->sweep_gap_ms = gap_ms < LONGEST_SWEEP_GAP_MS ? gap_ms : LONGEST_SWEEP_GAP_MS;
    agent->swept_ms = clock_now_ms();
}

/* Returns the server's answer, which is empty if no run waits; or NULL with `err`. */
static json_t *ask_for_run(struct agent *agent, struct error *err)
{
    const struct agent_options *options = agent->options;
    struct api_client *api = agent->api;
    if (!*agent->secret)
        crypto_random_hex(agent->secret, 16);
    json_t *lease = NULL,
           *body = json_pack("{so so sb ss ss sb sb}", "runner", json_text(options->name), "labels",
                             json_texts(&options->labels), "sandbox", options->sandbox, "version",
                             TARE_VERSION, "lease", agent->secret, "config_path", true, "variants",
                             true);
    for (int64_t start_ms = clock_now_ms(), pause_ms = 0; !interrupt_check(err);
         upload_backoff(&pause_ms)) {
        sweep_if_due(agent);
        api->timeout_ms = ASK_TIMEOUT_MS;
        api->despite_signal = false;
        lease = api_call(api, "/api/v1/leases", body, err);
        /* Unlike an upload, this is retried after a 500: asking again costs nothing. */
        if (lease || err->kind == ERROR_INTERRUPTED ||
            !(upload_may_retry(api) || api->status == 500) ||
            (options->once && clock_now_ms() - start_ms > ONCE_PATIENCE_MS))
            break;
        if (!pause_ms)
            log_event("runner: waiting for the server: %s", err->message);
    }
    json_decref(body);
    if (json_object_size(lease))
        *agent->secret = '\0';
    return lease;
}

static int take_runs(struct api_client *api, const struct agent_options *options, struct error *err)
{
    struct agent agent = {.api = api, .options = options};
    for (int64_t pause_ms = 0; !interrupt_signal();) {
        json_t *lease = ask_for_run(&agent, err);
        if (!lease)
            return interrupt_signal() ? 0 : -1;
        bool idle = json_object_size(lease) == 0;
        int status = idle ? 0 : work_on(&agent, lease, err);
        json_decref(lease);
        if (options->once) {
            if (idle)
                log_event("runner: no run is waiting");
            return status;
        }
        if (status)
            log_event("runner: %s", err->message);
        if (idle)
            upload_backoff(&pause_ms);
        else
            pause_ms = 0;
    }
    return 0;
}

/* If the call is lost, the server notices the silence instead. */
static void announce_stop(struct api_client *api, const char *name)
{
    struct error ignored;
    json_t *body = json_pack("{so}", "runner", json_text(name));
    api->timeout_ms = LEAVE_TIMEOUT_MS;
    api->despite_signal = true;
    json_decref(api_call(api, "/api/v1/runners/leave", body, &ignored));
    json_decref(body);
}

int agent_run(struct api_client *api, const struct agent_options *options, struct error *err)
{
    int status = take_runs(api, options, err);
    announce_stop(api, options->name);
    return status;
}
