/* Reading alerts, accepting one, and asking for its bisection. */
#include <inttypes.h>
#include <math.h>

#include "common/base/log.h"
#include "common/base/text.h"
#include "common/base/url.h"
#include "server/api/history.h"
#include "server/history/bisecting.h"
#include "server/history/title.h"

enum { USUAL_ALERTS = 50, MOST_ALERTS = 200, LISTED_RESULTS = 5, LONGEST_REASON = 2000 };
enum { MOST_COMMITS = 256 };

static json_t *result_of_alert(const struct alert_result *result)
{
    json_t *fixed = json_null();
    if (result->ending) {
        fixed = json_pack("{so sn sn sn}", "how", json_text(result->ending), "commit", "subject",
                          "date_ms");
        json_object_update_new(fixed, commit_to_json(&result->ending_commit));
    }
    return json_pack("{so so so so so so so so so}", "name", json_text(result->name), "unit",
                     json_text(result->unit), "better", json_text(better_name(result->better)),
                     "change", json_rounded(result->change), "compare",
                     json_rounded(result->compare), "low", json_rounded(result->low), "high",
                     json_rounded(result->high), "run", json_nonzero(result->run_id), "fixed",
                     fixed);
}

static json_t *step_to_json(struct store *store, const struct bisection_record *bisection,
                            size_t index)
{
    struct run_record record = {0};
    struct known_commit sides[SIDE_COUNT] = {0};
    const struct result *result = bisecting_read_step(store, bisection, index, &record);
    const struct run *run = &record.run;
    for (int side = 0; side < SIDE_COUNT; side++)
        known_commit_find(store, bisection->project_id, run->sides[side].commit, &sides[side]);
    struct interval interval = result ? result->interval : (struct interval){NAN, NAN, NAN};
    bool judged = run->state == RUN_DONE || run->state == RUN_FAILED;
    json_t *step = json_pack(
        "{sI ss so so so so so so so}", "run", (json_int_t)run->id, "state",
        run_state_names[run->state], "base", commit_to_json(&sides[SIDE_BASE]), "head",
        commit_to_json(&sides[SIDE_HEAD]), "commits",
        json_nonzero(known_commits_apart(&sides[SIDE_BASE], &sides[SIDE_HEAD])), "verdict",
        json_text(judged ? verdict_names[result ? result->verdict : VERDICT_FAILED] : NULL),
        "compare", json_figure(interval.compare), "low", json_figure(interval.low), "high",
        json_figure(interval.high));
    for (int side = 0; side < SIDE_COUNT; side++)
        known_commit_release(&sides[side]);
    run_record_release(&record);
    return step;
}

static json_t *bisection_to_json(struct store *store, const struct bisection_record *bisection,
                                 bool whole)
{
    if (!bisection->alert_id)
        return json_null();
    json_t *culprits = json_array(), *steps = json_array();
    for (size_t i = 0; i < bisection->culprit_count; i++) {
        const struct culprit *culprit = &bisection->culprits[i];
        json_array_append_new(
            culprits, json_pack("{so so so so}", "from", commit_to_json(&culprit->from), "to",
                                commit_to_json(&culprit->to), "commits",
                                json_nonzero(known_commits_apart(&culprit->from, &culprit->to)),
                                "compare", json_rounded(culprit->compare)));
    }
    for (size_t i = 0; whole && i < bisection->run_count; i++)
        json_array_append_new(steps, step_to_json(store, bisection, i));
    return json_pack("{ss so sI sI so so so}", "state", bisection_state_names[bisection->state],
                     "name", json_text(bisection->name), "most_runs",
                     (json_int_t)bisection->most_runs, "runs", (json_int_t)bisection->run_count,
                     "note", json_text(bisection->note), "culprits", culprits, "steps", steps);
}

