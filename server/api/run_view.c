#include "server/api/run_view.h"

#include "common/base/clock.h"
#include "common/model/run_json.h"
#include "common/report/gate_json.h"
#include "common/report/variants_json.h"
#include "server/notify/run_status.h"
#include "server/queue/forecast.h"
#include "server/queue/live.h"
#include "server/store/acceptances.h"
#include "server/store/leases.h"
#include "server/store/results.h"
#include "server/store/runs.h"
#include "server/store/thinning.h"

enum { SILENT_AFTER_MS = 5000 }; /* a runner renews its lease at least once a second */

/* Returns the members `keys` of `whole`, and drops the caller's reference to that. */
static json_t *pick(json_t *whole, const char *const *keys)
{
    json_t *part = json_object();
    for (; *keys; keys++)
        json_object_set(part, *keys, json_object_get(whole, *keys));
    json_decref(whole);
    return part;
}

static json_t *outcome_at(struct call *call, const struct run_record *record, int64_t position)
{
    static const char *const keys[] = {"name",    "verdict", "unit", "better", "change",
                                       "compare", "low",     "high", NULL};
    struct run holder = {0};
    results_read_one(call->store, record->run.id, position, false, &holder);
    json_t *worst =
        holder.result_count ? pick(result_to_json(holder.results, false), keys) : json_null();
    run_release(&holder);
    return worst;
}

/* What a failed run's worst result would hide. */
static json_t *regression_beside_failure(struct call *call, const struct run_record *record)
{
    return record->run.verdict == VERDICT_FAILED && record->counts[VERDICT_REGRESSION]
               ? outcome_at(
                     call, record,
                     results_worst_regression(call->store, record->run.id, record->run.variant))
               : json_null();
}

static bool is_silent(struct call *call, const struct run *run)
{
    return live_silence_ms(call->api->live, run->id) > SILENT_AFTER_MS;
}

static json_t *progress(struct call *call, const struct run *run)
{
    if (run->state != RUN_RUNNING)
        return json_null();
    double fraction = 0;
    char *activity = live_progress(call->api->live, run->id, &fraction);
    json_t *object =
        json_pack("{so so sb sI}", "activity", json_text(activity ? activity : "Starting"),
                  "fraction", json_figure(fraction), "silent", is_silent(call, run), "lease_ms",
                  (json_int_t)call->api->options->lease_ms);
    free(activity);
    return object;
}

static int64_t queue_position(struct call *call, const struct run_record *record)
{
    return record->run.state == RUN_QUEUED && !record->held
               ? forecast_position(call_forecast(call), record->run.id)
               : 0;
}

/* How many times an ordinary run's work it is. */
static int64_t comparisons_in(const struct run_record *record)
{
    return record->columns.count ? (int64_t)record->columns.count - 1 : 1;
}

/* A guess from the project's latest runs, or from how far this one has come; 0 if neither tells. */
static int64_t running_end_ms(struct call *call, const struct run_record *record)
{
    int64_t now_ms = clock_unix_ms(),
            usual_ms = runs_usual_ms(call->store, record->project_id) * comparisons_in(record);
    if (record->started_ms + usual_ms > now_ms)
        return record->started_ms + usual_ms;
    double fraction = 0;
    free(live_progress(call->api->live, record->run.id, &fraction));
    return fraction > 0.1
               ? record->started_ms + (int64_t)((double)(now_ms - record->started_ms) / fraction)
               : 0;
}

static void find_first_free_runner(struct call *call)
{
    struct running_run *running = leases_running(call->store, &call->busy_runners);
    int64_t now_ms = clock_unix_ms();
    call->first_free_ms = call->busy_runners ? INT64_MAX : now_ms;
    for (size_t i = 0; i < call->busy_runners; i++) {
        struct run_record record = {0};
        run_record_read(call->store, running[i].id, &record);
        int64_t end_ms = running_end_ms(call, &record);
        if (end_ms < call->first_free_ms)
            call->first_free_ms = end_ms ? end_ms : now_ms;
        run_record_release(&record);
    }
    free(running);
}

