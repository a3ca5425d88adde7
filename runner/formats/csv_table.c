#include "runner/formats/csv_table.h"

#include <ctype.h>
#include <math.h>
#include <strings.h>

#include "common/base/date.h"
#include "common/base/text.h"
#include "runner/formats/number.h"

/* Which of two conventions the cells have shown so far. */
enum evidence { SHOWN_FIRST = 1, SHOWN_SECOND = 2 };

const char *csv_table_cell(const struct csv_table *table, enum csv_role role)
{
    return csv_row_cell(&table->row, table->header.single[role]);
}

size_t csv_table_width(const struct csv_table *table)
{
    return table->row.width < table->header.count ? table->row.width : table->header.count;
}

/* A cell may be read by two conventions, and `valid` has a bit for each that accepts it. Returns
 * the one to use, or -1 if they give different values and the file does not say. */
static int choose_convention(int *shown, int valid, bool same)
{
    if (valid != (SHOWN_FIRST | SHOWN_SECOND)) {
        *shown |= valid;
        return valid == SHOWN_SECOND;
    }
    return same || *shown == SHOWN_FIRST ? 0 : *shown == SHOWN_SECOND ? 1 : -1;
}

char *cell_cut_unit(char *cell)
{
    char *spread = strstr(cell, "\u00b1");
    if (spread) {
        const char *after = spread + strlen("\u00b1");
        after += strspn(after, " 0123456789.,");
        if (*after == '%' || cell + strspn(cell, "+-0123456789.,_' ") != spread)
            after = "";
        memmove(spread, after, strlen(after) + 1);
        line_trim(cell);
    }
    char *at = cell + strspn(cell, "+-0123456789.,_' ");
    if ((*at | ' ') == 'e' && at[1] && strchr("+-0123456789", at[1]))
        at += 2 + strspn(at + 2, "0123456789 ");
    if (at == cell || !*at || !strpbrk(cell, "0123456789") || strpbrk(at, "0123456789 "))
        return NULL;
    char *unit = str_copy(at);
    *at = '\0';
    line_trim(cell);
    return unit;
}

bool cell_is_blank(const char *cell)
{
    static const char *const blanks[] = {"",    "-",    "\u2013", "\u2014", "na",
                                         "n/a", "#n/a", "null",   "none"};
    for (size_t i = 0; i < COUNT_OF(blanks); i++)
        if (strcasecmp(cell, blanks[i]) == 0)
            return true;
    return false;
}

/* The bits of the decimal marks that read the cell. */
static int try_number(const char *cell, double values[2])
{
    return (number_read(cell, '.', &values[0]) == NUMBER_READ ? SHOWN_FIRST : 0) |
           (number_read(cell, ',', &values[1]) == NUMBER_READ ? SHOWN_SECOND : 0);
}

bool cell_is_number(const char *cell)
{
    double values[2];
    return try_number(cell, values);
}

double csv_table_value(struct csv_table *table, const char *cell)
{
    double values[2] = {NAN, NAN};
    int valid = try_number(cell, values);
    int choice =
        choose_convention(&table->decimal_marks, valid, values[0] == values[1] || isnan(values[0]));
    /* Semicolons are the sign of a locale that has decimal commas. */
    if (choice < 0 && !table->decimal_marks && table->header.delimiter != ';')
        choice = 0;
    if (!table->second_pass)
        return NAN;
    if (!valid)
        parser_fail(table->parser, "\"%.80s\" is not a number", cell);
    else if (choice < 0)
        parser_fail(
            table->parser,
            "\"%s\" is ambiguous: it may be %g or %g; write it without a thousands separator, "
            "or with a fourth decimal",
            cell, values[0], values[1]);
    return values[choice > 0];
}

int64_t csv_table_date(struct csv_table *table, const char *cell)
{
    int64_t dates_ms[2] = {0};
    if (cell_is_blank(cell))
        return 0;
    int valid = date_read(cell, DATE_DAY_FIRST, &dates_ms[0]) ? SHOWN_FIRST : 0;
    dates_ms[1] = dates_ms[0];
    bool iso = strspn(cell, "0123456789") == 4;
    if (iso ? valid : date_read(cell, DATE_MONTH_FIRST, &dates_ms[1]))
        valid |= SHOWN_SECOND;
    int choice = choose_convention(&table->date_orders, valid, dates_ms[0] == dates_ms[1]);
    if (table->second_pass && (!valid || choice < 0))
        parser_fail(table->parser, "\"%.80s\" is %s; write dates as 2025-03-01", cell,
                    valid ? "ambiguous" : "not a date");
    return dates_ms[choice > 0];
}

