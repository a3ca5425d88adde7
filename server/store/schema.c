#include "server/store/schema.h"

#include "common/base/embedded.h"
#include "common/base/file.h"
#include "common/base/text.h"
#include "server/store/connection.h"
#include "server/store/sql.h"

#define MAGIC "SQLite format 3"

enum { APPLICATION_ID = 0x54415245 };
/* Offsets in a database file. */
enum { AT_USER_VERSION = 60, AT_APPLICATION_ID = 68, AT_SCHEMA_FORMAT = 44, HEADER_BYTES = 100 };

struct marks {
    int64_t owner, version;
    bool has_tables;
};

static int check_marks(const struct marks *marks, struct error *err)
{
    if (!marks->has_tables && !marks->owner && !marks->version)
        return 0;
    if (marks->owner != APPLICATION_ID || marks->version < 1)
        return error_set(err, ERROR_INPUT, "this is not a database of Tare's");
    if (marks->version > SCHEMA_VERSION)
        return error_set(err, ERROR_INPUT,
                         "a later release of Tare wrote this (schema %lld, not %d); upgrade",
                         (long long)marks->version, SCHEMA_VERSION);
    return 0;
}

static bool has_sibling(const char *path, const char *suffix)
{
    char *sibling = str_format("%s%s", path, suffix);
    bool exists = file_exists(sibling);
    free(sibling);
    return exists;
}

static int64_t big_endian(const unsigned char *bytes)
{
    return (int64_t)bytes[0] << 24 | bytes[1] << 16 | bytes[2] << 8 | bytes[3];
}

/* The first query would roll a crashed program's journal back into the file. */
static int check_header(struct store *store, const char *path, struct error *err)
{
    unsigned char header[HEADER_BYTES] = {0};
    struct stat info;
    if (stat(path, &info) || !info.st_size || !connection_peek(store, header, sizeof header))
        return 0;
    if (memcmp(header, MAGIC, sizeof MAGIC) != 0)
        return error_set(err, ERROR_INPUT, "this is not a database of Tare's, nor of SQLite's");
    struct marks marks = {big_endian(header + AT_APPLICATION_ID),
                          big_endian(header + AT_USER_VERSION),
                          big_endian(header + AT_SCHEMA_FORMAT) != 0};
    return has_sibling(path, "-journal") ? check_marks(&marks, err) : 0;
}

static int read_version(struct store *store, int *version, struct error *err)
{
    store_begin_read(store);
    struct marks marks = {sql_integer(store, "PRAGMA application_id", NULL),
                          sql_integer(store, "PRAGMA user_version", NULL),
                          sql_integer(store, "SELECT count(*) FROM sqlite_master", NULL) != 0};
    *version = (int)marks.version;
    /* A later release's schema may be one that this SQLite cannot even read. */
    int status = store_commit(store, err);
    return check_marks(&marks, err) ? -1 : status;
}

struct store *schema_open(const char *path, bool writable, int *version, struct error *err)
{
    bool has_log = has_sibling(path, "-wal");
    struct store *store = connection_new(path, writable, err);
    if (store && !check_header(store, path, err) && !read_version(store, version, err))
        return store;
    if (store && has_log)
        connection_leave_log(store);
    store_free(store);
    error_prepend(err, "%s", path);
    return NULL;
}

static void check_references(struct store *store)
{
    for (struct rows rows = sql_query(store, "PRAGMA foreign_key_check", NULL); rows_next(&rows);) {
        char *what = str_format("a reference in the table %s", rows_text(&rows));
        sql_damaged(store, what);
        free(what);
    }
}

int schema_migrate(struct store *store, int version, struct error *err)
{
    /* So that a step may rebuild a table that others refer to. */
    sql_script(store, "PRAGMA foreign_keys = OFF");
    store_begin(store);
    if (!version)
        sql_script(store, embedded_find("schema.sql")->bytes);
    for (int next = version + 1; version && next <= SCHEMA_VERSION; next++) {
        char *path = str_format("migrations/%d.sql", next);
        sql_script(store, embedded_find(path)->bytes);
        free(path);
    }
    char *mark = str_format("PRAGMA application_id = %d; PRAGMA user_version = %d", APPLICATION_ID,
                            SCHEMA_VERSION);
    sql_script(store, mark);
    free(mark);
    check_references(store);
    return store_commit(store, err);
}

void schema_verify(struct store *store)
{
    struct buf finding = {0};
    if (sql_text(store, "PRAGMA integrity_check(1)", NULL, &finding) &&
        !text_equal(finding.data, "ok"))
        sql_damaged(store, "its structure");
    buf_release(&finding);
    check_references(store);
}
