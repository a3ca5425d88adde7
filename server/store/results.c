/* Results are kept in the API's JSON, which no release may break, so a new figure needs no new
 * column. What lists and charts need is copied into rows of its own. */
#include "server/store/results.h"

#include <math.h>

#include "common/base/clock.h"
#include "common/model/run_json.h"
#include "server/store/history_write.h"
#include "server/store/runs.h"
#include "server/store/samples.h"
#include "server/store/sql.h"

static json_t *without_nulls(json_t *object)
{
    const char *key = NULL;
    json_t *value = NULL;
    void *next = NULL;
    json_object_foreach_safe(object, next, key, value)
    {
        if (json_is_null(value))
            json_object_del(object, key);
    }
    return object;
}

static void insert_result(struct store *store, int64_t id, size_t position, const char *variant,
                          const struct result *result)
{
    struct buf json = {0}, blob = {0};
    json_append(&json, without_nulls(result_to_json(result, false)), false);
    sql_run(store,
            "INSERT INTO results (run_id, position, name, json, variant)"
            " VALUES (?, ?, ?, ?, ?)",
            VALUES(ID(id), INTEGER(position), TEXT(result->name), TEXT(json.data), TEXT(variant)));
    if (result->sample_count) {
        samples_pack(result, &blob);
        sql_run(store, "INSERT INTO samples (run_id, position, pairs) VALUES (?, ?, ?)",
                VALUES(ID(id), INTEGER(position), BLOB(&blob)));
    }
    sql_run(store,
            "INSERT INTO verdict_counts (run_id, verdict, results) VALUES (?, ?, 1)"
            " ON CONFLICT DO UPDATE SET results = results + 1",
            VALUES(ID(id), TEXT(verdict_names[result->verdict])));
    buf_release(&json);
    buf_release(&blob);
}

static bool is_worse(const struct result *left, const struct result *right)
{
    bool left_counts = left->gate || left->verdict == VERDICT_FAILED;
    bool right_counts = right->gate || right->verdict == VERDICT_FAILED;
    if (left_counts != right_counts)
        return left_counts;
    if (left->verdict != right->verdict)
        return left->verdict < right->verdict;
    return fabs(left->change) > fabs(right->change);
}

static int64_t worst_position(const struct run *run)
{
    int64_t worst = -1;
    for (size_t i = 0; i < run->result_count; i++)
        if (worst < 0 || is_worse(&run->results[i], &run->results[worst]))
            worst = (int64_t)i;
    return worst;
}

/* The run without its results. The caller frees it. */
static char *report_json(const struct run *run)
{
    struct run bare = *run;
    struct buf json = {0};
    bare.result_count = 0;
    json_append(&json, without_nulls(run_to_json(&bare, true)), false);
    return buf_take(&json);
}

/* Returns false if the run had ended already. */
static bool end_run(struct store *store, int64_t id, const struct run *run, const char *log)
{
    if (!sql_run(store,
                 "UPDATE runs SET state = ?, verdict = ?, error = ?, base_label = ?,"
                 " head_label = ?, worst_position = nullif(?, -1), finished_ms = ?, held = 0"
                 " WHERE id = ? AND state IN ('queued', 'running')",
                 VALUES(TEXT(run_state_names[run->state]), TEXT(verdict_names[run->verdict]),
                        TEXT(run->error), TEXT(run->sides[SIDE_BASE].label),
                        TEXT(run->sides[SIDE_HEAD].label), INTEGER(worst_position(run)),
                        INTEGER(clock_unix_ms()), ID(id))))
        return false;
    char *json = report_json(run);
    sql_run(store, "INSERT INTO reports (run_id, json, log) VALUES (?, ?, ?)",
            VALUES(ID(id), TEXT(json), TEXT(log)));
    free(json);
    return true;
}

void results_insert(struct store *store, int64_t id, const struct run *run, const char *log)
{
    if (!end_run(store, id, run, log))
        return;
    for (size_t i = 0; i < run->result_count; i++)
        insert_result(store, id, i, NULL, &run->results[i]);
    sql_announce_run(store, id); /* the listener may judge the results */
    struct run_record record = {0};
    if (run_record_read(store, id, &record) && run->state == RUN_DONE)
        history_add_run(store, &record, run);
    run_record_release(&record);
}

void results_insert_failure(struct store *store, int64_t id, const struct error *cause)
{
    struct run run = {0};
    run_fail(&run, cause);
    results_insert(store, id, &run, "");
    run_release(&run);
}

void results_insert_table(struct store *store, int64_t id, const struct run *whole,
                          const struct variant_runs *table, const char *log)
{
    if (!end_run(store, id, whole, log))
        return;
    size_t position = 0;
    for (const struct run *run = table->runs; run < table->runs + table->count; run++) {
        char *json = report_json(run);
        sql_run(store,
                "UPDATE variants SET verdict = ?, worst_position = ? + nullif(?, -1), json = ?"
                " WHERE run_id = ? AND name = ?",
                VALUES(TEXT(verdict_names[run->verdict]), INTEGER(position),
                       INTEGER(worst_position(run)), TEXT(json), ID(id), TEXT(run->variant)));
        free(json);
        for (size_t i = 0; i < run->result_count; i++)
            insert_result(store, id, position++, run->variant, &run->results[i]);
    }
    sql_announce_run(store, id);
}

