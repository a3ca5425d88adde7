#include "common/report/sheet.h"

#include <stdlib.h>

enum { GAP = 2, LEAST_NAME_COLUMNS = 10 };

struct sheet_column {
    char *title; /* NULL for a further part */
    enum sheet_flags flags;
    int width; /* of its widest cell */
};

struct sheet_cell {
    char *text;
    enum style style;
};

struct sheet_row {
    struct sheet_cell *cells;
    size_t count;
};

void sheet_add_column(struct sheet *sheet, const char *title, enum sheet_flags flags)
{
    *MEM_PUSH(sheet->columns, sheet->column_count) =
        (struct sheet_column){title ? page_clean(sheet->page, title) : NULL, flags, 0};
}

void sheet_add_row(struct sheet *sheet, enum style style, const char *name)
{
    (void)MEM_PUSH(sheet->rows, sheet->row_count);
    sheet_add_cell(sheet, style, name);
}

static int larger(int left, int right)
{
    return left > right ? left : right;
}

void sheet_add_cell(struct sheet *sheet, enum style style, const char *text)
{
    struct sheet_row *row = &sheet->rows[sheet->row_count - 1];
    struct sheet_column *column = &sheet->columns[row->count];
    char *clean = page_clean(sheet->page, text);
    *MEM_PUSH(row->cells, row->count) = (struct sheet_cell){clean, style};
    column->width = larger(column->width, page_width_of(clean));
}

void sheet_take_cell(struct sheet *sheet, enum style style, struct buf *text)
{
    sheet_add_cell(sheet, style, buf_text(text));
    buf_release(text);
}

/* The next titled column after `first`. */
static size_t next_of(const struct sheet *sheet, size_t first)
{
    while (++first < sheet->column_count && !sheet->columns[first].title)
        continue;
    return first;
}

static int parts_width(const struct sheet *sheet, size_t first)
{
    int width = 0;
    for (size_t i = first; i < next_of(sheet, first); i++)
        if (sheet->columns[i].width)
            width += (width > 0) + sheet->columns[i].width;
    return width;
}

/* Of a titled column with all its parts and the gap before it; 0 if it is left out. */
static int outer_width(const struct sheet *sheet, size_t first)
{
    int width = parts_width(sheet, first);
    return width ? GAP + larger(width, page_width_of(sheet->columns[first].title)) : 0;
}

/* Some of the columns, beside the names and the repeated ones. */
struct block {
    size_t first, end;
    int name_width;
};

static bool block_shows(const struct sheet *sheet, struct block block, size_t column)
{
    return parts_width(sheet, column) && ((column >= block.first && column < block.end) ||
                                          sheet->columns[column].flags & SHEET_REPEATED);
}

static int block_width(const struct sheet *sheet, struct block block)
{
    int width = block.name_width;
    for (size_t i = 1; i < sheet->column_count; i = next_of(sheet, i))
        width += block_shows(sheet, block, i) ? outer_width(sheet, i) : 0;
    return width;
}

/* Of the longest name that is no longer than `most`. */
static int name_width(const struct sheet *sheet, int most)
{
    int width = page_width_of(sheet->columns[0].title);
    for (const struct sheet_row *row = sheet->rows; row < sheet->rows + sheet->row_count; row++) {
        int own = page_width_of(row->cells[0].text);
        width = row->count > 1 && own <= most ? larger(width, own) : width;
    }
    return width;
}

bool sheet_fits(const struct sheet *sheet, int name_columns)
{
    struct block all = {1, sheet->column_count, name_width(sheet, name_columns)};
    return block_width(sheet, all) <= sheet->page->columns;
}

/* Spaces are written only before text, so that no line ends in one. */
static void put_cell(const struct page *page, int *owed, struct sheet_cell cell, int width,
                     bool right)
{
    int room = width - page_width_of(cell.text);
    *owed += right ? room : 0;
    if (*cell.text) {
        buf_printf(page->out, "%*s", *owed, "");
        page_put(page, cell.style, cell.text);
        *owed = 0;
    }
    *owed += right ? 0 : room;
}

static void put_titles(const struct sheet *sheet, struct block block)
{
    int owed = 0;
    put_cell(sheet->page, &owed, (struct sheet_cell){sheet->columns[0].title, STYLE_BOLD},
             block.name_width, false);
    for (size_t i = 1; i < sheet->column_count; i = next_of(sheet, i)) {
        if (!block_shows(sheet, block, i))
            continue;
        owed += GAP;
        put_cell(sheet->page, &owed, (struct sheet_cell){sheet->columns[i].title, STYLE_BOLD},
                 outer_width(sheet, i) - GAP,
                 next_of(sheet, i) == i + 1 && sheet->columns[i].flags & SHEET_RIGHT);
    }
    buf_putc(sheet->page->out, '\n');
}

