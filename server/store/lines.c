#include "server/store/lines.h"

#include "server/store/sql.h"

#define IN_LINE " FROM runs INDEXED BY runs_in_line WHERE state = 'queued' AND held = 0"
#define OF_LINE " project_id = ?1 AND labels = ?2 AND untrusted = ?3"
#define KEY(line) INTEGER((line)->project_id), TEXT((line)->labels), INTEGER((line)->untrusted)

/* Seeks the first line at or after the given key. */
static bool read_line(struct store *store, int64_t project_id, const char *labels, int untrusted,
                      struct line *line)
{
    struct rows rows =
        sql_query(store,
                  "SELECT project_id, labels, untrusted, id, priority" IN_LINE
                  " AND (project_id, labels, untrusted) >= (?, ?, ?)"
                  " ORDER BY project_id, labels, untrusted, priority DESC, id LIMIT 1",
                  VALUES(INTEGER(project_id), TEXT(labels), INTEGER(untrusted)));
    *line = (struct line){0};
    while (rows_next(&rows)) {
        line->project_id = rows_integer(&rows);
        line->labels = str_copy(rows_text(&rows));
        line->untrusted = rows_integer(&rows);
        line->first.id = rows_integer(&rows);
        line->first.priority = (int)rows_integer(&rows);
    }
    return line->labels != NULL;
}

static void read_turn(struct store *store, struct line *line)
{
    struct rows rows =
        sql_query(store, "SELECT last_turn, passed FROM turns WHERE" OF_LINE, VALUES(KEY(line)));
    while (rows_next(&rows)) {
        line->last_turn = rows_integer(&rows);
        line->passed = rows_integer(&rows);
    }
}

void lines_load(struct store *store, int64_t project_id, struct lines *lines)
{
    struct line line;
    for (bool found = read_line(store, project_id, "", 0, &line);
         found && (!project_id || line.project_id == project_id);
         found = read_line(store, line.project_id, line.labels, line.untrusted + 1, &line)) {
        read_turn(store, &line);
        *MEM_PUSH(lines->items, lines->count) = line;
    }
    free(line.labels);
    if (lines->count)
        lines->last_turn = sql_integer(store, "SELECT max(last_turn) FROM turns", NULL);
}

void lines_write_turns(struct store *store, const struct lines *lines)
{
    for (size_t i = 0; i < lines->count; i++) {
        const struct line *line = &lines->items[i];
        if (line->open)
            sql_run(store,
                    "INSERT INTO turns (project_id, labels, untrusted, last_turn, passed)"
                    " VALUES (?1, ?2, ?3, ?4, ?5) ON CONFLICT DO UPDATE"
                    " SET last_turn = ?4, passed = ?5 WHERE (last_turn, passed) != (?4, ?5)",
                    VALUES(KEY(line), INTEGER(line->last_turn), INTEGER(line->passed)));
    }
}

void lines_release(struct lines *lines)
{
    for (size_t i = 0; i < lines->count; i++)
        free(lines->items[i].labels);
    free(lines->items);
    *lines = (struct lines){0};
}

struct waiting_run *line_runs(struct store *store, const struct line *line, int64_t most,
                              size_t *count)
{
    struct waiting_run *runs = NULL;
    *count = 0;
    struct rows rows = sql_query(
        store, "SELECT id, priority" IN_LINE " AND" OF_LINE " ORDER BY priority DESC, id LIMIT ?4",
        VALUES(KEY(line), INTEGER(most)));
    while (rows_next(&rows)) {
        struct waiting_run *run = MEM_PUSH(runs, *count);
        run->id = rows_integer(&rows);
        run->priority = (int)rows_integer(&rows);
    }
    return runs;
}

int64_t line_length(struct store *store, const struct line *line)
{
    return sql_integer(store, "SELECT count(*)" IN_LINE " AND" OF_LINE, VALUES(KEY(line)));
}

int64_t *lines_held_runs(struct store *store, int64_t project_id, int64_t most, size_t *count)
{
    int64_t *ids = NULL;
    *count = 0;
    struct rows rows = sql_query(store,
                                 "SELECT id FROM runs INDEXED BY runs_held"
                                 " WHERE held AND project_id = ? ORDER BY id LIMIT ?",
                                 VALUES(ID(project_id), INTEGER(most)));
    while (rows_next(&rows))
        *MEM_PUSH(ids, *count) = rows_integer(&rows);
    return ids;
}
