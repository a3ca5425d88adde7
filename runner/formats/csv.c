/* CSV with a row for each figure, or a column for each. */
#include "common/base/date.h"
#include "common/base/text.h"
#include "runner/formats/csv_harness.h"
#include "runner/formats/readers.h"

enum { GUESSES_MAX = 10000 }; /* lines that "auto" tries as a header */

#define DAY_MS ((int64_t)86400 * 1000)

struct csv_reader {
    const struct csv_harness *harness; /* or NULL */
    struct csv_harness_state harness_state;
    struct strmap others;      /* see check_repetition */
    struct strmap first_dates; /* from a name to the date of its first row */
};

static void select_commit(struct csv_table *table)
{
    const char *commit = csv_table_cell(table, CSV_COMMIT),
               *subject = csv_table_cell(table, CSV_SUBJECT);
    if (table->header.single[CSV_COMMIT] == CSV_NO_COLUMN)
        return;
    int64_t date_ms = csv_table_date(table, csv_table_cell(table, CSV_DATE));
    if (table->second_pass && !*commit)
        parser_fail(table->parser, "this row has no commit");
    else if (table->second_pass)
        collector_select_commit(&table->parser->collector, commit, date_ms,
                                *subject ? subject : NULL);
}

/* Rows of one name are repetitions, unless a column such as "size" says that they are not. `others`
 * maps a row's commit and name to the hash of its cells in columns of unknown meaning. */
static void check_repetition(struct csv_table *table, struct strmap *others, const char *name)
{
    size_t hash = 0, seen = 0;
    const char *label = NULL;
    for (size_t i = 0; i < csv_table_width(table); i++) {
        const char *cell = csv_row_cell(&table->row, i);
        const struct csv_column *column = &table->header.columns[i];
        if (column->role != CSV_OTHER || !*column->label ||
            (strpbrk(cell, ".,") && cell_is_number(cell)))
            continue;
        hash = hash * 31 + (size_t)text_hash(cell);
        label = label ? label : column->label;
    }
    if (!label)
        return;
    char *key = str_format("%s\n%s", csv_table_cell(table, CSV_COMMIT), name);
    if (strmap_get(others, key, &seen) && seen != hash)
        parser_fail(
            table->parser,
            "ambiguous: an earlier row has the same name, but differs in another column; "
            "remove that column, or title it as in \"Param: %.80s\" to make it part of the name",
            label);
    strmap_put(others, key, hash);
    free(key);
}

/* Rows of one name from different days are a history, whose median would mean nothing. */
static void check_same_day(struct csv_table *table, struct strmap *first_dates, const char *name)
{
    int64_t date_ms = 0;
    const char *date = csv_table_cell(table, CSV_DATE);
    if (!*date || table->header.single[CSV_COMMIT] != CSV_NO_COLUMN ||
        !(date_read(date, DATE_DAY_FIRST, &date_ms) || date_read(date, DATE_MONTH_FIRST, &date_ms)))
        return;
    size_t first_s = (size_t)(date_ms / 1000);
    if (!strmap_get(first_dates, name, &first_s))
        strmap_put(first_dates, name, first_s);
    if (llabs(date_ms - (int64_t)first_s * 1000) >= DAY_MS)
        parser_fail(table->parser, "the rows are from different days, but name no commit; add a "
                                   "column \"commit\", or remove the dates to take their median");
}

static void append_name(const struct csv_table *table, struct buf *name)
{
    buf_puts(name, csv_table_cell(table, CSV_NAME));
    size_t bare_size = name->size;
    for (size_t i = 0; i < csv_table_width(table); i++) {
        const char *cell = csv_row_cell(&table->row, i);
        if (table->header.columns[i].role == CSV_PARAM && *cell)
            buf_printf(name, "%s%s=%s",
                       name->size > bare_size ? ","
                       : name->size           ? "/"
                                              : "",
                       table->header.columns[i].label, cell);
    }
}

static void take_value(struct csv_table *table, const char *name, size_t index,
                       const char *usual_unit)
{
    const struct csv_header *header = &table->header;
    const struct csv_column *column = &header->columns[index];
    char *cell = str_copy(csv_row_cell(&table->row, index)), *unit = cell_cut_unit(cell);
    bool labelled = header->titles_are_names &&
                    (header->value_count > 1 || header->single[CSV_NAME] == CSV_NO_COLUMN);
    struct figure figure = {.name = name,
                            .subname = labelled ? column->label : NULL,
                            .better = csv_table_better(table)};
    figure.unit = unit ? unit : column->unit ? column->unit : csv_table_cell(table, CSV_UNIT);
    if (!*figure.unit)
        figure.unit = usual_unit;
    char *error =
        cell_is_blank(cell) ? str_format("line %d has no value", table->parser->line) : NULL;
    if (error)
        figure = (struct figure){.name = name, .subname = figure.subname, .error = error};
    else
        figure.value = csv_table_value(table, cell);
    /* In a history, a gap only means that the benchmark did not exist yet. */
    bool gap = error && (labelled || header->single[CSV_COMMIT] != CSV_NO_COLUMN);
    if (table->second_pass && !gap)
        parser_add(table->parser, &figure);
    free(error);
    free(unit);
    free(cell);
}

static void take_row(struct csv_table *table, void *context)
{
    struct csv_reader *reader = context;
    const struct csv_harness *harness = reader->harness;
    const struct csv_header *header = &table->header;
    bool failed = harness && csv_harness_row_failed(table);
    if (!failed && (csv_table_row_is_noise(table) || csv_table_row_is_total(table)))
        return;
    csv_table_check_width(table);
    select_commit(table);
    struct buf name = {0};
    append_name(table, &name);
    if (harness && harness->read_row) {
        harness->read_row(table, buf_text(&name), &reader->harness_state);
    } else {
        if (table->second_pass) {
            check_repetition(table, &reader->others, buf_text(&name));
            check_same_day(table, &reader->first_dates, buf_text(&name));
        }
        for (size_t i = 0; i < csv_table_width(table); i++)
            if (header->columns[i].role == CSV_VALUE)
                take_value(table, buf_text(&name), i, harness ? harness->unit : "value");
    }
    buf_release(&name);
}

static bool find_header(struct csv_table *table)
{
    int tries = 0;
    for (char *line; tries < GUESSES_MAX && (line = parser_next_line(table->parser));) {
        if (!*line || (table->parser->guessing && !strpbrk(line, ",;\t|")))
            continue;
        tries += table->parser->guessing;
        if (csv_header_read(&table->header, line, parser_rest(table->parser)))
            return true;
    }
    return false;
}

void csv_read(struct parser *parser)
{
    struct csv_table table = {.parser = parser};
    if (!find_header(&table))
        return;
    if (table.header.repeated)
        parser_fail(parser, "ambiguous: two columns are titled \"%s\"", table.header.repeated);
    if (table.header.time_is_unclear)
        parser_fail(parser,
                    "ambiguous: the column \"time\" may hold time stamps or durations; title "
                    "it \"date\", or give its unit, as in \"time (ns)\"");
    struct csv_reader reader = {.harness = csv_harness_find(&table.header)};
    csv_table_read_rows(&table, take_row, &reader);
    csv_harness_state_release(&reader.harness_state);
    strmap_release(&reader.others);
    strmap_release(&reader.first_dates);
    csv_table_release(&table);
}
