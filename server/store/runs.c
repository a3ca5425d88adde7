#include "server/store/runs.h"

#include "common/base/text.h"
#include "server/store/sql.h"

static void read_row(struct rows *rows, struct run_record *record)
{
    struct run *run = &record->run;
    run->id = rows_integer(rows);
    run->state = rows_word(rows, run_state_names, RUN_STATE_COUNT);
    run->verdict = rows_word(rows, verdict_names, VERDICT_COUNT);
    if (run->state == RUN_STATE_COUNT || run->verdict == VERDICT_COUNT) {
        sql_damaged(rows->store, "a run");
        run->state = RUN_FAILED;
        run->verdict = VERDICT_FAILED;
    }
    run->error = str_copy(rows_text(rows));
    for (struct run_side *side = run->sides; side < run->sides + SIDE_COUNT; side++) {
        snprintf(side->commit, sizeof side->commit, "%s", rows_text(rows));
        side->subject = str_copy(rows_text(rows));
        side->label = str_copy(rows_text(rows));
    }
    record->project_id = rows_integer(rows);
    record->parent_id = rows_integer(rows);
    record->project_inputs_id = rows_integer(rows);
    record->inputs_id = rows_integer(rows);
    record->project = str_copy(rows_text(rows));
    record->origin = str_copy(rows_text(rows));
    record->title = str_copy(rows_text(rows));
    record->branch = str_copy(rows_text(rows));
    record->runner = str_copy(rows_text(rows));
    record->labels = str_copy(rows_text(rows));
    record->untrusted = rows_integer(rows);
    record->held = rows_integer(rows);
    record->official = rows_integer(rows);
    record->against_parent = rows_integer(rows);
    record->threshold = rows_real(rows);
    const char *filters = rows_text(rows);
    strlist_split(&record->filters, filters, strlen(filters), '\n');
    record->created_ms = rows_integer(rows);
    record->started_ms = rows_integer(rows);
    record->finished_ms = rows_integer(rows);
    record->worst_position = rows_integer(rows);
    run->measured_at = str_copy(rows_text(rows));
}

/* The default branch's name goes only to the base of another branch: it would not tell two of its
 * own commits apart. */
static void read_names(struct store *store, struct run_record *record)
{
    struct rows rows =
        sql_query(store,
                  "SELECT coalesce(q.target_branch,"
                  "  (SELECT max(name) FROM tags WHERE project_id = p.id AND hash = r.base),"
                  "  CASE WHEN r.branch IS NOT p.branch AND"
                  "  (SELECT position FROM commits WHERE project_id = p.id AND hash = r.base)"
                  "  THEN p.branch END),"
                  " CASE WHEN r.origin = 'patch' THEN 'patched'"
                  "  ELSE coalesce(nullif(r.branch, p.branch), 'request ' || q.number,"
                  "  (SELECT max(name) FROM tags WHERE project_id = p.id AND hash = r.head)) END"
                  " FROM runs r JOIN projects p ON p.id = r.project_id"
                  " LEFT JOIN request_runs ON run_id = r.id AND r.origin = 'pull'"
                  " LEFT JOIN requests q ON q.id = request_id WHERE r.id = ? LIMIT 1",
                  VALUES(ID(record->run.id)));
    while (rows_next(&rows))
        for (int side = 0; side < SIDE_COUNT; side++)
            record->run.sides[side].name = str_copy(rows_text(&rows));
}

static void read_counts(struct rows rows, struct run_record *record)
{
    memset(record->counts, 0, sizeof record->counts);
    while (rows_next(&rows)) {
        int verdict = rows_word(&rows, verdict_names, VERDICT_COUNT);
        if (verdict < VERDICT_COUNT)
            record->counts[verdict] = (int)rows_integer(&rows);
    }
}

