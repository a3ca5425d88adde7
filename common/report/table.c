/* One run for a terminal or a mail: plain ASCII apart from the user's own text, with the verdict
 * last, where the eye lands. */
#include <stdlib.h>
#include <string.h>

#include "common/report/grid.h"
#include "common/report/page_parts.h"
#include "common/report/remarks.h"
#include "common/report/sheet.h"
#include "common/report/wording.h"

enum { SIDE_LABEL_COLUMNS = 6, LEAST_NAME_COLUMNS = 12 };

/* What the table gives up to fit the page, in this order. */
enum saving {
    SAVE_NOTHING,
    SAVE_VERDICT, /* each verdict heads its rows, in place of a column */
    SAVE_HEAD,
    SAVE_BASE,
};

struct view {
    struct sheet sheet;
    const struct run *run;
    const struct report_options *options;
    enum saving saving;
    bool shown[GRID_COLUMNS];
};

/* Takes over the row. */
static void add_row(struct view *view, struct grid_row *row, enum style style)
{
    sheet_add_row(&view->sheet, STYLE_NONE, buf_text(&row->cells[GRID_NAME]));
    for (enum grid_column column = GRID_NAME + 1; column < GRID_COLUMNS; column++) {
        bool styled = column == GRID_VERDICT || column == GRID_CHANGE;
        if (view->shown[column])
            sheet_add_cell(&view->sheet, styled ? style : STYLE_NONE,
                           buf_text(&row->cells[column]));
    }
    grid_row_release(row);
}

static bool is_folded(const struct view *view, const struct result *result)
{
    return !view->options->verbose && wording_is_quiet_byproduct(view->run, result);
}

/* Those whose verdict reads `heading`, under it; or with NULL, all. */
static void add_results(struct view *view, const char *heading)
{
    const struct run *run = view->run;
    bool headed = !heading;
    for (const struct result *own = run->results; own < run->results + run->result_count; own++) {
        struct buf verdict = {0};
        wording_verdict(&verdict, own);
        if (!is_folded(view, own) && (!heading || strcmp(verdict.data, heading) == 0)) {
            buf_putc(&verdict, ':');
            if (!headed) {
                sheet_add_row(&view->sheet, STYLE_NONE, "");
                sheet_add_row(&view->sheet, style_of_verdict(own->verdict), verdict.data);
            }
            headed = true;
            struct grid_row row;
            grid_row_init_result(&row, own);
            add_row(view, &row, style_of_verdict(own->verdict));
        }
        buf_release(&verdict);
    }
}

static void add_results_by_verdict(struct view *view)
{
    struct strlist headings = {0};
    for (enum verdict verdict = 0; verdict < VERDICT_COUNT; verdict++) {
        for (size_t i = 0; i < view->run->result_count; i++) {
            struct buf heading = {0};
            wording_verdict(&heading, &view->run->results[i]);
            if (view->run->results[i].verdict == verdict && !strlist_has(&headings, heading.data))
                strlist_add(&headings, heading.data);
            buf_release(&heading);
        }
    }
    for (size_t i = 0; i < headings.count; i++)
        add_results(view, headings.items[i]);
    strlist_release(&headings);
}

static void fill(struct view *view)
{
    struct grid_row row;
    sheet_release(&view->sheet);
    grid_row_init_titles(&row, view->run);
    for (enum grid_column column = 0; column < GRID_COLUMNS; column++) {
        view->shown[column] = grid_shows(view->run, column, view->options) &&
                              !(column == GRID_VERDICT && view->saving >= SAVE_VERDICT) &&
                              !(column == GRID_HEAD && view->saving >= SAVE_HEAD) &&
                              !(column == GRID_BASE && view->saving >= SAVE_BASE);
        if (view->shown[column])
            sheet_add_column(&view->sheet, row.cells[column].size ? row.cells[column].data : NULL,
                             grid_aligns_right(column) ? SHEET_RIGHT : SHEET_LEFT);
    }
    grid_row_release(&row);
    if (view->saving >= SAVE_VERDICT)
        add_results_by_verdict(view);
    else
        add_results(view, NULL);
    if (view->run->group_count)
        sheet_add_row(&view->sheet, STYLE_NONE, "");
    if (view->run->group_count && view->saving >= SAVE_VERDICT)
        sheet_add_row(&view->sheet, STYLE_NONE, "geomean:");
    for (size_t i = 0; i < view->run->group_count; i++) {
        grid_row_init_group(&row, &view->run->groups[i]);
        add_row(view, &row, STYLE_FAINT);
    }
}

static void put_results(const struct page *page, const struct run *run,
                        const struct report_options *options)
{
    struct view view = {.sheet = {.page = page}, .run = run, .options = options};
    fill(&view);
    while (view.saving < SAVE_BASE && !sheet_fits(&view.sheet, LEAST_NAME_COLUMNS)) {
        view.saving++;
        fill(&view);
    }
    sheet_print(&view.sheet);
    sheet_release(&view.sheet);

    struct buf text = {0};
    size_t folded = 0;
    for (size_t i = 0; i < run->result_count; i++)
        folded += is_folded(&view, &run->results[i]);
    if (folded) {
        wording_folded(&text, folded);
        page_paragraph(page, STYLE_FAINT, text.data, 0);
    }
    buf_release(&text);
}

/* Takes over `text`. */
static void put_remark(const struct page *page, char *text)
{
    page_paragraph(page, STYLE_NONE, text, 4);
    free(text);
}

static void put_remarks(const struct page *page, const struct run *run)
{
    page_gap(page);
    if (run->error)
        page_error(page, "error", run->error);
    for (size_t i = 0; i < run->result_count; i++)
        if (run->results[i].error)
            page_error(page, run->results[i].name, run->results[i].error);
    struct remarks remarks;
    remarks_init(&remarks, run);
    for (const struct remark *own = remarks.items; own < remarks.items + remarks.count; own++)
        put_remark(page, str_format("%s: %s", buf_text(&own->subject), own->text));
    remarks_release(&remarks);
    for (size_t i = 0; i < run->notes.count; i++)
        put_remark(page, str_format("Note: %s", run->notes.items[i]));
}

static void put_method(const struct page *page, const struct run *run)
{
    struct strlist method = {0};
    wording_method(&method, run, false);
    page_gap(page);
    for (size_t i = 0; i < method.count; i++)
        page_paragraph(page, STYLE_FAINT, method.items[i], 0);
    strlist_release(&method);
}

void report_table(struct buf *out, const struct run *run, const struct report_options *options)
{
    struct page page = page_for_text(out, options);
    struct buf text = {0};
    for (int side = SIDE_HEAD; side >= SIDE_BASE; side--) {
        wording_side(&text, &run->sides[side]);
        page_labelled(&page, STYLE_NONE, side_names[side], text.data, SIDE_LABEL_COLUMNS);
        buf_release(&text);
    }
    if (run->result_count)
        put_results(&page, run, options);
    put_remarks(&page, run);
    page_put_profiles(&page, run);
    if (options->verbose)
        put_method(&page, run);
    page_put_origin(&page, run, 1, options->link);

    enum style style = run_is_finished(run) ? style_of_verdict(run->verdict) : STYLE_NONE;
    report_headline(&text, run);
    page_gap(&page);
    page_paragraph(&page, style ? style : STYLE_BOLD, buf_text(&text), 4);
    buf_release(&text);
}
