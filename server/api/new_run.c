/* Starting a run through the API. post_run fetches the repository before it answers, so that it
 * can refuse an unknown revision; its route is in LANE_GIT for that reason. */
#include <inttypes.h>
#include <math.h>

#include "common/base/interrupt.h"
#include "common/base/log.h"
#include "common/base/text.h"
#include "server/api/inputs.h"
#include "server/api/route.h"
#include "server/queue/merge_queue.h"
#include "server/queue/repeat.h"
#include "server/repository/repository.h"
#include "server/store/commits.h"
#include "server/store/runs.h"

enum { LONGEST_TEXT = 1000 };

/* An order for the queue, with the memory that it points to. */
struct submission {
    struct order order;
    const char *revisions[SIDE_COUNT];
    char commits[SIDE_COUNT][GIT_HASH_SIZE];
    char *subjects[SIDE_COUNT];
    struct buf filters, inputs;
};

static int read_class(const struct call *call, struct order *order, struct error *err)
{
    if (member_text(call->body, "labels", LONGEST_TEXT, &order->labels, err))
        return -1;
    struct strlist classes = {0};
    queue_classes(&call->project, &classes);
    bool known = !order->labels || strlist_has(&classes, order->labels);
    strlist_release(&classes);
    return known ? 0
                 : error_set(err, ERROR_INPUT, "\"%s\" is not one of the machine classes of %s",
                             order->labels, call->project.name);
}

static int read_body(struct call *call, struct submission *submission, struct error *err)
{
    static const char *const known[] = {"base",    "head",   "title",   "threshold", "filters",
                                        "patches", "both",   "config",  "parent",    "again",
                                        "files",   "labels", "variants"};
    json_t *body = call->body;
    struct order *order = &submission->order;
    if (members_check(body, known, COUNT_OF(known), err) ||
        member_text(body, "base", LONGEST_TEXT, &submission->revisions[SIDE_BASE], err) ||
        member_text(body, "head", LONGEST_TEXT, &submission->revisions[SIDE_HEAD], err) ||
        member_text(body, "title", LONGEST_TEXT, &order->title, err) ||
        read_class(call, order, err) || member_filters(body, &submission->filters, err) ||
        inputs_from_body(body, &submission->inputs, err))
        return -1;
    order->filters = submission->filters.data;
    order->inputs = submission->inputs.data;
    bool patched = json_array_size(json_object_get(body, "patches")) ||
                   json_array_size(json_object_get(body, "files"));
    bool table = member_given(body, "variants");
    if (table && (patched || submission->revisions[SIDE_HEAD]))
        return error_set(err, ERROR_INPUT,
                         "\"variants\" take the place of \"head\", \"patches\" and \"files\"; "
                         "patches for all of them go in \"both\"");
    order->origin = table ? ORIGIN_VARIANTS : patched ? ORIGIN_PATCH : ORIGIN_API;
    order->untrusted = inputs_bring_code(body);
    order->approved_by = call->grant.role == ROLE_ADMIN ? call->who : NULL;
    order->submitted_by = call->who;
    order->again = json_is_true(json_object_get(body, "again"));
    order->threshold = json_get_figure(body, "threshold");
    order->official = !submission->revisions[SIDE_BASE] && !order->filters && !order->inputs &&
                      isnan(order->threshold);
    order->parent_id = json_get_integer(body, "parent");
    if (member_given(body, "threshold") && !(order->threshold >= 0))
        return error_set(err, ERROR_INPUT, "\"threshold\" must be a number of percent, such as 2");
    if (member_given(body, "parent") &&
        run_project_id(call->store, order->parent_id) != call->project.id)
        return error_set(err, ERROR_INPUT, "\"parent\" must be the id of a run of this project");
    if (!submission->revisions[SIDE_HEAD] && order->origin == ORIGIN_API)
        return error_set(err, ERROR_INPUT,
                         "say what to measure, with \"head\", \"patches\" or \"variants\"");
    return 0;
}

static int find_default_base(struct call *call, struct repository *repository,
                             struct submission *submission, struct error *err)
{
    char tip[GIT_HASH_SIZE], *base = submission->commits[SIDE_BASE],
                             *head = submission->commits[SIDE_HEAD];
    bool landed = mainline_position(call->store, call->project.id, head);
    if (!landed && merge_queue_base(call->store, call->project.id, repository, head, base))
        return 0;
    if (!landed)
        return repository_tip(repository, &call->project, tip, err)
                   ? -1
                   : repository_fork_point(repository, head, base, err);
    if (!repository_parent(repository, head, base))
        return error_set(err, ERROR_INPUT,
                         "%.12s is the first commit, so there is nothing to compare it with", head);
    return 0;
}

static int resolve(struct call *call, struct repository *repository, struct submission *submission,
                   struct error *err)
{
    char *base = submission->commits[SIDE_BASE], *head = submission->commits[SIDE_HEAD];
    for (int side = 0; side < SIDE_COUNT; side++)
        if (submission->revisions[side] &&
            mirror_resolve(&repository->mirror, submission->revisions[side],
                           submission->commits[side], err))
            return -1;
    if (!*base && submission->order.origin == ORIGIN_PATCH) /* only the patches are on trial */
        memcpy(base, head, GIT_HASH_SIZE);
    if (!*base && (*head ? find_default_base(call, repository, submission, err)
                         : repository_tip(repository, &call->project, base, err)))
        return -1;
    if (!*head)
        memcpy(head, base, GIT_HASH_SIZE);
    return 0;
}

