/* The rows under a CSV header, as people and spreadsheets save them. They are read twice: 1.234 and
 * 01/02/2025 each have two meanings, and the first pass looks for cells that settle which. */
#ifndef TARE_RUNNER_FORMATS_SHEET_H
#define TARE_RUNNER_FORMATS_SHEET_H

#include "runner/formats/csv_header.h"
#include "runner/formats/scan.h"

struct sheet {
    struct scan *scan;
    struct csv_header header;
    struct csv_row row;
    bool adding; /* this is the second pass, in which a bad cell fails the scan */
    int marks;   /* the decimal marks that the cells have shown */
    int orders;  /* the same for the order of day and month */
};

/* Calls `take` on each row after the scan's current line, in both passes. */
typedef void row_taker(struct sheet *sheet, void *context);
void sheet_read_rows(struct sheet *sheet, row_taker *take, void *context);
void sheet_release(struct sheet *sheet);

/* Of the current row: the cell that has the role, or ""; and how many of its cells have a title. */
const char *sheet_cell(const struct sheet *sheet, enum csv_role role);
size_t sheet_width(const struct sheet *sheet);
/* Comments, rules and the header again; and a line of another width, unless a number stands where a
 * value should. */
bool sheet_row_is_noise(const struct sheet *sheet);
/* What a spreadsheet adds below the data: it has no unit, or stands where a commit should. */
bool sheet_row_is_total(const struct sheet *sheet);
/* Fails a row whose cells cannot be matched to the titles. */
void sheet_check_width(struct sheet *sheet);

/* Call these on the same cells in both passes; they answer in the second. A blank date is 0. */
double sheet_value(struct sheet *sheet, const char *cell);
int64_t sheet_date(struct sheet *sheet, const char *cell);
enum better sheet_better(struct sheet *sheet);

/* Empty, or a word for that such as "n/a". */
bool cell_is_blank(const char *cell);
/* With either decimal mark. */
bool cell_is_number(const char *cell);
/* Cuts a cell such as "12.5 ms" after its number, and returns the unit, which the caller frees. */
char *cell_cut_unit(char *cell);

#endif
