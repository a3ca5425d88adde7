/* The server's side of the runners' protocol. */
#include <inttypes.h>
#include <math.h>

#include "common/base/crypto.h"
#include "common/base/log.h"
#include "common/model/labels.h"
#include "server/api/outcome.h"
#include "server/api/route.h"
#include "server/api/run_view.h"
#include "server/queue/finish.h"
#include "server/queue/forecast.h"
#include "server/queue/requeue.h"
#include "server/queue/scheduler.h"
#include "server/settings/settings.h"
#include "server/store/leases.h"
#include "server/store/runs.h"
#include "server/store/slurm_jobs.h"

enum { LONGEST_NAME = 200, LONGEST_VERSION = 40, SECRET_BYTES = 16 };

struct lease_application {
    struct runner_offer runner;
    char *labels;
    char secret[CRYPTO_HEX_SIZE];
    int64_t only_run;  /* the one that a Slurm job's token is for */
    int64_t runner_id; /* 0 if the runner is new */
    bool outdated;     /* what is stored of the runner */
};

static int read_labels(const json_t *body, struct lease_application *application, struct error *err)
{
    const json_t *list = json_object_get(body, "labels");
    struct strlist labels = {0};
    bool texts = json_is_array(list) || !member_given(body, "labels");
    int status = 0;
    for (size_t i = 0; i < json_array_size(list) && texts && !status; i++) {
        const char *label = json_string_value(json_array_get(list, i));
        texts = label != NULL;
        status = label ? labels_add(&labels, label, err) : 0;
    }
    application->runner.labels = application->labels = labels_join(&labels, ",");
    strlist_release(&labels);
    return texts ? status : error_set(err, ERROR_INPUT, "\"labels\" must be a list of strings");
}

/* A runner that chooses the secret can ask again when the answer is lost. */
static int read_secret(const json_t *body, struct lease_application *application, struct error *err)
{
    const char *chosen = NULL;
    if (member_text(body, "lease", sizeof application->secret - 1, &chosen, err))
        return -1;
    if (!chosen)
        crypto_random_hex(application->secret, SECRET_BYTES);
    else if (strlen(chosen) / 2 < SECRET_BYTES || chosen[strspn(chosen, "0123456789abcdef")])
        return error_set(err, ERROR_INPUT, "\"lease\" must be 32 to 64 random hex digits");
    else
        snprintf(application->secret, sizeof application->secret, "%s", chosen);
    return 0;
}

static int read_application(struct call *call, struct lease_application *application,
                            struct error *err)
{
    struct runner_offer *runner = &application->runner;
    if (member_text(call->body, "runner", LONGEST_NAME, &runner->name, err) ||
        member_text(call->body, "version", LONGEST_VERSION, &runner->version, err) ||
        read_labels(call->body, application, err) || read_secret(call->body, application, err))
        return -1;
    runner->name = runner->name && *runner->name ? runner->name : "a runner";
    runner->sandbox = json_is_true(json_object_get(call->body, "sandbox"));
    runner->variants = json_is_true(json_object_get(call->body, "variants"));
    runner->project_id = call->grant.project_id;
    runner->embedded = call->embedded;
    application->only_run = slurm_job_run_of_token(call->store, call->grant.token_id);
    application->runner_id = runner_find(call->store, runner, &application->outdated);
    return 0;
}

/* The run that this runner should start, or 0. */
static int64_t next_run(struct store *store, const struct lease_application *application,
                        bool record_turn)
{
    if (application->only_run)
        return application->only_run;
    struct subqueues subqueues = {0};
    subqueues_load(store, application->runner.project_id, &subqueues);
    for (size_t i = 0; i < subqueues.count; i++)
        subqueues.items[i].open = wait_with(&application->runner, &subqueues.items[i]) == WAIT_TURN;
    const struct subqueue *chosen = scheduler_pick(&subqueues);
    int64_t id = chosen ? chosen->first.id : 0;
    if (id && record_turn)
        subqueues_write_turns(store, &subqueues);
    subqueues_release(&subqueues);
    return id;
}

/* The run that it was given before, in an answer that did not arrive; or 0. */
static int64_t given_run(struct store *store, const struct lease_application *application)
{
    int64_t id = lease_find_run(store, application->runner.project_id, application->secret);
    return !application->only_run || id == application->only_run ? id : 0;
}

/* Whether its project asks for a sandbox that its runner does not have. The server has to say so,
 * since a runner from before the sandbox cannot. */
static bool is_unconfined(struct store *store, int64_t id)
{
    struct project project = {0};
    bool unconfined = lease_lacks_sandbox(store, id) &&
                      project_read(store, run_project_id(store, id), &project) &&
                      setting_flag(&project, "sandbox");
    project_release(&project);
    return unconfined;
}

static void hand_out(struct call *call, const struct lease_application *application)
{
    store_begin(call->store);
    int64_t runner_id = runner_write(call->store, &application->runner),
            id = given_run(call->store, application);
    bool fresh = !id;
    if (fresh) {
        id = next_run(call->store, application, true);
        id = lease_start(call->store, id, &application->runner, runner_id, application->secret) ? id
                                                                                                : 0;
    }
    if (id) {
        slurm_job_note_start(call->store, call->grant.token_id);
        live_forget(call->api->live, id);
        reply_json(call->request, 200,
                   job_view(call, id, application->secret, !application->runner.version));
    }
    bool unconfined = id && is_unconfined(call->store, id);
    if (!call_commit(call))
        return;
    live_note_runner(call->api->live, runner_id);
    if (id && fresh)
        log_event("run %" PRId64 " started on %s%s", id, application->runner.name,
                  unconfined ? ", which has no sandbox" : "");
}

