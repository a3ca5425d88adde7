/* A table of text that keeps to a page's width. A name that is too long for the first column gets a
 * line of its own, and columns that do not fit go into further blocks below. */
#ifndef TARE_COMMON_REPORT_SHEET_H
#define TARE_COMMON_REPORT_SHEET_H

#include "common/report/page.h"

enum sheet_flags {
    SHEET_LEFT = 0,
    SHEET_RIGHT = 1,
    SHEET_REPEATED = 2, /* in every block, as the first column is */
};

/* Zero all but `page`. A column without any text under its title is left out. */
struct sheet {
    const struct page *page;
    struct sheet_column *columns;
    size_t column_count;
    struct sheet_row *rows;
    size_t row_count;
};

/* With a NULL title, it is a further part of the column before it, and aligned by itself. */
void sheet_add_column(struct sheet *sheet, const char *title, enum sheet_flags flags);
/* Starts a row. One that gets no more cells is a heading, or with "" an empty line. */
void sheet_add_row(struct sheet *sheet, enum style style, const char *name);
void sheet_add_cell(struct sheet *sheet, enum style style, const char *text);
/* The same, and empties `text`. */
void sheet_take_cell(struct sheet *sheet, enum style style, struct buf *text);

/* Whether one block holds it, with all names of up to `name_columns` on their rows' lines. */
bool sheet_fits(const struct sheet *sheet, int name_columns);
void sheet_print(const struct sheet *sheet);
/* Leaves it empty and ready for use. */
void sheet_release(struct sheet *sheet);

#endif
