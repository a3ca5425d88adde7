#include "server/store/leases.h"

#include "common/clock.h"
#include "server/store/sql.h"

int64_t queue_next(struct store *store, int64_t project_id)
{
    return sql_integer(store,
                       "SELECT id FROM runs INDEXED BY runs_queued WHERE state = 'queued'"
                       " AND NOT held AND (?1 IS NULL OR project_id = ?1)"
                       " ORDER BY priority DESC, id LIMIT 1",
                       VALUES(ID(project_id)));
}

void queue_lease(struct store *store, int64_t id, const char *runner, bool embedded,
                 char lease[CRYPTO_HEX_SIZE])
{
    char hash[CRYPTO_HEX_SIZE];
    crypto_random_hex(lease, 16);
    crypto_sha256(lease, strlen(lease), hash);
    sql_run(store,
            "UPDATE runs SET state = 'running', runner = ?, embedded = ?, lease_sha256 = ?,"
            " started_ms = ? WHERE id = ?",
            VALUES(TEXT(runner), INTEGER(embedded), TEXT(hash), INTEGER(clock_unix_ms()), ID(id)));
}

enum run_state queue_leased_state(struct store *store, int64_t id, const char *lease)
{
    char hash[CRYPTO_HEX_SIZE];
    crypto_sha256(lease, strlen(lease), hash);
    enum run_state state = RUN_STATE_COUNT;
    struct rows rows = sql_query(store, "SELECT state FROM runs WHERE id = ? AND lease_sha256 = ?",
                                 VALUES(ID(id), TEXT(hash)));
    while (rows_next(&rows))
        state = rows_word(&rows, run_state_names, RUN_STATE_COUNT);
    return state;
}

int queue_return(struct store *store, int64_t id, bool lost)
{
    return (int)sql_integer(
        store,
        "UPDATE runs SET state = 'queued', lost_runners = lost_runners + ?, runner = NULL,"
        " lease_sha256 = NULL, started_ms = NULL WHERE id = ? AND state = 'running'"
        " RETURNING lost_runners",
        VALUES(INTEGER(lost), ID(id)));
}

struct running_run *queue_running(struct store *store, size_t *count)
{
    struct running_run *runs = NULL;
    *count = 0;
    struct rows rows =
        sql_query(store, "SELECT id, embedded FROM runs WHERE state = 'running'", NULL);
    while (rows_next(&rows)) {
        struct running_run *run = MEM_PUSH(runs, *count);
        run->id = rows_integer(&rows);
        run->embedded = rows_integer(&rows);
    }
    return runs;
}
