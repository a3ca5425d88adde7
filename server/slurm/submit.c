#include "server/slurm/submit.h"

#include <inttypes.h>

#include "common/base/clock.h"
#include "common/base/crypto.h"
#include "common/base/interrupt.h"
#include "common/base/log.h"
#include "common/base/text.h"
#include "server/queue/scheduler.h"
#include "server/settings/settings.h"
#include "server/slurm/batch.h"
#include "server/slurm/commands.h"
#include "server/store/slurm_jobs.h"

enum { AFTER_REFUSAL_MS = 10000 };

/* What one machine class of one project needs. */
struct class_plan {
    const struct worker *worker;
    struct project project;
    const char *labels;
    const struct slurm_jobs *jobs; /* of all classes */
    struct waiting_run *wanted;    /* the runs that should have a job that has not yet started */
    size_t wanted_count;
};

static bool is_for(const struct class_plan *plan, const struct slurm_job *job)
{
    return !job->withdrawn && job->project_id == plan->project.id &&
           text_equal(job->labels, plan->labels) &&
           (job->run_state == RUN_QUEUED || job->run_state == RUN_RUNNING);
}

static const struct slurm_job *job_of(const struct class_plan *plan, int64_t run_id)
{
    for (size_t i = 0; i < plan->jobs->count; i++)
        if (plan->jobs->items[i].run_id == run_id && !plan->jobs->items[i].withdrawn)
            return &plan->jobs->items[i];
    return NULL;
}

static int by_urgency(const void *left_run, const void *right_run)
{
    const struct waiting_run *left = left_run, *right = right_run;
    return left->priority != right->priority ? right->priority - left->priority
                                             : (left->id > right->id) - (left->id < right->id);
}

static void choose_runs(struct class_plan *plan, const struct subqueue *subqueues,
                        size_t subqueue_count)
{
    int64_t limit = setting_number(&plan->project, "slurm-jobs"), room = limit;
    for (size_t i = 0; i < plan->jobs->count; i++)
        room -= is_for(plan, &plan->jobs->items[i]) && plan->jobs->items[i].started;
    for (size_t i = 0; i < subqueue_count && room > 0; i++) {
        size_t count = 0;
        struct waiting_run *runs = subqueue_runs(plan->worker->store, &subqueues[i], limit, &count);
        for (size_t at = 0; at < count; at++) {
            const struct slurm_job *job = job_of(plan, runs[at].id);
            if (!job || !job->started)
                *MEM_PUSH(plan->wanted, plan->wanted_count) = runs[at];
        }
        free(runs);
    }
    if (!plan->wanted_count)
        return;
    qsort(plan->wanted, plan->wanted_count, sizeof *plan->wanted, by_urgency);
    if ((int64_t)plan->wanted_count > room)
        plan->wanted_count = (size_t)room;
}

static bool is_wanted(const struct class_plan *plan, int64_t run_id)
{
    for (size_t i = 0; i < plan->wanted_count; i++)
        if (plan->wanted[i].id == run_id)
            return true;
    return false;
}

/* Returns as submit_jobs does. */
static int withdraw_others(const struct class_plan *plan, struct error *err)
{
    struct store *store = plan->worker->store;
    int status = store_check(store, err);
    for (size_t i = 0; i < plan->jobs->count && status >= 0; i++) {
        const struct slurm_job *job = &plan->jobs->items[i];
        if (!is_for(plan, job) || job->started || is_wanted(plan, job->run_id))
            continue;
        struct slurm_job now = {0};
        store_begin(store);
        if (slurm_job_of_run(store, job->run_id, &now) && !now.started)
            slurm_job_withdraw(store, now.id);
        slurm_job_release(&now);
        status = store_commit(store, err) ? -1 : 1;
    }
    return status;
}

static int call_sbatch(const struct class_plan *plan, const struct waiting_run *run,
                       const char *name, const char *token, int64_t *number, struct error *err)
{
    struct strlist options = {0};
    batch_options(&options, &plan->project, plan->labels, name,
                  scheduler_is_background(run->priority));
    char *script = batch_script(&plan->project, plan->labels, plan->worker->options);
    int status = slurm_submit(&options, script, token, number, err);
    free(script);
    strlist_release(&options);
    return status;
}

