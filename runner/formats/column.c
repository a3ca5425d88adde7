#include "runner/formats/column.h"

#include <ctype.h>
#include <math.h>
#include <strings.h>

#include "common/base/date.h"
#include "common/base/text.h"
#include "runner/formats/csv_table.h"

enum { MOST_LINES_ABOVE = 1000, MOST_TITLES_SHOWN = 20 };

struct reader {
    struct column *column;
    const struct column_choice *choice;
    size_t place;        /* of the column among the others */
    size_t rows, values; /* the first is counted in the first pass */
    struct strmap names;
    bool name_repeats;
};

static bool has_title(const struct csv_column *column, const char *title)
{
    size_t length = strlen(column->label);
    return strncasecmp(column->label, title, length) == 0 &&
           (!title[length] || (column->unit && strchr(" _([", title[length]) &&
                               strcasestr(title + length, column->unit)));
}

/* Makes the wanted column the only one of values. Returns how many have its title. */
static size_t mark_column(struct csv_header *header, struct reader *reader)
{
    size_t found = 0;
    for (size_t i = 0; i < header->count; i++) {
        struct csv_column *column = &header->columns[i];
        if (has_title(column, reader->choice->title)) {
            column->role = CSV_VALUE;
            reader->place = i;
            found++;
        } else if (column->role == CSV_VALUE) {
            column->role = CSV_OTHER;
        }
    }
    for (size_t role = 0; found && role < CSV_SINGLE_ROLES; role++)
        if (header->single[role] == reader->place)
            header->single[role] = CSV_NO_COLUMN;
    return found;
}

static void list_titles(struct buf *titles, const struct csv_header *header)
{
    buf_truncate(titles, 0);
    for (size_t i = 0; i < header->count && i < MOST_TITLES_SHOWN; i++)
        buf_printf(titles, "%s%.60s", i ? ", " : "", header->columns[i].label);
}

static bool holds_only_numbers(struct parser *parser)
{
    char *line;
    parser_rewind(parser);
    while ((line = parser_next_line(parser)) && (!*line || *line == '#'))
        continue;
    parser_rewind(parser);
    return line && cell_is_number(line_trim(line));
}

static void find_header(struct csv_table *table, struct reader *reader)
{
    struct parser *parser = table->parser;
    const char *title = reader->choice->title;
    struct buf titles = {0}; /* of the first line with the most cells */
    size_t found = 0, widest = 0;
    for (char *line;
         !found && parser->line < MOST_LINES_ABOVE && (line = parser_next_line(parser));) {
        csv_header_release(&table->header);
        csv_header_split(&table->header, line);
        found = mark_column(&table->header, reader);
        if (table->header.count > widest) {
            widest = table->header.count;
            list_titles(&titles, &table->header);
        }
        /* With one column, a comma can only be part of a number. */
        if (found && !strpbrk(line, ",;\t|"))
            table->header.delimiter = '\t';
    }
    if (found > 1) {
        parser_fail(parser, "ambiguous: two columns are titled \"%s\"", title);
    } else if (!found && holds_only_numbers(parser)) {
        csv_header_release(&table->header);
        csv_header_split(&table->header, "value\t");
        reader->place = 0;
    } else if (!found && widest) {
        parser_fail(parser,
                    "no column is titled \"%s\"; name one with --column. The titles are: %s", title,
                    buf_text(&titles));
    } else if (!found) {
        parser_fail(parser, "it is empty; give a CSV file with a \"%s\" column", title);
    }
    buf_release(&titles);
}

/* A row that ends before its empty value, or that is one empty pair of quotes. */
static bool is_short_row_without_value(const struct csv_table *table, const struct reader *reader)
{
    const struct csv_row *row = &table->row;
    const char *first = csv_row_cell(row, 0);
    if (!row->cells.count)
        return row->quoted && table->header.count == 1;
    return row->width <= reader->place && isalnum((unsigned char)*first) && !strchr(first, ' ') &&
           strpbrk(first, "0123456789");
}

static bool is_total_or_comment(const struct csv_table *table)
{
    static const char *const totals[] = {"total",   "grand total", "sum",
                                         "average", "mean",        "median"};
    const char *first = csv_row_cell(&table->row, 0);
    for (size_t i = 0; table->header.single[CSV_NAME] != 0 && i < COUNT_OF(totals); i++)
        if (strcasecmp(first, totals[i]) == 0)
            return true;
    if (text_starts_with(first, "```"))
        return true;
    return *first == '#' && table->row.width == 1 && !isupper((unsigned char)first[1]);
}

