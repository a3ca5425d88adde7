/* The report for a terminal or a mail: plain ASCII apart from the user's own text, with the verdict
 * last, where the eye lands. */
#include <stdlib.h>
#include <string.h>

#include "common/base/text.h"
#include "common/model/profile.h"
#include "common/report/grid.h"
#include "common/report/remarks.h"
#include "common/report/report.h"
#include "common/report/wording.h"

enum { PAGE_COLUMNS = 110, CELL_COLUMNS_MAX = 60, GAP = 2, GAINS_SHOWN = 5 };

static const char bold[] = "\033[1m", faint[] = "\033[2m", plain[] = "\033[0m";
static const char *const verdict_colours[VERDICT_COUNT] = {[VERDICT_FAILED] = "\033[1;35m",
                                                           [VERDICT_REGRESSION] = "\033[1;31m",
                                                           [VERDICT_INCONCLUSIVE] = "\033[33m",
                                                           [VERDICT_REMOVED] = "\033[33m",
                                                           [VERDICT_IMPROVEMENT] = "\033[32m"};

struct page {
    struct buf *out;
    bool colour;
    int widths[GRID_COLUMNS]; /* 0 for a column that is left out */
};

/* The columns that UTF-8 fills: accents take none, East Asian scripts and emoji two. */
static int width_of(const char *text, size_t size)
{
    int width = 0;
    for (size_t i = 0; i < size; i++) {
        unsigned char byte = text[i];
        if ((byte & 0xc0) != 0x80 && byte != 0xcc)
            width += (byte >= 0xe3 && byte <= 0xed) || byte >= 0xf0 ? 2 : 1;
    }
    return width;
}

static void put_styled(const struct page *page, const char *style, const char *text)
{
    if (page->colour && style)
        buf_printf(page->out, "%s%s%s", style, text, plain);
    else
        buf_puts(page->out, text);
}

/* One paragraph, folded between words; its later lines are indented. */
static void put_paragraph(const struct page *page, const char *style, const char *text, int indent)
{
    struct buf line = {0}, folded = {0};
    wording_line(&line, text);
    int column = 0;
    for (const char *word = buf_text(&line); *word;) {
        size_t gap = strspn(word, " "), size = gap + strcspn(word + gap, " ");
        if (column > indent && column + width_of(word, size) > PAGE_COLUMNS) {
            buf_printf(&folded, "\n%*s", indent, "");
            column = indent;
            word += gap;
            size -= gap;
        }
        buf_append(&folded, word, size);
        column += width_of(word, size);
        word += size;
    }
    put_styled(page, style, buf_text(&folded));
    buf_putc(page->out, '\n');
    buf_release(&line);
    buf_release(&folded);
}

static void put_row(const struct page *page, const struct grid_row *row, const char *style,
                    enum grid_column first_styled)
{
    int owed = 0; /* spaces are written only before text, so that no line ends in one */
    for (enum grid_column column = 0; column < GRID_COLUMNS; column++) {
        if (!page->widths[column])
            continue;
        const struct buf *cell = &row->cells[column];
        int room = page->widths[column] - width_of(buf_text(cell), cell->size);
        int before = grid_aligns_right(column) ? room : 0;
        owed += before;
        if (cell->size) {
            buf_printf(page->out, "%*s", column && owed < GAP ? GAP : owed, "");
            put_styled(page, column >= first_styled ? style : NULL, cell->data);
            owed = 0;
        }
        owed += room - before + GAP;
    }
    buf_putc(page->out, '\n');
}

static void put_grid(struct page *page, const struct run *run)
{
    size_t count = 1 + run->result_count + run->group_count;
    struct grid_row *rows = mem_new(count, sizeof *rows), *results = rows + 1,
                    *groups = results + run->result_count;
    grid_row_init_titles(rows, run);
    for (size_t i = 0; i < run->result_count; i++)
        grid_row_init_result(&results[i], &run->results[i]);
    for (size_t i = 0; i < run->group_count; i++)
        grid_row_init_group(&groups[i], &run->groups[i]);
    for (enum grid_column column = 0; column < GRID_COLUMNS; column++) {
        for (size_t i = grid_shows(run, column) ? 0 : count; i < count; i++) {
            int width = width_of(buf_text(&rows[i].cells[column]), rows[i].cells[column].size);
            if (width > page->widths[column] && width <= CELL_COLUMNS_MAX)
                page->widths[column] = width;
        }
    }
    buf_putc(page->out, '\n');
    put_row(page, rows, bold, GRID_NAME);
    for (size_t i = 0; i < run->result_count; i++)
        put_row(page, &results[i], verdict_colours[run->results[i].verdict], GRID_VERDICT);
    if (run->group_count)
        buf_putc(page->out, '\n');
    for (size_t i = 0; i < run->group_count; i++)
        put_row(page, &groups[i], faint, GRID_VERDICT);
    for (size_t i = 0; i < count; i++)
        grid_row_release(&rows[i]);
    free(rows);
}