bool run_record_read(struct store *store, int64_t id, struct run_record *record)
{
    struct rows rows =
        sql_query(store,
                  "SELECT r.id, state, coalesce(verdict, 'failed'), r.error,"
                  " base, base_subject, base_label, head, head_subject, head_label,"
                  " project_id, parent_id, project_inputs_id, r.inputs_id,"
                  " p.name, origin, title, r.branch, runner, labels, untrusted, held, official,"
                  " against_parent, threshold, filters,"
                  " created_ms, started_ms, finished_ms, coalesce(worst_position, -1),"
                  " strftime('%Y-%m-%dT%H:%M:%SZ', started_ms / 1000, 'unixepoch')"
                  " FROM runs r JOIN projects p ON p.id = r.project_id WHERE r.id = ?",
                  VALUES(ID(id)));
    while (rows_next(&rows))
        read_row(&rows, record);
    read_names(store, record);
    read_counts(sql_query(store, "SELECT verdict, results FROM verdict_counts WHERE run_id = ?",
                          VALUES(ID(id))),
                record);
    if (text_equal(record->origin, origin_names[ORIGIN_VARIANTS]))
        table_columns_read(store, id, &record->columns);
    return record->run.id != 0;
}

static void set_side(struct run_side *side, const struct table_column *column)
{
    memcpy(side->commit, column->commit, sizeof side->commit);
    free(side->subject);
    side->subject = str_copy(column->subject);
    free(side->name);
    side->name = str_copy(column->name);
}

bool run_record_read_variant(struct store *store, int64_t id, const char *name,
                             struct run_record *record)
{
    run_record_read(store, id, record);
    size_t index = 1;
    while (index < record->columns.count && !text_equal(record->columns.items[index].name, name))
        index++;
    if (index >= record->columns.count)
        return false;
    const struct table_column *column = &record->columns.items[index];
    struct run *run = &record->run;
    run->variant = str_copy(name);
    set_side(&run->sides[SIDE_BASE], record->columns.items);
    set_side(&run->sides[SIDE_HEAD], column);
    if (column->verdict != VERDICT_COUNT)
        run->verdict = column->verdict;
    record->worst_position = column->worst_position;
    read_counts(sql_query(store,
                          "SELECT json_extract(json, '$.verdict'), count(*) FROM results"
                          " WHERE run_id = ? AND variant = ? GROUP BY 1",
                          VALUES(ID(id), TEXT(name))),
                record);
    return true;
}

void run_record_release(struct run_record *record)
{
    run_release(&record->run);
    free(record->project);
    free(record->origin);
    free(record->title);
    free(record->branch);
    free(record->runner);
    free(record->labels);
    strlist_release(&record->filters);
    table_columns_release(&record->columns);
    *record = (struct run_record){0};
}

bool run_record_is_table(const struct run_record *record)
{
    return record->columns.count && !record->run.variant;
}

int64_t run_project_id(struct store *store, int64_t id)
{
    return sql_integer(store, "SELECT project_id FROM runs WHERE id = ?", VALUES(ID(id)));
}

#define MATCHING_RUNS(first)                                                                       \
    "SELECT id FROM runs WHERE " first " AND id < coalesce(?2, 1 << 62)"                           \
    " AND (?3 IS NULL OR parent_id = ?3) AND (?4 IS NULL OR state = ?4)"                           \
    " AND (?5 IS NULL OR verdict = ?5) AND (?6 IS NULL OR branch = ?6)"                            \
    " AND (?7 IS NULL OR instr(',' || ?7 || ',', ',' || origin || ','))"                           \
    " AND (?8 IS NULL OR substr(head, 1, length(?8)) = lower(?8))"                                 \
    " AND (?14 IS NULL OR verdict = ?14"                                                           \
    "  OR EXISTS (SELECT 1 FROM verdict_counts c WHERE c.run_id = id AND c.verdict = ?14))"        \
    " AND (?9 IS NULL OR id IN (SELECT run_id FROM requests q"                                     \
    "  JOIN request_runs ON request_id = q.id WHERE q.number = ?9))"                               \
    " AND (?1 OR ?10 OR project_id IS ?11 OR project_id NOT IN"                                    \
    "  (SELECT project_id FROM settings WHERE key = 'private' AND value = 'yes'))"                 \
    " AND (NOT ?13 OR finished_ms IS NOT NULL) ORDER BY id DESC LIMIT ?12"

