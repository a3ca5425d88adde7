/* The queue, in the order in which it will start and with what each run waits for. */
#include <inttypes.h>

#include "common/base/text.h"
#include "common/model/labels.h"
#include "server/api/route.h"
#include "server/api/run_view.h"
#include "server/queue/forecast.h"
#include "server/store/leases.h"
#include "server/store/queue.h"
#include "server/store/slurm_jobs.h"

enum { USUAL_LIMIT = 50, GREATEST_LIMIT = 500 };

static const struct {
    const char *word, *reason;
} waits[WAIT_COUNT] = {
    [WAIT_RUNNER] = {"runner", "no runner is connected for this project"},
    [WAIT_LABELS] = {"labels", "no runner has the label"},
    [WAIT_UPGRADE] = {"upgrade",
                      "it compares variants, and every runner that fits it is too old for that"},
    [WAIT_SANDBOX] = {"sandbox", "it is untrusted, and no runner that fits it has a sandbox"},
    [WAIT_TURN] = {"turn", "waits for a runner to become free"},
    [WAIT_SLURM] = {"slurm", "waits to be handed to Slurm"},
};

struct listing {
    struct call *call;
    int64_t limit, queued;
    int64_t *project_ids; /* those that are asked for and may be seen */
    size_t project_count;
};

static void add_project(struct call *call, const struct project *project, void *context)
{
    struct listing *listing = context;
    const char *wanted = httpd_parameter(call->request, "project");
    if (wanted && !text_equal(wanted, project->name))
        return;
    *MEM_PUSH(listing->project_ids, listing->project_count) = project->id;
    listing->queued += queue_count(call->store, project->id, RUN_QUEUED);
}

static bool is_listed(const struct listing *listing, int64_t project_id)
{
    for (size_t i = 0; i < listing->project_count; i++)
        if (listing->project_ids[i] == project_id)
            return true;
    return false;
}

static int64_t room_in(const struct listing *listing, const json_t *list)
{
    return listing->limit - (int64_t)json_array_size(list);
}

static json_t *make_entry(struct call *call, int64_t id, int64_t position, const char *word,
                          const char *reason)
{
    return json_pack("{so ss so sn so}", "position", json_nonzero(position), "waits_for", word,
                     "reason", json_text(reason), "slurm", "run", run_view_summary(call, id));
}

static void describe_job(json_t *entry, const struct slurm_job *job)
{
    char *reason =
        str_format("Slurm job %" PRId64 " is %s%s%s%s", job->number, job->state,
                   job->reason ? " (" : "", job->reason ? job->reason : "", job->reason ? ")" : "");
    json_object_set_new(entry, "reason", json_text(reason));
    json_object_set_new(
        entry, "slurm",
        json_pack("{sI so}", "job", (json_int_t)job->number, "state", json_text(job->state)));
    free(reason);
}

static json_t *describe_step(struct call *call, const struct forecast_step *step, int64_t position)
{
    const struct subqueue *subqueue = step->subqueue;
    const char *word = waits[step->wait].word;
    struct buf reason = {0};
    struct slurm_job job = {0};
    bool submitted =
        step->wait == WAIT_SLURM && slurm_job_of_run(call->store, step->run_id, &job) && job.number;
    if (step->wait == WAIT_SLURM && !submitted &&
        slurm_refusal_read(call->store, subqueue->project_id, subqueue->labels, &reason))
        word = "slurm-error";
    else
        buf_puts(&reason, waits[step->wait].reason);
    if (step->wait == WAIT_LABELS) {
        char *labels = labels_respell(subqueue->labels, ", ");
        buf_printf(&reason, "%s %s", strchr(labels, ',') ? "s" : "", labels);
        free(labels);
    }
    json_t *entry = make_entry(call, step->run_id, position, word, buf_text(&reason));
    if (submitted)
        describe_job(entry, &job);
    slurm_job_release(&job);
    buf_release(&reason);
    return entry;
}

static void add_held(const struct listing *listing, int64_t project_id, json_t *list)
{
    size_t count = 0;
    int64_t *ids =
        subqueues_held_runs(listing->call->store, project_id, room_in(listing, list), &count);
    for (size_t i = 0; i < count; i++)
        json_array_append_new(list, make_entry(listing->call, ids[i], 0, "approval",
                                               "waits for a maintainer's approval"));
    free(ids);
}

static json_t *list_queued(const struct listing *listing)
{
    struct call *call = listing->call;
    struct forecast *forecast = call_forecast(call);
    struct forecast_step step;
    json_t *list = json_array();
    for (int64_t position = 1; room_in(listing, list) && forecast_at(forecast, position, &step);
         position++)
        if (is_listed(listing, step.subqueue->project_id))
            json_array_append_new(list, describe_step(call, &step, position));

    for (size_t i = 0; i < listing->project_count; i++)
        add_held(listing, listing->project_ids[i], list);
    return list;
}

static json_t *list_running(const struct listing *listing)
{
    size_t count = 0;
    struct running_run *runs = leases_running(listing->call->store, &count);
    json_t *list = json_array();
    for (size_t i = 0; i < count && room_in(listing, list); i++)
        if (is_listed(listing, runs[i].project_id))
            json_array_append_new(list, run_view_summary(listing->call, runs[i].id));
    free(runs);
    return list;
}

void get_queue(struct call *call)
{
    struct listing listing = {.call = call, .limit = USUAL_LIMIT};
    const char *project = httpd_parameter(call->request, "project");
    if (!call_number(call, "limit", GREATEST_LIMIT, &listing.limit))
        return;
    call_each_project(call, add_project, &listing);
    if (project && !listing.project_count)
        call_reply_unknown(call, "project", project);
    else
        reply_json(call->request, 200,
                   json_pack("{sI so so}", "queued", (json_int_t)listing.queued, "running",
                             list_running(&listing), "queue", list_queued(&listing)));
    free(listing.project_ids);
}
