#include "server/store/queue.h"

#include "common/base/clock.h"
#include "server/store/decisions.h"
#include "server/store/sql.h"

const char *const origin_names[ORIGIN_COUNT] = {"push",     "request", "patch",  "pull",
                                                "backfill", "anchor",  "bisect", "variants"};

int64_t queue_find(struct store *store, const struct placing *placing, bool failed_too,
                   bool cancelled_too)
{
    const struct order *order = placing->order;
    return sql_integer(
        store,
        "SELECT max(id) FROM runs WHERE project_id = ? AND head = ?"
        " AND comparison = ? AND labels = ? AND (? OR verdict IS NOT 'failed')"
        " AND (? OR state != 'cancelled') AND (? OR NOT untrusted OR state = 'queued')",
        VALUES(ID(placing->project->id), TEXT(order->commits[SIDE_HEAD]), TEXT(placing->comparison),
               TEXT(placing->labels), INTEGER(failed_too), INTEGER(cancelled_too),
               INTEGER(order->untrusted)));
}

void queue_join(struct store *store, const struct placing *placing, int64_t id)
{
    const struct order *order = placing->order;
    sql_run(store,
            "UPDATE runs SET priority = max(priority, ?), branch = coalesce(branch, ?),"
            " title = coalesce(title, ?) WHERE id = ? AND state IN ('queued', 'running')",
            VALUES(INTEGER(placing->priority), TEXT(order->branch), TEXT(order->title), ID(id)));
}

void queue_trust(struct store *store, int64_t id)
{
    if (sql_run(store,
                "UPDATE runs SET untrusted = 0, held = 0"
                " WHERE id = ? AND state = 'queued' AND untrusted",
                VALUES(ID(id))))
        sql_announce_run(store, id);
}

void queue_make_official(struct store *store, int64_t id)
{
    if (sql_run(store, "UPDATE runs SET official = 1 WHERE id = ? AND NOT official",
                VALUES(ID(id))))
        sql_announce_run(store, id);
}

bool queue_is_held(struct store *store, int64_t id)
{
    return sql_integer(store, "SELECT held FROM runs WHERE id = ?", VALUES(ID(id)));
}

int64_t queue_insert(struct store *store, const struct placing *placing)
{
    const struct project *project = placing->project;
    const struct order *order = placing->order;
    int64_t inputs_id = order->inputs ? inputs_insert(store, order->inputs) : 0;
    int64_t id = sql_integer(
        store,
        "INSERT INTO runs (project_id, comparison, base, head, base_subject, head_subject,"
        " against_parent, threshold, filters, project_inputs_id, inputs_id, origin, title, branch,"
        " parent_id, priority, created_ms, labels, untrusted, held)"
        " VALUES (?, ?, ?, ?, ?, ?, ?, ?, coalesce(?, ''), ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"
        " RETURNING id",
        VALUES(ID(project->id), TEXT(placing->comparison), TEXT(order->commits[SIDE_BASE]),
               TEXT(order->commits[SIDE_HEAD]), TEXT(order->subjects[SIDE_BASE]),
               TEXT(order->subjects[SIDE_HEAD]), INTEGER(order->against_parent),
               REAL(order->threshold), TEXT(order->filters), ID(project->inputs_id), ID(inputs_id),
               TEXT(origin_names[order->origin]), TEXT(order->title), TEXT(order->branch),
               ID(order->parent_id), INTEGER(placing->priority), INTEGER(clock_unix_ms()),
               TEXT(placing->labels), INTEGER(order->untrusted), INTEGER(placing->held)));
    table_columns_insert(store, id, &order->columns);
    if (order->untrusted && order->submitted_by)
        decision_insert(store, id, DECISION_SUBMIT, order->submitted_by, NULL);
    if (order->untrusted && order->approved_by)
        decision_insert(store, id, DECISION_APPROVE, order->approved_by, NULL);
    return id;
}

bool queue_approve(struct store *store, int64_t id, const char *who)
{
    if (!sql_run(store, "UPDATE runs SET held = 0 WHERE id = ? AND held", VALUES(ID(id))))
        return false;
    decision_insert(store, id, DECISION_APPROVE, who, NULL);
    sql_announce_run(store, id);
    return true;
}

bool queue_cancel(struct store *store, int64_t id, const char *who, const char *why)
{
    if (!sql_run(store,
                 "UPDATE runs SET state = 'cancelled', held = 0, finished_ms = ?"
                 " WHERE id = ? AND state IN ('queued', 'running')",
                 VALUES(INTEGER(clock_unix_ms()), ID(id))))
        return false;
    decision_insert(store, id, DECISION_CANCEL, who, why);
    sql_announce_run(store, id);
    return true;
}

int64_t queue_count_held(struct store *store, int64_t project_id)
{
    return sql_integer(store, "SELECT count(*) FROM runs WHERE held AND project_id = ?",
                       VALUES(ID(project_id)));
}

int64_t queue_count(struct store *store, int64_t project_id, enum run_state state)
{
    return sql_integer(store, "SELECT runs FROM run_counts WHERE state = ? AND project_id = ?",
                       VALUES(TEXT(run_state_names[state]), ID(project_id)));
}

int64_t queue_room(struct store *store, const struct project *project, struct error *err)
{
    int64_t room = QUEUE_LIMIT - queue_count(store, project->id, RUN_QUEUED);
    error_fill(err, ERROR_SYSTEM,
               "%s has reached the limit of %d queued runs; try again when some have finished",
               project->name, QUEUE_LIMIT);
    return room > 0 ? room : 0;
}

bool queue_has_commit(struct store *store, int64_t project_id, const char *head)
{
    return sql_integer(store,
                       "SELECT id FROM runs WHERE project_id = ? AND head = ? AND against_parent"
                       " AND inputs_id IS NULL AND NOT untrusted AND state != 'cancelled' LIMIT 1",
                       VALUES(ID(project_id), TEXT(head))) != 0;
}