static json_t *parse_column(struct rows *rows)
{
    struct error ignored;
    const char *text = rows_text(rows);
    return json_parse("", text, strlen(text), &ignored);
}

#define RESULTS_OF_RUN                                                                             \
    "SELECT json, CASE WHEN ?2 THEN (SELECT pairs FROM samples s"                                  \
    " WHERE s.run_id = ?1 AND s.position = r.position) END FROM results r WHERE run_id = ?1"

static void read_results(struct rows rows, struct run *into)
{
    while (rows_next(&rows)) {
        struct error ignored;
        size_t size = 0;
        json_t *json = parse_column(&rows);
        const void *blob = rows_blob(&rows, &size);
        if (result_from_json(into, json, &ignored) ||
            (blob && !samples_unpack(&into->results[into->result_count - 1], blob, size)))
            sql_damaged(rows.store, "a result");
        json_decref(json);
    }
}

void results_read_one(struct store *store, int64_t id, int64_t position, bool raw, struct run *into)
{
    read_results(sql_query(store, RESULTS_OF_RUN " AND position = ?3",
                           VALUES(ID(id), INTEGER(raw), INTEGER(position))),
                 into);
}

static void swap_texts(char **left, char **right)
{
    char *held = *left;
    *left = *right;
    *right = held;
}

/* Keeps the server's record of what was compared; a runner's report cannot change it. */
static void replace_with_report(struct run *run, struct run *report)
{
    report->id = run->id;
    if (!report->measured_at) /* a runner of an earlier release does not say */
        swap_texts(&report->measured_at, &run->measured_at);
    if (run->variant)
        swap_texts(&report->variant, &run->variant);
    for (int side = 0; side < SIDE_COUNT; side++) {
        struct run_side *reported = &report->sides[side], *known = &run->sides[side];
        memcpy(reported->commit, known->commit, sizeof known->commit);
        swap_texts(&reported->subject, &known->subject);
        swap_texts(&reported->name, &known->name);
    }
    run_release(run);
    *run = *report;
}

void results_read(struct store *store, struct run *run, bool raw)
{
    char *variant = str_copy(run->variant);
    /* A table that failed as a whole has one report for all its variants. */
    struct rows rows = sql_query(
        store,
        "SELECT coalesce((SELECT json FROM variants WHERE run_id = ?1 AND name = ?2), json)"
        " FROM reports WHERE run_id = ?1",
        VALUES(ID(run->id), TEXT(variant)));
    while (rows_next(&rows)) {
        struct error ignored;
        struct run report = {0};
        json_t *json = parse_column(&rows);
        if (run_from_json(&report, json, &ignored))
            sql_damaged(store, "a run's report");
        replace_with_report(run, &report);
        json_decref(json);
    }
    read_results(sql_query(store, RESULTS_OF_RUN " AND variant IS ?3 ORDER BY position",
                           VALUES(ID(run->id), INTEGER(raw), TEXT(variant))),
                 run);
    free(variant);
}

void results_read_table(struct store *store, int64_t id, bool raw, struct variant_runs *table)
{
    struct table_columns columns = {0};
    table_columns_read(store, id, &columns);
    table->baseline = columns.count ? str_copy(columns.items->name) : NULL;
    for (size_t i = 1; i < columns.count; i++) {
        struct run_record record = {0};
        run_record_read_variant(store, id, columns.items[i].name, &record);
        results_read(store, &record.run, raw);
        *MEM_PUSH(table->runs, table->count) = record.run;
        record.run = (struct run){0};
        run_record_release(&record);
    }
    table_columns_release(&columns);
}

int64_t results_position(struct store *store, int64_t id, const char *variant, const char *name)
{
    return sql_integer(store,
                       "SELECT position + 1 FROM results WHERE run_id = ? AND name = ?"
                       " AND variant IS ?",
                       VALUES(ID(id), TEXT(name), TEXT(variant))) -
           1;
}

int64_t results_worst_regression(struct store *store, int64_t id, const char *variant)
{
    return sql_integer(store,
                       "SELECT position + 1 FROM results WHERE run_id = ?1"
                       " AND (?2 IS NULL OR variant = ?2)"
                       " AND json_extract(json, '$.verdict') = 'regression'"
                       " AND json_extract(json, '$.gate')"
                       " ORDER BY abs(json_extract(json, '$.change')) DESC LIMIT 1",
                       VALUES(ID(id), TEXT(variant))) -
           1;
}

bool results_read_log(struct store *store, int64_t id, struct buf *log)
{
    return sql_text(store, "SELECT log FROM reports WHERE run_id = ?", VALUES(ID(id)), log);
}