static int64_t expected_end_ms(struct call *call, const struct run_record *record)
{
    if (record->run.state == RUN_RUNNING)
        return is_silent(call, &record->run) ? 0 : running_end_ms(call, record);
    int64_t position = queue_position(call, record);
    struct forecast_step step;
    bool takeable =
        position && forecast_at(call_forecast(call), position, &step) && step.wait >= WAIT_TURN;
    int64_t usual_ms = takeable ? runs_usual_ms(call->store, record->project_id) : 0;
    if (!usual_ms)
        return 0;
    if (!call->first_free_ms)
        find_first_free_runner(call);
    int64_t runners = call->busy_runners ? (int64_t)call->busy_runners : 1;
    return call->first_free_ms + usual_ms * (comparisons_in(record) + (position - 1) / runners);
}

static void add_pull_request(int64_t number, const char *title, const char *url, void *object)
{
    json_object_set_new(object, "request",
                        json_pack("{sI so so}", "number", (json_int_t)number, "title",
                                  json_text(title), "url", json_text(url)));
}

static json_t *decision_to_json(const struct run_decision *decision)
{
    return json_pack("{so so sI}", "by", json_text(decision->who), "reason",
                     json_text(decision->reason), "at_ms", (json_int_t)decision->decided_ms);
}

static json_t *acceptance_to_json(const struct acceptance *acceptance)
{
    json_t *object = decision_to_json(&acceptance->decision);
    json_object_set_new(object, "run", json_integer(acceptance->run_id));
    return object;
}

static void add_decisions(json_t *object, struct call *call, const struct run_record *record)
{
    static const struct {
        const char *key;
        enum decision_kind kind;
    } own[] = {{"approved", DECISION_APPROVE},
               {"cancelled", DECISION_CANCEL},
               {"withdrawn", DECISION_WITHDRAW}};
    for (size_t i = 0; i < COUNT_OF(own); i++) {
        struct run_decision decision = {0};
        bool found = decision_read(call->store, record->run.id, own[i].kind, &decision);
        json_object_set_new(object, own[i].key, found ? decision_to_json(&decision) : json_null());
        decision_release(&decision);
    }
    struct acceptance acceptance = {0};
    bool whole = json_object_get(object, "results") != NULL;
    if (whole || record->run.verdict == VERDICT_REGRESSION)
        acceptance_read(call->store, record->run.id, &acceptance);
    json_object_set_new(object, "accepted",
                        acceptance.covers ? acceptance_to_json(&acceptance) : json_null());
    json_object_set_new(object, "acceptance_exceeded",
                        acceptance.exceeded ? acceptance_to_json(&acceptance) : json_null());
    if (whole)
        json_object_set_new(object, "accepted_losses", accepted_losses_to_json(&acceptance.losses));
    json_object_set_new(object, "gate",
                        gate_to_json(run_status_gate(call->store, record, &acceptance)));
    acceptance_release(&acceptance);
}

json_t *labels_to_json(const char *labels)
{
    struct strlist list = {0};
    if (labels)
        strlist_split(&list, labels, strlen(labels), ',');
    json_t *array = json_texts(&list);
    strlist_release(&list);
    return array;
}

static json_t *columns_to_json(struct call *call, const struct run_record *record)
{
    json_t *list = json_array();
    for (size_t i = 0; i < record->columns.count; i++) {
        const struct table_column *column = &record->columns.items[i];
        const char *verdict =
            column->verdict < VERDICT_COUNT ? verdict_names[column->verdict] : NULL;
        json_array_append_new(list,
                              json_pack("{so ss so so so}", "name", json_text(column->name),
                                        "commit", column->commit, "subject",
                                        json_text(column->subject), "verdict", json_text(verdict),
                                        "worst", outcome_at(call, record, column->worst_position)));
    }
    return list;
}

