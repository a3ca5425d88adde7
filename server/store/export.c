#include "server/store/export.h"

#include "common/base/base64.h"
#include "common/base/text.h"
#include "common/base/url.h"
#include "server/store/samples.h"
#include "server/store/sql.h"

/* Left out: whole tables, and columns whose names have one of these words. */
static const char *const omitted_tables[] = {"sessions", "outbox_channels", "packs", "app_tokens"};
static const char *const secret_words[] = {"secret", "sha256", "password", "credential"};
/* Columns that may hold an address, and so a password. */
static const char *const address_columns[] = {"repo", "url", "value"};

#define RUN_OF_RESULT                                                                              \
    "CROSS JOIN runs r ON r.id = t.run_id CROSS JOIN projects p ON p.id = r.project_id"
#define RESULT_MEMBERS "name unit better base head change compare low high pairs layouts verdict"

/* Columns from other tables, added so that it can be read without joining others. */
static const struct extra_columns {
    const char *table, *columns, *joins;
    const char *members; /* of its column "json", which become columns too */
} extras[] = {
    {"runs", "p.name AS project", "CROSS JOIN projects p ON p.id = t.project_id", ""},
    {"results", "p.name AS project, r.base AS base_commit, r.head AS head_commit, r.finished_ms",
     RUN_OF_RESULT, RESULT_MEMBERS},
    {"points",
     "p.name AS project, s.name, m.name AS machine, c.hash AS \"commit\", c.position, c.date_ms",
     "CROSS JOIN series s ON s.id = t.series_id CROSS JOIN projects p ON p.id = s.project_id"
     " CROSS JOIN machines m ON m.id = t.machine_id CROSS JOIN commits c ON c.id = t.commit_id",
     ""},
};

/* A variant and its baseline have commits of their own. */
static const struct extra_columns results_with_variants = {
    "results",
    "p.name AS project, coalesce(b.hash, r.base) AS base_commit,"
    " coalesce(v.hash, r.head) AS head_commit, r.finished_ms",
    RUN_OF_RESULT " LEFT JOIN variants b ON b.run_id = r.id AND b.position = 0"
                  " LEFT JOIN variants v ON v.run_id = r.id AND v.name = t.variant",
    RESULT_MEMBERS};

/* An export does not migrate, so the database may be from before them. */
static bool has_variants(struct store *store)
{
    return sql_integer(store, "SELECT 1 FROM sqlite_master WHERE name = 'variants'", NULL);
}

static bool is_among(const char *name, const char *const *names, size_t count)
{
    while (count && !text_equal(name, names[count - 1]))
        count--;
    return count > 0;
}

void export_tables(struct store *store, struct strlist *tables)
{
    struct rows rows = sql_query(store,
                                 "SELECT name FROM sqlite_master WHERE type = 'table'"
                                 " AND name NOT GLOB 'sqlite_*' ORDER BY name",
                                 NULL);
    while (rows_next(&rows)) {
        const char *name = rows_text(&rows);
        if (strpbrk(name, "\"/"))
            sql_damaged(store, "a table's name");
        else if (!is_among(name, omitted_tables, COUNT_OF(omitted_tables)))
            strlist_add(tables, name);
    }
}

static bool is_secret(const char *column)
{
    for (size_t i = 0; i < COUNT_OF(secret_words); i++)
        if (strstr(column, secret_words[i]))
            return true;
    return text_ends_with(column, "token");
}

static void keep_settings(struct buf *sql, const struct strlist *keys)
{
    buf_puts(sql, " WHERE key IN (''");
    for (size_t i = 0; i < keys->count; i++)
        buf_printf(sql, ", '%s'", keys->items[i]);
    buf_putc(sql, ')');
}

static char *make_query(struct store *store, const char *table,
                        const struct strlist *public_settings)
{
    const struct extra_columns *extra = NULL;
    for (size_t i = 0; i < COUNT_OF(extras); i++)
        if (text_equal(table, extras[i].table))
            extra = &extras[i];
    if (text_equal(table, results_with_variants.table) && has_variants(store))
        extra = &results_with_variants;
    struct buf sql = {0};
    buf_printf(&sql, "SELECT %s", extra ? extra->columns : "");
    struct strlist members = {0};
    if (extra)
        strlist_split(&members, extra->members, strlen(extra->members), ' ');
    for (size_t i = 0; i < members.count; i++)
        buf_printf(&sql, ", json_extract(t.json, '$.%s') AS %s", members.items[i],
                   members.items[i]);
    const char *comma = extra ? "," : "";
    struct rows rows =
        sql_query(store, "SELECT name FROM pragma_table_info(?)", VALUES(TEXT(table)));
    while (rows_next(&rows)) {
        const char *column = rows_text(&rows);
        if (is_secret(column) || strlist_has(&members, column))
            continue;
        buf_printf(&sql, "%s t.\"%s\"", comma, column);
        comma = ",";
    }
    strlist_release(&members);
    buf_printf(&sql, " FROM \"%s\" t %s", table, extra ? extra->joins : "");
    if (text_equal(table, "settings"))
        keep_settings(&sql, public_settings);
    return buf_take(&sql);
}