/* With those that were never measured, which a history lacks. */
static json_t *commits_to_json(struct store *store, const struct alert *alert)
{
    json_t *list = json_array();
    for (int64_t i = 1; i <= alert->commits && i <= MOST_COMMITS; i++) {
        struct known_commit commit = {0};
        known_commit_at(store, alert->project_id, alert->from.position + i, &commit);
        json_array_append_new(list, commit_to_json(&commit));
        known_commit_release(&commit);
    }
    return list;
}

static json_t *alert_to_json(struct store *store, int64_t id, bool whole)
{
    struct alert alert = {0};
    struct bisection_record bisection = {0};
    alert_read_worst(store, id, whole ? INT64_MAX : LISTED_RESULTS, &alert);
    bisection_record_read(store, alert.id, &bisection);
    json_t *results = json_array();
    for (size_t i = 0; i < alert.result_count; i++)
        json_array_append_new(results, result_of_alert(&alert.results[i]));
    char *title = alert_title(&alert);
    json_t *accepted =
        alert.accepted_ms
            ? json_pack("{so so sI}", "by", json_text(alert.accepted_by), "reason",
                        json_text(alert.accepted_reason), "at_ms", (json_int_t)alert.accepted_ms)
            : json_null();
    json_t *object = json_pack(
        "{sI so ss ss so so so so so so so so so so sI so sb so}", "id", (json_int_t)alert.id,
        "project", json_text(alert.project), "state", alert_state_names[alert.state], "source",
        alert_source_names[alert.source], "title", json_text(title), "machine",
        machine_to_json(alert.machine, alert.cpu), "from", commit_to_json(&alert.from), "to",
        commit_to_json(&alert.to), "commits", json_nonzero(alert.commits), "culprit",
        alert.commits == 1 ? commit_to_json(&alert.to) : json_null(), "run",
        json_nonzero(alert.run_id), "created_ms", json_nonzero(alert.created_ms), "fixed_ms",
        json_nonzero(alert.fixed_ms), "accepted", accepted, "result_count",
        (json_int_t)alert.all_results, "results", results, "can_bisect",
        bisecting_is_possible(&alert, &bisection), "bisection",
        bisection_to_json(store, &bisection, whole));
    if (whole)
        json_object_set_new(object, "commit_list", commits_to_json(store, &alert));
    free(title);
    bisection_record_release(&bisection);
    alert_release(&alert);
    return object;
}

struct finding {
    struct alert_query query;
    int64_t *ids;
    size_t count;
};

static void find_in_project(struct call *call, const struct project *project, void *context)
{
    struct finding *finding = context;
    finding->query.project_id = project->id;
    alerts_find(call->store, &finding->query, &finding->ids, &finding->count);
}

static int newest_first(const void *left, const void *right)
{
    int64_t one = *(const int64_t *)left, two = *(const int64_t *)right;
    return (one < two) - (one > two);
}

static json_t *next_page(const struct call *call, const struct alert_query *query, int64_t limit,
                         int64_t last_id)
{
    struct buf path = {0};
    buf_printf(&path, "%s?limit=%" PRId64 "&before=%" PRId64, call->request->path, limit, last_id);
    if (query->state)
        buf_printf(&path, "&state=%s", query->state);
    if (query->run_id)
        buf_printf(&path, "&run=%" PRId64, query->run_id);
    if (query->name) {
        buf_puts(&path, "&name=");
        url_append_encoded(&path, query->name, "");
    }
    json_t *next = json_text(path.data);
    buf_release(&path);
    return next;
}

static bool read_query(struct call *call, struct alert_query *query, int64_t *limit)
{
    query->state = httpd_parameter(call->request, "state");
    query->name = httpd_parameter(call->request, "name");
    bool known = !query->state;
    for (int state = 0; state < ALERT_STATE_COUNT; state++)
        known |= text_equal(query->state, alert_state_names[state]);
    if (!known)
        reply_error(call->request, 400, "state: it must be open, accepted or fixed");
    return known && call_number(call, "limit", MOST_ALERTS, limit) &&
           call_number(call, "before", INT64_MAX, &query->before_id) &&
           call_number(call, "run", INT64_MAX, &query->run_id);
}