static const char *find_branch(struct call *call, struct repository *repository,
                               const struct submission *submission)
{
    if (submission->order.origin != ORIGIN_API)
        return NULL;
    if (mainline_position(call->store, call->project.id, submission->commits[SIDE_HEAD]))
        return call->project.branch;
    struct error ignored;
    char *ref = str_format("refs/heads/%s", submission->revisions[SIDE_HEAD]);
    int missing = git_run(&repository->mirror.git, GIT_ARGS("show-ref", "--verify", "-q", ref),
                          NULL, NULL, &ignored);
    free(ref);
    return missing ? NULL : submission->revisions[SIDE_HEAD];
}

/* A variant without a revision is at the base. */
static int resolve_variants(const json_t *variants, struct repository *repository,
                            struct submission *submission, struct error *err)
{
    struct order *order = &submission->order;
    for (size_t i = 0; i < json_array_size(variants); i++) {
        const char *revision = json_get_text(json_array_get(variants, i), "rev");
        struct table_column *column = MEM_PUSH(order->columns.items, order->columns.count);
        column->name = str_copy(json_get_text(json_array_get(variants, i), "name"));
        memcpy(column->commit, submission->commits[SIDE_BASE], GIT_HASH_SIZE);
        if (revision && mirror_resolve(&repository->mirror, revision, column->commit, err))
            return error_wrap(err, "the variant %s", column->name);
        column->subject = git_subject(&repository->mirror.git, column->commit);
        order->untrusted |= revision && !repository_is_trusted(repository, column->commit);
    }
    return 0;
}

static int resolve_commits(struct call *call, struct submission *submission, struct error *err)
{
    struct repository repository;
    struct order *order = &submission->order;
    int status =
        repository_open(&repository, call->api->data_dir, call->store, &call->project, err);
    if (!status)
        status = resolve(call, &repository, submission, err);
    if (!status)
        status =
            resolve_variants(json_object_get(call->body, "variants"), &repository, submission, err);
    if (!status) {
        char parent[GIT_HASH_SIZE];
        for (int side = 0; side < SIDE_COUNT; side++) {
            order->commits[side] = submission->commits[side];
            order->subjects[side] = submission->subjects[side] =
                git_subject(&repository.mirror.git, submission->commits[side]);
        }
        order->against_parent = repository_parent(&repository, order->commits[SIDE_HEAD], parent) &&
                                text_equal(parent, order->commits[SIDE_BASE]);
        order->branch = find_branch(call, &repository, submission);
        for (int side = 0; side < SIDE_COUNT; side++)
            order->untrusted |= !repository_is_trusted(&repository, order->commits[side]);
    }
    repository_close(&repository);
    return interrupt_check(err) ? -1 : status;
}

/* Queues `order`, or else `repeated` anew. */
static void place(struct call *call, const struct order *order, const struct run_record *repeated)
{
    struct error full;
    struct placed placed;
    store_begin(call->store);
    int status = order ? queue_place(call->store, &call->project, order, &placed, &full)
                       : queue_repeat(call->store, &call->project, repeated, &placed, &full);
    if (!call_commit(call))
        return;
    if (status) {
        reply_failure(call->request, 429, &full);
        return;
    }
    json_t *ids = json_array();
    for (size_t i = 0; i < placed.count; i++)
        json_array_append_new(ids, json_integer(placed.ids[i]));
    if (placed.made)
        log_event("%s: run %" PRId64 " was asked for", call->project.name, placed.ids[0]);
    reply_json(call->request, 202,
               json_pack("{sI sb so sb}", "id", (json_int_t)placed.ids[0], "joined", !placed.made,
                         "ids", ids, "held", placed.held));
}

void call_place_order(struct call *call, const struct order *order)
{
    place(call, order, NULL);
}

void post_run(struct call *call)
{
    struct submission submission = {.filters.limit = 64 * KIB};
    struct error err;
    if (read_body(call, &submission, &err) || resolve_commits(call, &submission, &err))
        reply_failure(call->request, 424, &err);
    else
        place(call, &submission.order, NULL);
    for (int side = 0; side < SIDE_COUNT; side++)
        free(submission.subjects[side]);
    table_columns_release(&submission.order.columns);
    buf_release(&submission.filters);
    buf_release(&submission.inputs);
}

void post_again(struct call *call)
{
    struct run_record record = {0};
    run_record_read(call->store, call->run_id, &record);
    project_read(call->store, record.project_id, &call->project);
    if (!run_is_finished(&record.run))
        reply_error(call->request, 409, "run %" PRId64 " has not finished yet", call->run_id);
    else if (!*record.run.sides[SIDE_BASE].commit)
        reply_error(call->request, 409, "run %" PRId64 " has no base to be compared with",
                    call->run_id);
    else
        place(call, NULL, &record);
    run_record_release(&record);
}