static void convert(struct csv_table *table, struct column *column, double *value, const char *unit)
{
    if (!*unit || text_equal(unit, column->unit))
        return;
    if (!column->unit)
        column->unit = str_copy(unit);
    else if (!unit_convert(value, unit, column->unit))
        parser_fail(table->parser, "this value is in %.40s, but earlier ones are in %.40s", unit,
                    column->unit);
}

/* A spreadsheet's errors, such as #DIV/0!, are gaps too. */
static double read_cell(struct csv_table *table, struct reader *reader)
{
    const char *text = csv_row_cell(&table->row, reader->place);
    if (cell_is_blank(text) || (text[0] == '#' && isupper((unsigned char)text[1])))
        return NAN;
    char *cell = str_copy(text), *own_unit = cell_cut_unit(cell);
    const char *unit = own_unit ? own_unit : table->header.columns[reader->place].unit;
    double value = csv_table_value(table, cell);
    enum better better = csv_table_better(table);
    if (table->second_pass && isfinite(value)) {
        convert(table, reader->column, &value, unit ? unit : csv_table_cell(table, CSV_UNIT));
        reader->column->better = better ? better : reader->column->better;
        reader->values++;
    }
    free(own_unit);
    free(cell);
    return value;
}

/* Names that all differ are only labels; names that repeat are different benchmarks. */
static void check_name(struct csv_table *table, struct reader *reader, const char *name)
{
    reader->name_repeats |= strmap_get(&reader->names, name, NULL);
    strmap_put(&reader->names, name, 0);
    if (reader->name_repeats && reader->names.count > 1)
        parser_fail(
            table->parser,
            "the rows belong to several benchmarks; choose one by name, as in --filter '%.200s'",
            name);
}

static void take_row(struct csv_table *table, void *context)
{
    struct reader *reader = context;
    struct column *column = reader->column;
    bool bare = is_short_row_without_value(table, reader);
    if (!bare && (csv_table_row_is_noise(table) || csv_table_row_is_total(table) ||
                  is_total_or_comment(table)))
        return;
    if (!bare)
        csv_table_check_width(table);
    const char *name = csv_table_cell(table, CSV_NAME), *filter = reader->choice->filter;
    double value = !filter || text_matches(filter, name) ? read_cell(table, reader) : NAN;
    if (!table->second_pass) {
        if (++reader->rows > COLUMN_MOST_ROWS)
            parser_fail(table->parser, "more rows than the limit of %d", COLUMN_MOST_ROWS);
        return;
    }
    if (isfinite(value) && *name)
        check_name(table, reader, name);
    *MEM_PUSH(column->values, column->count) = value;
    if (table->header.single[CSV_COMMIT] != CSV_NO_COLUMN)
        strlist_add(&column->commits, csv_table_cell(table, CSV_COMMIT));
    if (table->header.single[CSV_DATE] != CSV_NO_COLUMN)
        strlist_add(&column->dates, csv_table_cell(table, CSV_DATE));
}

/* Whether the first date is after the last, in every order of day and month that reads them. */
static bool runs_backwards(const struct strlist *dates)
{
    int forwards = 0, backwards = 0;
    for (enum date_order order = DATE_DAY_FIRST; dates->count && order <= DATE_MONTH_FIRST;
         order++) {
        int64_t first_ms = 0, last_ms = 0;
        if (date_read(dates->items[0], order, &first_ms) &&
            date_read(dates->items[dates->count - 1], order, &last_ms))
            ++*(first_ms > last_ms ? &backwards : &forwards);
    }
    return backwards && !forwards;
}

int column_read(struct column *column, const struct column_choice *choice, const char *source,
                const char *bytes, size_t size, struct error *err)
{
    struct parser parser = {.source = source, .err = err};
    struct csv_table table = {.parser = &parser};
    struct reader reader = {.column = column, .choice = choice};
    parser_init(&parser, bytes, size);
    find_header(&table, &reader);
    if (!parser.failed)
        csv_table_read_rows(&table, take_row, &reader);
    parser.line = 0;
    if (!reader.values && choice->filter)
        parser_fail(&parser, "no row with a value has a name that matches \"%s\"", choice->filter);
    else if (!reader.values)
        parser_fail(&parser, "the column \"%s\" has no values", choice->title);
    if (!column->better && column->unit)
        column->better = unit_better(column->unit);
    column->newest_first = runs_backwards(&column->dates);
    strmap_release(&reader.names);
    csv_table_release(&table);
    parser_release(&parser);
    return parser.failed ? -1 : 0;
}

void column_release(struct column *column)
{
    free(column->values);
    free(column->unit);
    strlist_release(&column->commits);
    strlist_release(&column->dates);
}
