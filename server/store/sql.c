/* The one module that calls SQLite. */
#include "server/store/sql.h"

#include <fcntl.h>
#include <math.h>
#include <sqlite3.h>
#include <unistd.h>

#include "common/clock.h"
#include "common/file.h"
#include "common/text.h"
#include "server/embedded.h"

enum { APPLICATION_ID = 0x54415245, SCHEMA_VERSION = 2, BUSY_TIMEOUT_MS = 5000 };

struct prepared {
    const char *sql;
    sqlite3_stmt *statement;
};

struct store {
    sqlite3 *db;
    struct prepared *prepared;
    size_t prepared_count;
    bool failed;
    struct error failure;
};

static void fail(struct store *store, const char *cause)
{
    if (!store->failed)
        error_fill(&store->failure, ERROR_SYSTEM, "the database failed: %s", cause);
    store->failed = true;
}

static bool succeeded(struct store *store, int code)
{
    if (code != SQLITE_OK)
        fail(store, sqlite3_errmsg(store->db));
    return code == SQLITE_OK;
}

void sql_damaged(struct store *store, const char *what)
{
    char *cause = str_format("%s is damaged; restore a backup", what);
    fail(store, cause);
    free(cause);
}

static void run_script(struct store *store, const char *script)
{
    if (!store->failed)
        succeeded(store, sqlite3_exec(store->db, script, NULL, NULL, NULL));
}

static sqlite3_stmt *prepare(struct store *store, const char *sql)
{
    for (size_t i = 0; i < store->prepared_count; i++)
        if (store->prepared[i].sql == sql)
            return store->prepared[i].statement;
    sqlite3_stmt *statement = NULL;
    if (succeeded(store, sqlite3_prepare_v2(store->db, sql, -1, &statement, NULL)))
        *MEM_PUSH(store->prepared, store->prepared_count) = (struct prepared){sql, statement};
    return statement;
}

static int bind(sqlite3_stmt *statement, int index, const struct sql_value *value)
{
    const struct buf *blob = value->data;
    switch (value->type) {
    case SQL_INTEGER:
        return sqlite3_bind_int64(statement, index, value->integer);
    case SQL_REAL:
        return sqlite3_bind_double(statement, index, value->real);
    case SQL_TEXT:
        return sqlite3_bind_text(statement, index, value->data, -1, SQLITE_STATIC);
    case SQL_BLOB:
        return sqlite3_bind_blob64(statement, index, buf_text(blob), blob->size, SQLITE_STATIC);
    default:
        return sqlite3_bind_null(statement, index);
    }
}

struct rows sql_query(struct store *store, const char *sql, const struct sql_value *values)
{
    struct rows rows = {store, store->failed ? NULL : prepare(store, sql), 0};
    for (int i = 0; rows.statement && values && values[i].type != SQL_END; i++)
        succeeded(store, bind(rows.statement, i + 1, &values[i]));
    return rows;
}

bool rows_next(struct rows *rows)
{
    if (!rows->statement)
        return false;
    rows->column = 0;
    if (!rows->store->failed && sqlite3_step(rows->statement) == SQLITE_ROW)
        return true;
    succeeded(rows->store, sqlite3_reset(rows->statement));
    sqlite3_clear_bindings(rows->statement);
    rows->statement = NULL;
    return false;
}

int64_t rows_integer(struct rows *rows)
{
    return sqlite3_column_int64(rows->statement, rows->column++);
}

double rows_real(struct rows *rows)
{
    int column = rows->column++;
    return sqlite3_column_type(rows->statement, column) == SQLITE_NULL
               ? NAN
               : sqlite3_column_double(rows->statement, column);
}

const char *rows_text(struct rows *rows)
{
    return (const char *)sqlite3_column_text(rows->statement, rows->column++);
}

const void *rows_blob(struct rows *rows, size_t *size)
{
    const void *bytes = sqlite3_column_blob(rows->statement, rows->column);
    *size = (size_t)sqlite3_column_bytes(rows->statement, rows->column++);
    return bytes;
}

int rows_word(struct rows *rows, const char *const *words, int count)
{
    const char *word = rows_text(rows);
    int index = 0;
    while (index < count && !text_equal(word, words[index]))
        index++;
    return index;
}

int sql_run(struct store *store, const char *sql, const struct sql_value *values)
{
    sql_integer(store, sql, values);
    return store->failed ? 0 : sqlite3_changes(store->db);
}

int64_t sql_integer(struct store *store, const char *sql, const struct sql_value *values)
{
    int64_t value = 0;
    struct rows rows = sql_query(store, sql, values);
    for (bool first = true; rows_next(&rows); first = false)
        if (first)
            value = rows_integer(&rows);
    return store->failed ? 0 : value;
}