int64_t *runs_find(struct store *store, const struct run_query *query, size_t *count)
{
    return sql_integers(
        store, query->project_id ? MATCHING_RUNS("project_id = ?1") : MATCHING_RUNS("?1 IS NULL"),
        VALUES(ID(query->project_id), ID(query->before_id), ID(query->parent_id),
               TEXT(query->state), TEXT(query->verdict), TEXT(query->branch), TEXT(query->origins),
               TEXT(query->head), ID(query->pull_number), INTEGER(query->all_private),
               ID(query->private_project_id), INTEGER(query->limit), INTEGER(query->finished),
               TEXT(query->has)),
        count);
}

int64_t runs_latest(struct store *store, int64_t project_id)
{
    return sql_integer(store,
                       "SELECT r.id FROM commits c CROSS JOIN runs r INDEXED BY runs_of_commit"
                       " ON r.project_id = c.project_id AND r.head = c.hash"
                       " WHERE c.project_id = ? AND c.position > 0 AND r.against_parent"
                       " AND r.inputs_id IS NULL AND r.verdict IS NOT NULL"
                       " ORDER BY c.position DESC, r.filters = '' DESC, r.threshold IS NULL DESC,"
                       " r.id DESC LIMIT 1",
                       VALUES(ID(project_id)));
}

int64_t *runs_regressed_at(struct store *store, int64_t project_id, const char *head, size_t *count)
{
    return sql_integers(
        store, "SELECT id FROM runs WHERE project_id = ? AND head = ? AND verdict = 'regression'",
        VALUES(ID(project_id), TEXT(head)), count);
}

int64_t *runs_of_other_classes(struct store *store, int64_t id, size_t *count)
{
    return sql_integers(store,
                        "SELECT max(o.id) FROM runs r CROSS JOIN runs o INDEXED BY runs_of_commit"
                        " ON o.project_id = r.project_id AND o.head = r.head"
                        " WHERE r.id = ? AND o.comparison = r.comparison AND o.labels != r.labels"
                        " AND o.state != 'cancelled' GROUP BY o.labels ORDER BY o.labels",
                        VALUES(ID(id)), count);
}

int64_t runs_usual_ms(struct store *store, int64_t project_id)
{
    return sql_integer(store,
                       "SELECT avg(took) FROM (SELECT finished_ms - started_ms AS took FROM runs"
                       " INDEXED BY runs_by_state WHERE state = 'done' AND project_id = ?"
                       " AND NOT of_variants ORDER BY id DESC LIMIT 10)",
                       VALUES(ID(project_id)));
}

void run_pull_visit(struct store *store, int64_t id, pull_visitor *visit, void *context)
{
    struct rows rows = sql_query(store,
                                 "SELECT number, title, url FROM request_runs"
                                 " JOIN requests q ON q.id = request_id WHERE run_id = ?"
                                 " ORDER BY open DESC, q.id DESC LIMIT 1",
                                 VALUES(ID(id)));
    while (rows_next(&rows)) {
        int64_t number = rows_integer(&rows);
        const char *title = rows_text(&rows);
        visit(number, title, rows_text(&rows), context);
    }
}

void run_pulls_copy(struct store *store, int64_t from_id, int64_t to_id)
{
    sql_run(store,
            "INSERT OR IGNORE INTO request_runs (request_id, run_id)"
            " SELECT request_id, ? FROM request_runs WHERE run_id = ?",
            VALUES(ID(to_id), ID(from_id)));
    sql_announce_run(store, to_id);
}