/* Any text that has to be made is added to `made`. */
static struct export_field read_field(struct rows *rows, const char *column, struct strlist *made)
{
    enum sql_type type = rows_type(rows);
    if (type == SQL_INTEGER)
        return (struct export_field){FIELD_INTEGER, .integer = rows_integer(rows)};
    if (type == SQL_REAL)
        return (struct export_field){FIELD_FIGURE, .figure = rows_real(rows)};
    if (type == SQL_BLOB) {
        size_t size = 0;
        struct buf encoded = {0};
        const char *bytes = rows_blob(rows, &size);
        base64_encode(&encoded, bytes, size);
        strlist_adopt(made, buf_take(&encoded));
        return (struct export_field){FIELD_TEXT, .text = made->items[made->count - 1]};
    }
    const char *text = rows_text(rows);
    if (text && is_among(column, address_columns, COUNT_OF(address_columns))) {
        char *login = NULL;
        strlist_adopt(made, url_take_login(text, &login));
        free(login);
        text = made->items[made->count - 1];
    }
    return (struct export_field){!text                        ? FIELD_NULL
                                 : text_equal(column, "json") ? FIELD_JSON
                                                              : FIELD_TEXT,
                                 .text = text};
}

static void write_row(struct store *store, const struct export_writer *writer,
                      const struct export_field *fields)
{
    struct error err;
    if (writer->row(writer->context, fields, &err))
        sql_fail(store, &err);
}

static void export_plain(struct store *store, const char *table,
                         const struct strlist *public_settings, const struct export_writer *writer)
{
    char *sql = make_query(store, table, public_settings);
    struct rows rows = sql_query_once(store, sql);
    struct strlist columns = {0}, made = {0};
    while (rows.statement && rows_name(&rows, (int)columns.count))
        strlist_add(&columns, rows_name(&rows, (int)columns.count));
    writer->start(writer->context, &columns);
    struct export_field *fields = mem_new(columns.count, sizeof *fields);
    while (rows_next(&rows)) {
        for (size_t i = 0; i < columns.count; i++)
            fields[i] = read_field(&rows, columns.items[i], &made);
        write_row(store, writer, fields);
        strlist_release(&made);
    }
    free(fields);
    strlist_release(&columns);
    free(sql);
}

static struct export_field integer(int64_t value)
{
    return (struct export_field){FIELD_INTEGER, .integer = value};
}

static struct export_field figure(double value)
{
    return (struct export_field){FIELD_FIGURE, .figure = value};
}

#define SAMPLES_WITH(variant)                                                                      \
    "SELECT run_id, position, name, " variant ", pairs FROM samples"                               \
    " CROSS JOIN results USING (run_id, position)"

static void export_samples(struct store *store, const struct export_writer *writer)
{
    static const char names[] =
        "run_id position name pair base head cell set head_first as_built variant";
    struct strlist columns = {0};
    strlist_split(&columns, names, strlen(names), ' ');
    writer->start(writer->context, &columns);
    struct rows rows = sql_query(
        store, has_variants(store) ? SAMPLES_WITH("variant") : SAMPLES_WITH("NULL"), NULL);
    while (rows_next(&rows)) {
        int64_t run_id = rows_integer(&rows), position = rows_integer(&rows);
        struct export_field name = {FIELD_TEXT, .text = rows_text(&rows)};
        const char *variant = rows_text(&rows);
        size_t size = 0;
        const void *blob = rows_blob(&rows, &size);
        struct result result = {0};
        if (!samples_unpack(&result, blob, size))
            sql_damaged(store, "a result");
        for (size_t i = 0; i < result.sample_count; i++) {
            const struct pair *pair = &result.samples[i];
            write_row(
                store, writer,
                (struct export_field[]){integer(run_id),
                                        integer(position),
                                        name,
                                        integer((int64_t)i),
                                        figure(pair->base),
                                        figure(pair->head),
                                        integer(pair->cell),
                                        integer(pair->set),
                                        integer(pair->head_first),
                                        integer(pair->as_built),
                                        {variant ? FIELD_TEXT : FIELD_NULL, .text = variant}});
        }
        free(result.samples);
    }
    strlist_release(&columns);
}

void export_table(struct store *store, const char *table, const struct strlist *public_settings,
                  const struct export_writer *writer)
{
    if (text_equal(table, "samples"))
        export_samples(store, writer);
    else
        export_plain(store, table, public_settings, writer);
}
