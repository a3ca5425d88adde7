#include "runner/formats/csv_contents.h"

#include <fnmatch.h>

#include "common/base/date.h"
#include "runner/formats/csv_table.h"
#include "runner/formats/number.h"

#define BYTES_READ (64 * KIB)
enum { ROWS_READ = 100 };

struct column_counts {
    size_t cells[CONTENTS_UNSORTED_EPOCHS + 1];
    double last;
    bool rises, falls;
};

static enum csv_contents judge_cell(const char *cell, double *value)
{
    if (number_is(cell, value)) {
        if (*value >= 1e9 && *value < 2.2e9)
            return CONTENTS_SORTED_EPOCHS;
        for (int power = 0; power < 3; power++) {
            double seconds = *value / (double[]){1e3, 1e6, 1e9}[power];
            if (seconds >= 1e9 && seconds < 2.2e9)
                return CONTENTS_DATES;
        }
    }
    char *copy = str_copy(cell);
    free(cell_cut_unit(copy));
    bool is_number = cell_is_number(copy);
    free(copy);
    int64_t date_ms;
    if (is_number)
        return CONTENTS_NUMBERS;
    if (date_read(cell, DATE_DAY_FIRST, &date_ms) || date_read(cell, DATE_MONTH_FIRST, &date_ms))
        return CONTENTS_DATES;
    return fnmatch("*[0-9]:[0-5][0-9]*", cell, 0) == 0 ? CONTENTS_TIMES_OF_DAY : CONTENTS_TEXT;
}

static void count_cell(struct column_counts *counts, const char *cell)
{
    double value = 0;
    enum csv_contents contents = judge_cell(cell, &value);
    if (counts->cells[contents]++ && contents == CONTENTS_SORTED_EPOCHS) {
        counts->rises |= value > counts->last;
        counts->falls |= value < counts->last;
    }
    counts->last = contents == CONTENTS_SORTED_EPOCHS ? value : counts->last;
}

static enum csv_contents judge_column(const struct column_counts *counts)
{
    enum csv_contents most = CONTENTS_TEXT;
    for (enum csv_contents kind = CONTENTS_NUMBERS; kind <= CONTENTS_SORTED_EPOCHS; kind++)
        if (counts->cells[kind] && counts->cells[kind] >= counts->cells[most])
            most = kind;
    if (most == CONTENTS_SORTED_EPOCHS && counts->cells[CONTENTS_NUMBERS])
        return CONTENTS_NUMBERS;
    return most == CONTENTS_SORTED_EPOCHS && counts->rises && counts->falls
               ? CONTENTS_UNSORTED_EPOCHS
               : most;
}

enum csv_contents *csv_contents_read(const char *rows, char delimiter, size_t count)
{
    struct column_counts *counts = mem_new(count, sizeof *counts);
    char *start = str_slice(rows, strnlen(rows, BYTES_READ));
    struct csv_row row = {0};
    const char *at = start;
    for (int taken = 0; *at && taken < ROWS_READ; taken++) {
        at = csv_row_read(&row, at, delimiter);
        bool is_cut = !*at && rows[at - start];
        bool is_data =
            row.width > 1 && (!is_cut || !taken) && strcasecmp(csv_row_cell(&row, 0), "total") != 0;
        for (size_t i = 0; is_data && i < count && i < row.cells.count; i++)
            if (!cell_is_blank(row.cells.items[i]))
                count_cell(&counts[i], row.cells.items[i]);
    }
    enum csv_contents *contents = mem_new(count, sizeof *contents);
    for (size_t i = 0; i < count; i++)
        contents[i] = judge_column(&counts[i]);
    strlist_release(&row.cells);
    free(start);
    free(counts);
    return contents;
}