static json_t *add_record(json_t *object, struct call *call, const struct run_record *record)
{
    json_t *counts = json_object();
    for (int verdict = 0; verdict < VERDICT_COUNT; verdict++)
        json_object_set_new(counts, verdict_names[verdict], json_integer(record->counts[verdict]));
    json_object_set_new(object, "project", json_text(record->project));
    json_object_set_new(object, "title", json_text(record->title));
    json_object_set_new(object, "branch", json_text(record->branch));
    json_object_set_new(object, "origin", json_text(record->origin));
    json_object_set_new(object, "parent", json_nonzero(record->parent_id));
    json_object_set_new(object, "threshold", json_figure(record->threshold));
    json_object_set_new(object, "filters", json_texts(&record->filters));
    json_object_set_new(object, "created_ms", json_nonzero(record->created_ms));
    json_object_set_new(object, "started_ms", json_nonzero(record->started_ms));
    json_object_set_new(object, "finished_ms", json_nonzero(record->finished_ms));
    json_object_set_new(object, "runner", json_text(record->runner));
    json_object_set_new(object, "progress", progress(call, &record->run));
    json_object_set_new(object, "queue_position", json_nonzero(queue_position(call, record)));
    json_object_set_new(object, "expected_end_ms", json_nonzero(expected_end_ms(call, record)));
    json_object_set_new(object, "labels", labels_to_json(record->labels));
    json_object_set_new(object, "untrusted", json_boolean(record->untrusted));
    json_object_set_new(object, "held", json_boolean(record->held));
    json_object_set_new(object, "request", json_null());
    run_pull_visit(call->store, record->run.id, add_pull_request, object);
    add_decisions(object, call, record);
    json_object_set_new(object, "columns", columns_to_json(call, record));
    json_object_set_new(object, "counts", counts);
    json_object_set_new(object, "worst", outcome_at(call, record, record->worst_position));
    json_object_set_new(object, "also_regressed", regression_beside_failure(call, record));
    return object;
}

json_t *run_view_summary(struct call *call, int64_t id)
{
    static const char *const keys[] = {"id", "state", "verdict", "base", "head", "error", NULL};
    struct run_record record = {0};
    json_t *summary = run_record_read(call->store, id, &record)
                          ? add_record(pick(run_to_json(&record.run, false), keys), call, &record)
                          : json_null();
    run_record_release(&record);
    return summary;
}

static void add_restart(const struct restart *restart, void *list)
{
    json_array_append_new(list,
                          json_pack("{so so sI so}", "runner", json_text(restart->runner), "cause",
                                    json_text(restart->cause), "at_ms",
                                    (json_int_t)restart->ended_ms, "log", json_text(restart->log)));
}

/* A gate waits for these too, so one run's answer is not yet the change's. */
static json_t *other_classes(struct call *call, int64_t id)
{
    static const char *const keys[] = {"id", "labels", "gate", NULL};
    size_t count = 0;
    int64_t *ids = runs_of_other_classes(call->store, id, &count);
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(list, pick(run_view_summary(call, ids[i]), keys));
    free(ids);
    return list;
}

static void add_table(json_t *whole, struct call *call, const struct run *run, bool raw)
{
    struct variant_runs table = {0};
    results_read_table(call->store, run->id, raw, &table);
    json_object_update_new(whole, variants_report_to_json(&table, raw, false));
    if (run->state != RUN_DONE)
        json_object_set_new(whole, "headline", json_null());
    variant_runs_release(&table);
}

json_t *run_view_whole(struct call *call, struct run_record *record, bool raw)
{
    int64_t id = record->run.id;
    results_read(call->store, &record->run, raw);
    json_t *whole = add_record(run_to_json(&record->run, raw), call, record);
    if (run_record_is_table(record))
        add_table(whole, call, &record->run, raw);
    json_t *restarts = json_array();
    restarts_visit(call->store, id, add_restart, restarts);
    json_object_set_new(whole, "restarts", restarts);
    json_object_set_new(whole, "other_classes", other_classes(call, id));
    struct thinned thinned = thinning_read(call->store, id);
    json_object_set_new(whole, "samples_thinned_ms", json_nonzero(thinned.samples_ms));
    json_object_set_new(whole, "log_removed_ms", json_nonzero(thinned.log_ms));
    return whole;
}