static void put_parts(const struct sheet *sheet, const struct sheet_row *row, size_t first,
                      int *owed)
{
    int spare = outer_width(sheet, first) - GAP - parts_width(sheet, first);
    bool right = next_of(sheet, first) == first + 1 && sheet->columns[first].flags & SHEET_RIGHT;
    *owed += GAP - 1 + (right ? spare : 0);
    for (size_t i = first; i < next_of(sheet, first) && i < row->count; i++) {
        const struct sheet_column *part = &sheet->columns[i];
        *owed += part->width > 0;
        put_cell(sheet->page, owed, row->cells[i], part->width, part->flags & SHEET_RIGHT);
    }
    *owed += right ? 0 : spare;
}

static void put_row(const struct sheet *sheet, struct block block, const struct sheet_row *row)
{
    struct sheet_cell name = row->cells[0];
    int owed = 0;
    if (row->count == 1 || page_width_of(name.text) > block.name_width) {
        page_paragraph(sheet->page, *name.text ? name.style : STYLE_NONE, name.text, GAP);
        owed = block.name_width;
    } else {
        put_cell(sheet->page, &owed, name, block.name_width, false);
    }
    for (size_t i = 1; i < row->count; i = next_of(sheet, i))
        if (block_shows(sheet, block, i))
            put_parts(sheet, row, i, &owed);
    if (row->count > 1)
        buf_putc(sheet->page->out, '\n');
}

static void put_block(const struct sheet *sheet, struct block block)
{
    page_gap(sheet->page);
    put_titles(sheet, block);
    for (size_t i = 0; i < sheet->row_count; i++)
        put_row(sheet, block, &sheet->rows[i]);
}

static void put_markdown_row(const struct sheet *sheet, const struct sheet_row *row)
{
    for (size_t i = 0; i < sheet->column_count; i = next_of(sheet, i)) {
        if (!parts_width(sheet, i))
            continue;
        buf_puts(sheet->page->out, "| ");
        for (size_t part = i; part < next_of(sheet, i) && part < row->count; part++) {
            page_put(sheet->page, row->cells[part].style, row->cells[part].text);
            buf_puts(sheet->page->out, *row->cells[part].text ? " " : "");
        }
    }
    buf_puts(sheet->page->out, "|\n");
}

static void put_markdown(const struct sheet *sheet)
{
    struct buf rule = {0}, *out = sheet->page->out;
    page_gap(sheet->page);
    for (size_t i = 0; i < sheet->column_count; i = next_of(sheet, i)) {
        if (!parts_width(sheet, i))
            continue;
        buf_puts(out, "| ");
        page_put(sheet->page, STYLE_NONE, sheet->columns[i].title);
        buf_putc(out, ' ');
        buf_puts(&rule, sheet->columns[i].flags & SHEET_RIGHT ? "|---:" : "|:---");
    }
    buf_printf(out, "|\n%s|\n", buf_text(&rule));
    for (size_t i = 0; i < sheet->row_count; i++)
        if (sheet->rows[i].count > 1)
            put_markdown_row(sheet, &sheet->rows[i]);
    buf_release(&rule);
}

void sheet_print(const struct sheet *sheet)
{
    int columns = sheet->page->columns;
    struct block block = {1, sheet->column_count, 0};
    if (sheet->page->kind == PAGE_MARKDOWN) {
        put_markdown(sheet);
        return;
    }
    if (sheet_fits(sheet, LEAST_NAME_COLUMNS)) {
        block.name_width = name_width(sheet, columns - block_width(sheet, block));
        put_block(sheet, block);
        return;
    }
    block.name_width = name_width(sheet, columns / 3);
    while (sheet->columns[block.first].flags & SHEET_REPEATED &&
           next_of(sheet, block.first) < sheet->column_count)
        block.first = next_of(sheet, block.first);
    for (; block.first < sheet->column_count; block.first = block.end) {
        struct block wider = block;
        wider.end = next_of(sheet, block.first);
        do {
            block.end = wider.end;
            wider.end = next_of(sheet, wider.end);
        } while (block.end < sheet->column_count && block_width(sheet, wider) <= columns);
        struct block shown = block;
        if (block_width(sheet, shown) > columns)
            shown.name_width = name_width(sheet, 0);
        put_block(sheet, shown);
    }
}

void sheet_release(struct sheet *sheet)
{
    for (size_t i = 0; i < sheet->column_count; i++)
        free(sheet->columns[i].title);
    for (struct sheet_row *row = sheet->rows; row < sheet->rows + sheet->row_count; row++) {
        for (size_t i = 0; i < row->count; i++)
            free(row->cells[i].text);
        free(row->cells);
    }
    free(sheet->columns);
    free(sheet->rows);
    *sheet = (struct sheet){.page = sheet->page};
}