/* Its later lines are a program's output, which is not folded. */
static void put_error(const struct page *page, const char *subject, const char *error)
{
    size_t size = strcspn(error, "\n");
    char *first = str_format("%s: %.*s", subject, (int)size, error);
    put_paragraph(page, NULL, first, 4);
    free(first);
    for (const char *line = error + size; *line && line[1]; line += size) {
        size = strcspn(++line, "\n");
        if (*line != ' ')
            buf_puts(page->out, "    ");
        text_append_clean(page->out, line, size);
        buf_putc(page->out, '\n');
    }
}

static void put_remarks(const struct page *page, const struct run *run)
{
    size_t start = page->out->size;
    buf_putc(page->out, '\n');
    if (run->error)
        put_error(page, "error", run->error);
    for (size_t i = 0; i < run->result_count; i++)
        if (run->results[i].error)
            put_error(page, run->results[i].name, run->results[i].error);
    struct remarks remarks;
    remarks_init(&remarks, run);
    for (size_t i = 0; i < remarks.count; i++) {
        char *text =
            str_format("%s: %s", buf_text(&remarks.items[i].subject), remarks.items[i].text);
        put_paragraph(page, NULL, text, 4);
        free(text);
    }
    remarks_release(&remarks);
    for (size_t i = 0; i < run->notes.count; i++) {
        char *note = str_format("Note: %s", run->notes.items[i]);
        put_paragraph(page, NULL, note, 4);
        free(note);
    }
    if (page->out->size == start + 1)
        buf_truncate(page->out, start);
}

static void put_function(const struct page *page, const struct profile_row *function)
{
    struct buf line = {0};
    buf_printf(&line, "%+9.2f %8.2f%% %8.2f%%  ", profile_gain(function), function->cost[SIDE_HEAD],
               function->cost[SIDE_BASE]);
    wording_line(&line, function->name);
    if (!function->clear)
        buf_puts(&line, "  (within the noise)");
    put_styled(page, function->clear ? NULL : faint, line.data);
    buf_putc(page->out, '\n');
    buf_release(&line);
}

/* The largest gains, then the clear losses, since work may have moved from one to the other. */
static void put_profile(const struct page *page, const struct profile *profile)
{
    struct buf title = {0};
    wording_profile(&title, profile);
    buf_putc(page->out, '\n');
    if (profile->error) {
        put_error(page, title.data, profile->error);
    } else {
        put_paragraph(page, NULL, title.data, 4);
        put_styled(page, bold, "     gain      head      base  function");
        buf_putc(page->out, '\n');
    }
    for (size_t i = 0; i < profile->function_count; i++) {
        const struct profile_row *function = &profile->functions[i];
        bool gained = i < GAINS_SHOWN && (i == 0 || profile_gain(function) >= 0.05);
        if (gained ||
            (i + 2 >= profile->function_count && function->clear && profile_gain(function) < 0))
            put_function(page, function);
    }
    if (profile->note)
        put_paragraph(page, faint, profile->note, 0);
    buf_release(&title);
}

/* Never folded, so that it can be copied. */
static void put_labelled(const struct page *page, const char *label, const char *text)
{
    if (!text)
        return;
    buf_printf(page->out, "%-9s", label);
    wording_line(page->out, text);
    buf_putc(page->out, '\n');
}

void report_table(struct buf *out, const struct run *run, const struct report_options *options)
{
    struct page page = {.out = out, .colour = options->colour};
    struct buf text = {0};
    for (int side = SIDE_HEAD; side >= SIDE_BASE; side--) {
        wording_side(&text, &run->sides[side]);
        put_labelled(&page, side_names[side], text.data);
        buf_release(&text);
    }
    if (run->result_count)
        put_grid(&page, run);
    put_remarks(&page, run);
    for (size_t i = 0; i < run->profile_count; i++)
        put_profile(&page, &run->profiles[i]);

    struct strlist method = {0};
    wording_method(&method, run, false);
    if (method.count || run->command || options->link)
        buf_putc(out, '\n');
    for (size_t i = 0; i < method.count; i++)
        put_paragraph(&page, faint, method.items[i], 0);
    strlist_release(&method);
    if (run->result_count && (run->command || options->link))
        buf_putc(out, '\n');
    put_labelled(&page, "Repeat:", run->command);
    put_labelled(&page, "Details:", options->link);

    const char *style = run_is_finished(run) ? verdict_colours[run->verdict] : NULL;
    report_headline(&text, run);
    buf_putc(out, '\n');
    put_paragraph(&page, style ? style : bold, buf_text(&text), 4);
    buf_release(&text);
}
