#include "server/queue/push_runs.h"

#include <inttypes.h>
#include <math.h>

#include "common/interrupt.h"
#include "common/log.h"
#include "common/text.h"
#include "server/repository.h"
#include "server/store/queue.h"
#include "server/store/results.h"

enum {
    LOOK_BACK = 20,      /* commits, when a push does not say where it starts */
    LAGGING_ATTEMPTS = 2 /* a forge may tell of a commit a moment before it serves it */
};

struct planning {
    struct store *store;
    const struct delivery *delivery;
    const char *branch;
    struct project project;
    struct repository repository;
    struct commit_log log; /* the heads to measure */
    /* The base of the first head; each later one is measured against the one before. */
    char base[GIT_HASH_SIZE];
};

static void drop_first(struct commit_log *log, size_t count)
{
    if (!count)
        return;
    for (size_t i = 0; i < count; i++)
        free(log->entries[i].subject);
    log->count -= count;
    memmove(log->entries, log->entries + count, log->count * sizeof *log->entries);
}

static int plan_default_branch(struct planning *plan, struct error *err)
{
    const struct push *push = &plan->delivery->push;
    struct commit_log *log = &plan->log;
    char before[GIT_HASH_SIZE];
    bool bounded =
        *push->before && git_resolve(&plan->repository.mirror.git, push->before, before, err) == 0;
    if (repository_log(&plan->repository, push->after, bounded ? before : NULL,
                       bounded ? QUEUE_LIMIT : LOOK_BACK, log, err))
        return -1;
    size_t old = 0;
    for (size_t i = 0; i < log->count; i++) {
        const struct log_entry *entry = &log->entries[i];
        if (!*entry->parent || (!bounded && i + 1 < log->count &&
                                queue_has_commit(plan->store, plan->project.id, entry->hash)))
            old = i + 1;
    }
    drop_first(log, old);
    if (log->count)
        memcpy(plan->base, log->entries[0].parent, sizeof plan->base);
    return 0;
}

static int plan_other_branch(struct planning *plan, struct error *err)
{
    const char *after = plan->delivery->push.after;
    char tip[GIT_HASH_SIZE];
    if (repository_tip(&plan->repository, &plan->project, tip, err))
        return -1;
    /* A branch such as gh-pages has nothing to be compared with; nor has one with nothing new. */
    if (git_merge_base(&plan->repository.mirror.git, tip, after, plan->base, err))
        return interrupt_check(err);
    if (text_equal(plan->base, after))
        return 0;
    return repository_log(&plan->repository, after, NULL, 1, &plan->log, err);
}

static int plan_runs(struct planning *plan, struct error *err)
{
    char after[GIT_HASH_SIZE];
    if (mirror_resolve(&plan->repository.mirror, plan->delivery->push.after, after, err))
        return -1;
    return text_equal(plan->branch, plan->project.branch) ? plan_default_branch(plan, err)
                                                          : plan_other_branch(plan, err);
}

static int queue_runs(struct planning *plan, struct error *err)
{
    const struct log_entry *heads = plan->log.entries;
    char *base_subject =
        plan->log.count ? git_subject(&plan->repository.mirror.git, plan->base) : NULL;
    store_begin(plan->store);
    int64_t room = queue_room(plan->store, &plan->project, err), queued = 0;
    size_t done = 0;
    for (; done < plan->log.count && queued < room; done++) {
        const char *base = done ? heads[done - 1].hash : plan->base;
        struct order order = {
            .origin = ORIGIN_PUSH,
            .commits = {base, heads[done].hash},
            .subjects = {done ? heads[done - 1].subject : base_subject, heads[done].subject},
            .against_parent = text_equal(base, heads[done].parent),
            .threshold = NAN,
            .branch = plan->branch};
        struct placed placed;
        if (queue_place(plan->store, &plan->project, &order, &placed, err))
            break;
        queued += (int64_t)placed.made;
    }
    bool whole = done == plan->log.count;
    if (whole)
        delivery_finish(plan->store, plan->delivery->id);
    else
        queue_room(plan->store, &plan->project, err);
    free(base_subject);
    if (store_commit(plan->store, err))
        return -1;
    log_event("%s: the push to %s made %" PRId64 " new run%s", plan->project.name, plan->branch,
              queued, queued == 1 ? "" : "s");
    return whole ? 0 : -1;
}

/* A push that can never be measured shows as a failed run, where people will look for it. */
static int record_failure(struct planning *plan, struct error *err)
{
    struct order order = {.origin = ORIGIN_PUSH,
                          .commits = {"", plan->delivery->push.after},
                          .threshold = NAN,
                          .branch = plan->branch};
    log_event("%s: the push to %s cannot be measured: %s", plan->project.name, plan->branch,
              err->message);
    store_begin(plan->store);
    struct placed placed;
    struct error full;
    queue_place(plan->store, &plan->project, &order, &placed, &full);
    for (size_t i = 0; i < placed.count; i++)
        results_insert_failure(plan->store, placed.ids[i], err);
    delivery_finish(plan->store, plan->delivery->id);
    return store_commit(plan->store, err);
}

int push_runs_make(struct store *store, const char *data_dir, const struct delivery *delivery,
                   struct error *err)
{
    struct planning plan = {
        .store = store, .delivery = delivery, .branch = delivery->push.ref + strlen("refs/heads/")};
    project_find(store, delivery->project, &plan.project);
    int status = store_check(store, err);
    if (!status)
        status = repository_open(&plan.repository, data_dir, store, &plan.project, err);
    if (!status && plan_runs(&plan, err) == 0)
        status = queue_runs(&plan, err);
    else if (!status)
        status = err->kind == ERROR_INPUT && delivery->attempts >= LAGGING_ATTEMPTS
                     ? record_failure(&plan, err)
                     : -1;
    commit_log_release(&plan.log);
    repository_close(&plan.repository);
    project_release(&plan.project);
    return status;
}