static void answer_runner(struct call *call,
                          void (*answer)(struct call *, const struct lease_application *))
{
    struct error err;
    struct lease_application application = {0};
    if (read_application(call, &application, &err))
        reply_failure(call->request, 400, &err);
    else
        answer(call, &application);
    free(application.labels);
}

static void offer_work(struct call *call, const struct lease_application *application)
{
    reply_text(call->request, 204, "application/json");
    /* Idle runners poll, and must not take the write lock to learn that nothing waits. */
    if (application->outdated || next_run(call->store, application, false) ||
        given_run(call->store, application))
        hand_out(call, application);
    else
        live_note_runner(call->api->live, application->runner_id);
}

void post_lease(struct call *call)
{
    answer_runner(call, offer_work);
}

static void note_leaving(struct call *call, const struct lease_application *application)
{
    if (application->runner_id)
        live_set_runner_gone(call->api->live, application->runner_id);
    reply_json(call->request, 200, json_object());
}

void post_leave(struct call *call)
{
    answer_runner(call, note_leaving);
}

/* Returns the run's state if the caller is its latest runner, and makes the reply either way.
 * The reply is also 200 for the runner that finished the run, whose last answer may have been
 * lost, and with `late` for one whose run is back in the queue. */
static enum run_state check_lease(struct call *call, bool late)
{
    const char *secret = json_get_text(call->body, "lease");
    struct lease lease = lease_read(call->store, call->run_id, secret ? secret : "");
    if (lease.runner_id)
        live_note_runner(call->api->live, lease.runner_id);
    if (lease.state == RUN_CANCELLED)
        reply_error(call->request, 409, "run %" PRId64 " has been cancelled", call->run_id);
    else if (lease.state == RUN_STATE_COUNT || (lease.state == RUN_QUEUED && !late))
        reply_error(call->request, 409, "this runner no longer holds run %" PRId64, call->run_id);
    else
        reply_json(call->request, 200, json_object());
    return lease.state;
}

void post_progress(struct call *call)
{
    if (check_lease(call, false) == RUN_RUNNING)
        live_update(call->api->live, call->run_id, json_get_text(call->body, "activity"),
                    json_get_figure(call->body, "fraction"), json_get_text(call->body, "log"));
}

void post_release(struct call *call)
{
    struct live *live = call->api->live;
    bool lost = json_is_true(json_object_get(call->body, "lost")) &&
                live_fate(live, call->run_id) != FATE_STOPPED;
    const char *outcome = NULL;
    store_begin(call->store);
    if (check_lease(call, true) == RUN_RUNNING)
        outcome = requeue_run(call->store, live, call->run_id, lost, NULL);
    if (call_commit(call) && outcome)
        log_event("run %" PRId64 " %s and %s", call->run_id,
                  lost ? "lost its runner" : "was handed back", outcome);
}

static void note_sandbox(struct call *call, struct run *run)
{
    if (is_unconfined(call->store, call->run_id))
        strlist_add(&run->notes, "The runner has no sandbox, so this run was not confined.");
}

/* Begins the transaction, and returns whether the run still waits for this runner's result. */
static bool begin_storing(struct call *call)
{
    store_begin(call->store);
    enum run_state state = check_lease(call, true);
    return state == RUN_RUNNING || state == RUN_QUEUED;
}

static void log_end(const struct call *call, enum verdict verdict)
{
    log_event("run %" PRId64 " ended: %s", call->run_id, verdict_names[verdict]);
}

static void store_run(struct call *call, struct run *run, const char *log)
{
    struct finish finish = {0};
    finish_init(&finish, call->api->data_dir, call->store, call->run_id, run);
    bool wanted = begin_storing(call);
    if (wanted)
        note_sandbox(call, run);
    bool ended = wanted && finish_run(&finish, call->store, call->run_id, run, log);
    if (ended)
        runner_count_run(call->store, call->run_id, run, 1);
    if (call_commit(call) && wanted) {
        live_forget(call->api->live, call->run_id);
        if (ended)
            log_end(call, run->verdict);
        else
            log_event("run %" PRId64 " cannot measure its base %.12s, and is queued again against "
                      "%.12s",
                      call->run_id, finish.failed_base, finish.next_base);
    }
    finish_release(&finish);
}

static void store_table(struct call *call, struct variant_runs *table, const char *log)
{
    enum verdict verdict = VERDICT_FAILED;
    bool wanted = begin_storing(call);
    if (wanted) {
        for (size_t i = 0; i < table->count; i++)
            note_sandbox(call, &table->runs[i]);
        verdict = finish_table(call->store, call->run_id, table, log);
        runner_count_run(call->store, call->run_id, table->runs, table->count);
    }
    if (call_commit(call) && wanted) {
        live_forget(call->api->live, call->run_id);
        log_end(call, verdict);
    }
}

void post_result(struct call *call)
{
    struct outcome outcome = {0};
    struct error err;
    if (outcome_read(&outcome, call, &err))
        reply_failure(call->request, 400, &err);
    else if (outcome.table.count)
        store_table(call, &outcome.table, buf_text(&outcome.log));
    else
        store_run(call, &outcome.run, buf_text(&outcome.log));
    outcome_release(&outcome);
}