enum better csv_table_better(struct csv_table *table)
{
    const char *cell = csv_table_cell(table, CSV_BETTER);
    if (strncasecmp(cell, "lower", 5) == 0 || strncasecmp(cell, "smaller", 7) == 0)
        return BETTER_LOWER;
    if (strncasecmp(cell, "higher", 6) == 0 || strncasecmp(cell, "bigger", 6) == 0)
        return BETTER_HIGHER;
    if (!cell_is_blank(cell) && table->second_pass)
        parser_fail(table->parser, "\"%.80s\" is not higher or lower", cell);
    return BETTER_UNKNOWN;
}

bool csv_table_row_is_noise(const struct csv_table *table)
{
    const struct csv_row *row = &table->row;
    if (!row->cells.count || text_starts_with(row->cells.items[0], "# "))
        return true;
    const char *last = row->cells.items[row->cells.count - 1];
    if (strstr(last, "--") && !last[strspn(last, "-:")])
        return true;
    if (row->width == 1 && table->header.count > 1)
        return true;
    bool has_number = false, repeats_header = true;
    for (size_t i = 0; i < csv_table_width(table); i++) {
        const char *cell = csv_row_cell(row, i);
        const struct csv_column *column = &table->header.columns[i];
        repeats_header &= strstr(cell, column->label) != NULL;
        cell += strspn(cell, "+-.");
        has_number |= column->role == CSV_VALUE && isdigit((unsigned char)*cell);
    }
    bool fits = row->cells.count <= table->header.count && table->header.count <= row->width;
    return repeats_header || (!has_number && !fits);
}

bool csv_table_row_is_total(const struct csv_table *table)
{
    static const char *const words[] = {"total", "totals", "grand total", "sum", "average", "mean"};
    const struct csv_header *header = &table->header;
    bool lacks_unit =
        header->single[CSV_UNIT] != CSV_NO_COLUMN && !*csv_table_cell(table, CSV_UNIT);
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (strcasecmp(csv_table_cell(table, CSV_COMMIT), words[i]) == 0 ||
            strcasecmp(csv_table_cell(table, CSV_DATE), words[i]) == 0 ||
            (lacks_unit && strcasecmp(csv_table_cell(table, CSV_NAME), words[i]) == 0))
            return true;
    return false;
}

/* A row right under the header that has no name, commit or number gives the columns' units. */
static bool take_units(struct csv_table *table)
{
    bool keyed = table->header.single[CSV_NAME] != CSV_NO_COLUMN ||
                 table->header.single[CSV_COMMIT] != CSV_NO_COLUMN;
    if (!keyed || *csv_table_cell(table, CSV_NAME) || *csv_table_cell(table, CSV_COMMIT))
        return false;
    for (size_t i = 0; i < table->row.cells.count; i++)
        if (strpbrk(table->row.cells.items[i], "0123456789"))
            return false;
    for (size_t i = 0; i < csv_table_width(table); i++) {
        struct csv_column *column = &table->header.columns[i];
        const char *cell = csv_row_cell(&table->row, i);
        cell += strspn(cell, "([");
        if (!column->unit && !cell_is_blank(cell) && !strstr(cell, "--"))
            column->unit = str_slice(cell, strcspn(cell, ")]"));
    }
    return true;
}

static void take_row(struct csv_table *table, bool lacks_newline, row_callback *take, void *context)
{
    const struct csv_row *row = &table->row;
    if (row->unclosed)
        parser_fail(table->parser, "a quote opens here and never closes");
    else if (lacks_newline && row->width > 1 && row->width < table->header.count)
        parser_fail_truncated(table->parser, "the end of this row");
    else
        take(table, context);
}

void csv_table_read_rows(struct csv_table *table, row_callback *take, void *context)
{
    struct parser *parser = table->parser;
    int header_line = parser->line;
    const char *rows = parser_rest(parser);
    const char *after_units = csv_row_read(&table->row, rows, table->header.delimiter);
    if (!table->row.unclosed && take_units(table)) {
        rows = after_units;
        header_line += table->row.lines;
    }
    for (int pass = 0; pass < 2; pass++) {
        table->second_pass = pass == 1;
        parser->line = header_line + 1;
        for (const char *at = rows; *at && !parser->failed; parser->line += table->row.lines) {
            at = csv_row_read(&table->row, at, table->header.delimiter);
            table->rest = at;
            take_row(table, at[-1] != '\n', take, context);
        }
    }
}

void csv_table_check_width(struct csv_table *table)
{
    const struct csv_row *row = &table->row;
    size_t unit = table->header.single[CSV_UNIT], count = table->header.count;
    if (row->cells.count > count || (unit != CSV_NO_COLUMN && row->width <= unit))
        parser_fail(table->parser, "this row has %zu cells but the header has %zu%s", row->width,
                    count, row->width > count ? "; quote a cell that holds the separator" : "");
}

void csv_table_release(struct csv_table *table)
{
    strlist_release(&table->row.cells);
    csv_header_release(&table->header);
}