void get_alerts(struct call *call)
{
    struct finding finding = {0};
    int64_t limit = USUAL_ALERTS;
    if (!read_query(call, &finding.query, &limit))
        return;
    finding.query.limit = limit + 1;
    if (call->project.id)
        find_in_project(call, &call->project, &finding);
    else
        call_each_project(call, find_in_project, &finding);
    if (finding.ids)
        qsort(finding.ids, finding.count, sizeof *finding.ids, newest_first);
    json_t *alerts = json_array(), *next = json_null();
    for (size_t i = 0; finding.ids && i < finding.count && i <= (size_t)limit; i++)
        if (i < (size_t)limit)
            json_array_append_new(alerts, alert_to_json(call->store, finding.ids[i], false));
        else
            next = next_page(call, &finding.query, limit, finding.ids[i - 1]);
    reply_json(call->request, 200, json_pack("{so so}", "alerts", alerts, "next", next));
    free(finding.ids);
}

/* The path names no project, so the router's checks of one are made here. */
static bool find_alert(struct call *call, bool to_write, struct alert *alert)
{
    if (!alert_read_worst(call->store, call->item_id, 0, alert) ||
        !call_may_see(call, alert->project_id)) {
        const char *rest = call->request->path + strlen("/api/v1/alerts/");
        char *name = str_slice(rest, strcspn(rest, "/"));
        call_reply_unknown(call, "alert", name);
        free(name);
    } else if (to_write && call->grant.project_id && call->grant.project_id != alert->project_id) {
        reply_error(call->request, 403, "the token belongs to another project");
    }
    return !call->request->reply.status;
}

void get_alert(struct call *call)
{
    struct alert alert = {0};
    if (find_alert(call, false, &alert))
        reply_json(call->request, 200, alert_to_json(call->store, alert.id, true));
    alert_release(&alert);
}

void post_alert_accept(struct call *call)
{
    struct alert alert = {0};
    struct error err;
    const char *reason = NULL;
    if (member_text(call->body, "reason", LONGEST_REASON, &reason, &err)) {
        reply_failure(call->request, 400, &err);
        return;
    }
    if (!reason || !reason[strspn(reason, " \t\r\n")]) {
        reply_error(call->request, 400, "say why the loss is acceptable, in \"reason\"");
        return;
    }
    store_begin(call->store);
    bool found = find_alert(call, true, &alert);
    bool accepted = found && alert_accept(call->store, alert.id, call->who, reason);
    if (accepted)
        reply_json(call->request, 200, alert_to_json(call->store, alert.id, true));
    else if (found)
        reply_error(call->request, 409, "alert %" PRId64 " is already %s", alert.id,
                    alert_state_names[alert.state]);
    if (call_commit(call) && accepted)
        log_event("%s: alert %" PRId64 " was accepted by %s", alert.project, alert.id, call->who);
    alert_release(&alert);
}

void post_alert_bisect(struct call *call)
{
    struct alert alert = {0};
    struct bisection_record bisection = {0};
    store_begin(call->store);
    if (find_alert(call, true, &alert)) {
        bisection_record_read(call->store, alert.id, &bisection);
        if (bisecting_is_possible(&alert, &bisection)) {
            bisecting_start(call->store, &alert);
            reply_json(call->request, 202, alert_to_json(call->store, alert.id, true));
        } else {
            reply_error(call->request, 409, "alert %" PRId64 " %s", alert.id,
                        alert.state != ALERT_OPEN ? "is not open"
                        : alert.commits > 1       ? "is being bisected already"
                                                  : "does not span several commits of the branch");
        }
    }
    call_commit(call);
    bisection_record_release(&bisection);
    alert_release(&alert);
}