bool sql_text(struct store *store, const char *sql, const struct sql_value *values, struct buf *out)
{
    bool found = false;
    for (struct rows rows = sql_query(store, sql, values); rows_next(&rows); found = true) {
        const char *text = rows_text(&rows);
        if (text && !found)
            buf_puts(out, text);
    }
    return found;
}

void store_begin_read(struct store *store)
{
    sql_run(store, "BEGIN", NULL);
}

void store_begin(struct store *store)
{
    sql_run(store, "BEGIN IMMEDIATE", NULL);
}

int store_check(struct store *store, struct error *err)
{
    if (!store->failed)
        return 0;
    *err = store->failure;
    store->failed = false;
    return -1;
}

int store_commit(struct store *store, struct error *err)
{
    sql_run(store, "COMMIT", NULL);
    if (!sqlite3_get_autocommit(store->db))
        sqlite3_exec(store->db, "ROLLBACK", NULL, NULL, NULL);
    return store_check(store, err);
}

int64_t store_changes(struct store *store)
{
    return sqlite3_total_changes64(store->db);
}

static bool is_empty(struct store *store)
{
    return sql_integer(store, "SELECT count(*) FROM sqlite_master", NULL) == 0;
}

static int check_owner(struct store *store, struct error *err)
{
    store_begin_read(store);
    bool empty = is_empty(store);
    int64_t owner = sql_integer(store, "PRAGMA application_id", NULL);
    int64_t version = sql_integer(store, "PRAGMA user_version", NULL);
    if (store_commit(store, err))
        return -1;
    if (!empty && owner != APPLICATION_ID)
        return error_set(err, ERROR_INPUT, "this is not a database of Tare's");
    if (version > SCHEMA_VERSION)
        return error_set(err, ERROR_INPUT,
                         "a later release of Tare wrote this (schema %d, not %d); upgrade",
                         (int)version, SCHEMA_VERSION);
    return 0;
}

/* The switch does not wait for a lock, which another process that starts with us may hold. */
static void switch_to_wal(struct store *store)
{
    int64_t end_ms = clock_now_ms() + BUSY_TIMEOUT_MS;
    int code = 0;
    while ((code = sqlite3_exec(store->db, "PRAGMA journal_mode = WAL", NULL, NULL, NULL)) ==
               SQLITE_BUSY &&
           clock_now_ms() < end_ms)
        clock_sleep_ms(10);
    succeeded(store, code);
}

static int set_up(struct store *store, const char *path, struct error *err)
{
    if (sqlite3_open_v2(path, &store->db, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, NULL))
        return error_set(err, ERROR_SYSTEM, "%s", sqlite3_errmsg(store->db));
    sqlite3_busy_timeout(store->db, BUSY_TIMEOUT_MS);
    if (check_owner(store, err))
        return -1;
    switch_to_wal(store);
    run_script(store, "PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON;"
                      "PRAGMA journal_size_limit = 16777216");
    if (sql_integer(store, "PRAGMA user_version", NULL) == SCHEMA_VERSION)
        return store_check(store, err);
    store_begin(store);
    if (is_empty(store))
        run_script(store, embedded_find("schema.sql")->bytes);
    if (sql_integer(store, "PRAGMA user_version", NULL) == 1) {
        run_script(store, embedded_find("migrations/2-core.sql")->bytes);
        for (const struct embedded_file *file = embedded_files; file->path; file++)
            if (text_starts_with(file->path, "migrations/2-") && !strstr(file->path, "core"))
                run_script(store, file->bytes);
        run_script(store, "PRAGMA user_version = 2");
    }
    return store_commit(store, err);
}

/* The file holds webhook secrets, and SQLite would make it readable by all. */
static int create_private(const char *data_dir, const char *path, struct error *err)
{
    if (dir_make(data_dir, err))
        return -1;
    int fd = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    if (fd < 0)
        return error_errno(err, "cannot make %s", path);
    close(fd);
    return 0;
}

struct store *store_new(const char *data_dir, bool create, struct error *err)
{
    struct store *store = mem_new(1, sizeof *store);
    char *path = str_format("%s/tare.db", data_dir);
    int status = 0;
    if (!file_exists(path))
        status = create
                     ? create_private(data_dir, path, err)
                     : error_set(err, ERROR_INPUT,
                                 "%s holds no Tare data; `tare project add` starts it", data_dir);
    if (!status && set_up(store, path, err))
        status = error_wrap(err, "%s", path);
    free(path);
    if (!status)
        return store;
    store_free(store);
    return NULL;
}

void store_free(struct store *store)
{
    if (!store)
        return;
    for (size_t i = 0; i < store->prepared_count; i++)
        sqlite3_finalize(store->prepared[i].statement);
    sqlite3_close(store->db);
    free(store->prepared);
    free(store);
}
