#include "server/store/variants.h"

#include "server/store/sql.h"

void table_columns_insert(struct store *store, int64_t run_id, const struct table_columns *columns)
{
    for (size_t i = 0; i < columns->count; i++) {
        const struct table_column *column = &columns->items[i];
        sql_run(store,
                "INSERT INTO variants (run_id, position, name, hash, subject)"
                " VALUES (?, ?, ?, ?, ?)",
                VALUES(ID(run_id), INTEGER(i), TEXT(column->name), TEXT(column->commit),
                       TEXT(column->subject)));
    }
}

void table_columns_read(struct store *store, int64_t run_id, struct table_columns *columns)
{
    struct rows rows =
        sql_query(store,
                  "SELECT name, hash, subject, coalesce(verdict, ''), coalesce(worst_position, -1)"
                  " FROM variants WHERE run_id = ? ORDER BY position",
                  VALUES(ID(run_id)));
    while (rows_next(&rows)) {
        struct table_column *column = MEM_PUSH(columns->items, columns->count);
        column->name = str_copy(rows_text(&rows));
        snprintf(column->commit, sizeof column->commit, "%s", rows_text(&rows));
        column->subject = str_copy(rows_text(&rows));
        column->verdict = rows_word(&rows, verdict_names, VERDICT_COUNT);
        column->worst_position = rows_integer(&rows);
    }
}

void table_columns_release(struct table_columns *columns)
{
    for (size_t i = 0; i < columns->count; i++) {
        free(columns->items[i].name);
        free(columns->items[i].subject);
    }
    free(columns->items);
    *columns = (struct table_columns){0};
}