/* The job is on disk before sbatch runs, so whenever the server dies, the next one finds it. */
static int submit(const struct class_plan *plan, const struct waiting_run *run, struct error *err)
{
    struct store *store = plan->worker->store;
    char unique[CRYPTO_HEX_SIZE], name[2 * CRYPTO_HEX_SIZE], token[TOKEN_SIZE];
    crypto_random_hex(unique, 6);
    snprintf(name, sizeof name, SLURM_NAME_PREFIX "%" PRId64 "-%s", run->id, unique);
    store_begin(store);
    int64_t id = slurm_job_insert(store, plan->project.id, run->id, name, token), number = 0;
    if (store_commit(store, err))
        return -1;
    struct error refusal;
    bool refused = call_sbatch(plan, run, name, token, &number, &refusal);
    if (refused && refusal.kind == ERROR_INTERRUPTED)
        return 0;
    struct buf before = {0};
    store_begin(store);
    slurm_refusal_read(store, plan->project.id, plan->labels, &before);
    slurm_refusal_write(store, plan->project.id, plan->labels, refused ? refusal.message : NULL);
    if (refused)
        slurm_job_withdraw(store, id);
    else
        slurm_job_note(store, id, number, "PENDING", NULL);
    if (!refused)
        log_event("run %" PRId64 " is Slurm job %" PRId64, run->id, number);
    else if (!text_equal(buf_text(&before), refusal.message))
        log_event("%s waits for Slurm: %s", plan->project.name, refusal.message);
    buf_release(&before);
    return store_commit(store, err);
}

static bool was_just_refused(const struct class_plan *plan)
{
    struct buf ignored = {0};
    int64_t refused_ms =
        slurm_refusal_read(plan->worker->store, plan->project.id, plan->labels, &ignored);
    buf_release(&ignored);
    return llabs(clock_unix_ms() - refused_ms) < AFTER_REFUSAL_MS;
}

static int submit_for_class(const struct worker *worker, const struct slurm_jobs *jobs,
                            const struct subqueue *subqueues, size_t subqueue_count,
                            struct error *err)
{
    struct class_plan plan = {.worker = worker, .labels = subqueues->labels, .jobs = jobs};
    project_read(worker->store, subqueues->project_id, &plan.project);
    choose_runs(&plan, subqueues, subqueue_count);
    int status = withdraw_others(&plan, err);
    for (size_t i = 0; i < plan.wanted_count && !status && !interrupt_signal(); i++)
        if (!job_of(&plan, plan.wanted[i].id) && !was_just_refused(&plan))
            status = submit(&plan, &plan.wanted[i], err);
    free(plan.wanted);
    project_release(&plan.project);
    return status;
}

int submit_jobs(const struct worker *worker, struct error *err)
{
    struct subqueues subqueues = {0};
    struct slurm_jobs jobs = {0};
    subqueues_load(worker->store, 0, &subqueues);
    slurm_jobs_read(worker->store, &jobs);
    int status = store_check(worker->store, err);
    /* The subqueues of a class are adjacent. */
    for (size_t first = 0, end = 0; first < subqueues.count && !status; first = end) {
        const struct subqueue *subqueue = &subqueues.items[first];
        while (end < subqueues.count && subqueues.items[end].project_id == subqueue->project_id &&
               text_equal(subqueues.items[end].labels, subqueue->labels))
            end++;
        status = submit_for_class(worker, &jobs, subqueue, end - first, err);
    }
    slurm_jobs_release(&jobs);
    subqueues_release(&subqueues);
    return status;
}

int submit_note_slurm_error(struct store *store, const char *problem, struct error *err)
{
    struct subqueues subqueues = {0};
    store_begin(store);
    subqueues_load(store, 0, &subqueues);
    if (!problem)
        slurm_refusals_clear(store);
    for (size_t i = 0; i < subqueues.count && problem; i++) {
        const struct subqueue *subqueue = &subqueues.items[i];
        struct buf kept = {0};
        slurm_refusal_read(store, subqueue->project_id, subqueue->labels, &kept);
        if (!text_equal(buf_text(&kept), problem))
            slurm_refusal_write(store, subqueue->project_id, subqueue->labels, problem);
        buf_release(&kept);
    }
    subqueues_release(&subqueues);
    return store_commit(store, err);
}
