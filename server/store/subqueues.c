#include "server/store/subqueues.h"

#include "server/store/sql.h"

#define IN_LINE " FROM runs INDEXED BY runs_in_line WHERE state = 'queued' AND held = 0"
#define OF_LINE " project_id = ?1 AND labels = ?2 AND untrusted = ?3 AND of_variants = ?4"
#define KEY(subqueue)                                                                              \
    INTEGER((subqueue)->project_id), TEXT((subqueue)->labels), INTEGER((subqueue)->untrusted),     \
        INTEGER((subqueue)->of_variants)

/* Seeks the first subqueue at or after the given key. */
static bool read_line(struct store *store, int64_t project_id, const char *labels, int untrusted,
                      int of_variants, struct subqueue *subqueue)
{
    struct rows rows = sql_query(
        store,
        "SELECT project_id, labels, untrusted, of_variants, id, priority" IN_LINE
        " AND (project_id, labels, untrusted, of_variants) >= (?, ?, ?, ?)"
        " ORDER BY project_id, labels, untrusted, of_variants, priority DESC, id"
        " LIMIT 1",
        VALUES(INTEGER(project_id), TEXT(labels), INTEGER(untrusted), INTEGER(of_variants)));
    *subqueue = (struct subqueue){0};
    while (rows_next(&rows)) {
        subqueue->project_id = rows_integer(&rows);
        subqueue->labels = str_copy(rows_text(&rows));
        subqueue->untrusted = rows_integer(&rows);
        subqueue->of_variants = rows_integer(&rows);
        subqueue->first.id = rows_integer(&rows);
        subqueue->first.priority = (int)rows_integer(&rows);
    }
    return subqueue->labels != NULL;
}

static void read_turn(struct store *store, struct subqueue *subqueue)
{
    struct rows rows = sql_query(store, "SELECT last_turn, passed FROM turns WHERE" OF_LINE,
                                 VALUES(KEY(subqueue)));
    while (rows_next(&rows)) {
        subqueue->last_turn = rows_integer(&rows);
        subqueue->passed = rows_integer(&rows);
    }
}

void subqueues_load(struct store *store, int64_t project_id, struct subqueues *subqueues)
{
    struct subqueue subqueue;
    for (bool found = read_line(store, project_id, "", 0, 0, &subqueue);
         found && (!project_id || subqueue.project_id == project_id);
         found = read_line(store, subqueue.project_id, subqueue.labels, subqueue.untrusted,
                           subqueue.of_variants + 1, &subqueue)) {
        read_turn(store, &subqueue);
        *MEM_PUSH(subqueues->items, subqueues->count) = subqueue;
    }
    free(subqueue.labels);
    if (subqueues->count)
        subqueues->last_turn = sql_integer(store, "SELECT max(last_turn) FROM turns", NULL);
}

void subqueues_write_turns(struct store *store, const struct subqueues *subqueues)
{
    for (size_t i = 0; i < subqueues->count; i++) {
        const struct subqueue *subqueue = &subqueues->items[i];
        if (subqueue->open)
            sql_run(
                store,
                "INSERT INTO turns (project_id, labels, untrusted, of_variants, last_turn, passed)"
                " VALUES (?1, ?2, ?3, ?4, ?5, ?6) ON CONFLICT DO UPDATE"
                " SET last_turn = ?5, passed = ?6 WHERE (last_turn, passed) != (?5, ?6)",
                VALUES(KEY(subqueue), INTEGER(subqueue->last_turn), INTEGER(subqueue->passed)));
    }
}

void subqueues_release(struct subqueues *subqueues)
{
    for (size_t i = 0; i < subqueues->count; i++)
        free(subqueues->items[i].labels);
    free(subqueues->items);
    *subqueues = (struct subqueues){0};
}

struct waiting_run *subqueue_runs(struct store *store, const struct subqueue *subqueue,
                                  int64_t most, size_t *count)
{
    struct waiting_run *runs = NULL;
    *count = 0;
    struct rows rows = sql_query(
        store, "SELECT id, priority" IN_LINE " AND" OF_LINE " ORDER BY priority DESC, id LIMIT ?5",
        VALUES(KEY(subqueue), INTEGER(most)));
    while (rows_next(&rows)) {
        struct waiting_run *run = MEM_PUSH(runs, *count);
        run->id = rows_integer(&rows);
        run->priority = (int)rows_integer(&rows);
    }
    return runs;
}

int64_t subqueue_length(struct store *store, const struct subqueue *subqueue)
{
    return sql_integer(store, "SELECT count(*)" IN_LINE " AND" OF_LINE, VALUES(KEY(subqueue)));
}

int64_t *subqueues_held_runs(struct store *store, int64_t project_id, int64_t most, size_t *count)
{
    return sql_integers(store,
                        "SELECT id FROM runs INDEXED BY runs_held"
                        " WHERE held AND project_id = ? ORDER BY id LIMIT ?",
                        VALUES(ID(project_id), INTEGER(most)), count);
}
