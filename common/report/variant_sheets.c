#include "common/report/variant_sheets.h"

#include <math.h>
#include <stdlib.h>

#include "common/base/text.h"
#include "common/report/figures.h"
#include "common/report/sheet.h"
#include "common/report/wording.h"

enum { LONGEST_TITLE = 22, USUAL_NAME_COLUMNS = 28, MOST_DETAILED_IN_MARKDOWN = 3 };

/* What a variant's cell has beside its compare percentage: the first that fits is used. */
enum detail { DETAIL_VALUE_AND_BOUNDS, DETAIL_VALUE_AND_MARGIN, DETAIL_MARGIN };

struct view {
    struct sheet sheet;
    const struct standings *standings;
    const struct report_options *options;
    enum detail detail;
    bool regressed, undecided; /* their marks were used */
};

static void add_titled(struct view *view, size_t column, enum sheet_flags flags)
{
    sheet_add_column(&view->sheet, view->standings->titles.items[column], flags);
}

static void add_named_row(struct view *view, size_t column)
{
    sheet_add_row(&view->sheet, STYLE_NONE, view->standings->titles.items[column]);
}

static enum style style_of(const struct view *view, const struct result *result, enum rank rank)
{
    if (!result || result->verdict == VERDICT_FAILED || result->verdict == VERDICT_REMOVED)
        return STYLE_FAILED;
    if (!view->options->no_gate && result->gate && result->verdict <= VERDICT_INCONCLUSIVE)
        return style_of_verdict(result->verdict);
    return rank == RANK_BEST ? STYLE_GOOD : STYLE_NONE;
}

/* Each run has its own samples of the baseline. A variant's figure is scaled to the one that is
 * shown, so that dividing the two gives its percentage. */
static void add_value(struct view *view, const struct result *base, const struct result *result)
{
    struct buf text = {0};
    if (result && base && text_equal(base->unit, result->unit) && isfinite(result->change))
        figures_beside(&text, base->base * result->head / result->base, base);
    else if (result)
        figures_beside(&text, result->head, result);
    sheet_take_cell(&view->sheet, STYLE_NONE, &text);
}

static void add_base_value(struct view *view, const struct result *base)
{
    struct buf text = {0};
    if (base)
        figures_beside(&text, base->base, base);
    sheet_take_cell(&view->sheet, STYLE_NONE, &text);
}

static void add_peak(struct view *view, const struct result *result, enum side side)
{
    struct buf text = {0};
    if (result && view->options->memory)
        figures_quantity(&text, result->peak_bytes[side], "B");
    sheet_take_cell(&view->sheet, STYLE_FAINT, &text);
}

static void add_interval(struct view *view, const struct interval *interval, int decimals)
{
    struct buf text = {0};
    if (isfinite(interval->high - interval->low) && interval->high > interval->low) {
        if (view->detail == DETAIL_VALUE_AND_BOUNDS) {
            figures_bounds_in_brackets(&text, interval, decimals);
        } else {
            buf_puts(&text, view->sheet.page->kind == PAGE_MARKDOWN ? "\xc2\xb1" : "+-");
            figures_margin(&text, interval, decimals);
        }
    } else if (isfinite(interval->compare) && !isfinite(interval->high - interval->low)) {
        buf_puts(&text, "+-?");
    }
    sheet_take_cell(&view->sheet, STYLE_FAINT, &text);
}

static void add_marks(struct view *view, const struct result *result, enum rank rank)
{
    struct buf text = {0};
    buf_puts(&text, rank == RANK_BEST ? "*" : rank == RANK_TIED ? "=" : "");
    if (result && result->gate && !view->options->no_gate) {
        view->regressed |= result->verdict == VERDICT_REGRESSION;
        view->undecided |= result->verdict == VERDICT_INCONCLUSIVE;
        buf_puts(&text, result->verdict == VERDICT_REGRESSION     ? "!"
                        : result->verdict == VERDICT_INCONCLUSIVE ? "?"
                                                                  : "");
    }
    sheet_take_cell(&view->sheet, result ? style_of(view, result, rank) : STYLE_GOOD, &text);
}

static void add_compare(struct view *view, const struct run *run, const struct result *result,
                        enum style style)
{
    struct buf text = {0};
    const char *word = standings_gap_word(run, result);
    if (!result || word)
        buf_puts(&text, word);
    else if (isfinite(result->interval.compare))
        figures_percent(&text, result->interval.compare, figures_decimals(result));
    else
        figures_change(&text, result);
    sheet_take_cell(&view->sheet, style, &text);
}

static void add_row(struct view *view, size_t index)
{
    static const struct interval none = {NAN, NAN, NAN};
    const struct standings *standings = view->standings;
    const struct variant_row *row = &standings->rows.items[index];
    const struct result *base = standings_base_of(standings, row);
    sheet_add_row(&view->sheet, STYLE_NONE, row->first->name);
    add_base_value(view, base);
    add_marks(view, NULL, standings->ranks[index][0]);
    add_peak(view, base, SIDE_BASE);
    for (size_t i = 0; i < standings->table->count; i++) {
        const struct result *result = row->results[i];
        enum rank rank = standings->ranks[index][i + 1];
        add_value(view, base, view->detail == DETAIL_MARGIN ? NULL : result);
        add_compare(view, &standings->table->runs[i], result, style_of(view, result, rank));
        add_interval(view, result ? &result->interval : &none,
                     result ? figures_decimals(result) : 0);
        add_marks(view, result, rank);
        add_peak(view, result, SIDE_HEAD);
    }
}

static const struct group *find_group(const struct run *run, const char *name)
{
    for (size_t i = 0; i < run->group_count; i++)
        if (text_equal(run->groups[i].name, name))
            return &run->groups[i];
    return NULL;
}

/* A mean of fewer results than the others' cannot stand beside them. */
static void add_group(struct view *view, const char *name)
{
    const struct variant_runs *table = view->standings->table;
    int most = 0;
    for (size_t i = 0; i < table->count; i++) {
        const struct group *group = find_group(&table->runs[i], name);
        most = group && group->results > most ? group->results : most;
    }
    struct buf text = {0};
    sheet_add_row(&view->sheet, STYLE_NONE, name);
    sheet_add_cell(&view->sheet, STYLE_FAINT, "geomean");
    sheet_add_cell(&view->sheet, STYLE_NONE, "");
    sheet_add_cell(&view->sheet, STYLE_NONE, "");
    for (size_t i = 0; i < table->count; i++) {
        const struct group *group = find_group(&table->runs[i], name);
        struct interval interval = {NAN, NAN, NAN};
        if (group && group->results == most)
            interval = group->interval;
        figures_percent(&text, interval.compare, figures_interval_decimals(&interval));
        buf_puts(&text, text.size ? "" : "-");
        sheet_add_cell(&view->sheet, STYLE_NONE, "");
        sheet_take_cell(&view->sheet, STYLE_NONE, &text);
        add_interval(view, &interval, figures_interval_decimals(&interval));
        sheet_add_cell(&view->sheet, STYLE_NONE, "");
        sheet_add_cell(&view->sheet, STYLE_NONE, "");
    }
}

static void add_groups(struct view *view)
{
    const struct variant_runs *table = view->standings->table;
    struct strlist names = {0};
    for (const struct run *run = table->runs; run < table->runs + table->count; run++)
        for (size_t i = 0; i < run->group_count; i++)
            strlist_add(&names, run->groups[i].name);
    strlist_sort_unique(&names);
    if (names.count)
        sheet_add_row(&view->sheet, STYLE_NONE, "");
    for (size_t i = 0; i < names.count; i++)
        add_group(view, names.items[i]);
    strlist_release(&names);
}

static bool is_shown(const struct view *view, size_t index)
{
    return view->options->verbose ||
           !standings_folds(view->standings, &view->standings->rows.items[index]);
}

static void fill_columns(struct view *view)
{
    sheet_release(&view->sheet);
    sheet_add_column(&view->sheet, "benchmark", SHEET_LEFT);
    add_titled(view, 0, SHEET_RIGHT | SHEET_REPEATED);
    sheet_add_column(&view->sheet, NULL, SHEET_LEFT);
    sheet_add_column(&view->sheet, NULL, SHEET_RIGHT);
    for (size_t column = 1; column < view->standings->columns; column++) {
        add_titled(view, column, SHEET_RIGHT);
        sheet_add_column(&view->sheet, NULL, SHEET_RIGHT);
        sheet_add_column(&view->sheet, NULL, SHEET_LEFT);
        sheet_add_column(&view->sheet, NULL, SHEET_LEFT);
        sheet_add_column(&view->sheet, NULL, SHEET_RIGHT);
    }
    for (size_t i = 0; i < view->standings->rows.count; i++)
        if (is_shown(view, i))
            add_row(view, i);
    add_groups(view);
}

static void put_key(const struct view *view)
{
    struct buf key = {0};
    const char *baseline = view->standings->titles.items[0];
    buf_printf(&key, "Performance with its interval, where %s is 100%% and more is better%s.",
               baseline, view->options->memory ? "; then peak memory" : "");
    page_gap(view->sheet.page);
    page_paragraph(view->sheet.page, STYLE_FAINT, key.data, 0);
    buf_release(&key);
    buf_printf(&key, "Marks: * proven best, = tied for best%s%s.",
               view->regressed ? ", ! regression" : "", view->undecided ? ", ? inconclusive" : "");
    size_t folded = view->standings->rows.count - view->standings->counted_rows;
    if (folded && !view->options->verbose) {
        buf_putc(&key, ' ');
        wording_folded(&key, folded);
    }
    page_paragraph(view->sheet.page, STYLE_FAINT, key.data, 0);
    buf_release(&key);
}

static void put_columns(struct view *view)
{
    if (view->sheet.page->kind == PAGE_MARKDOWN &&
        view->standings->table->count > MOST_DETAILED_IN_MARKDOWN)
        view->detail = DETAIL_MARGIN;
    fill_columns(view);
    while (view->detail < DETAIL_MARGIN && !sheet_fits(&view->sheet, USUAL_NAME_COLUMNS)) {
        view->detail++;
        fill_columns(view);
    }
    sheet_print(&view->sheet);
    put_key(view);
}

static void add_standing(struct view *view, const struct result *result, enum rank rank)
{
    struct buf text = {0};
    buf_puts(&text, rank >= RANK_TIED ? rank_names[rank] : "");
    if (result && result_is_compared(result) && !view->options->no_gate) {
        buf_puts(&text, text.size ? ", " : "");
        wording_verdict(&text, result);
    }
    sheet_take_cell(&view->sheet, result ? style_of(view, result, rank) : STYLE_GOOD, &text);
}

static void put_lines(struct view *view)
{
    const struct standings *standings = view->standings;
    const struct variant_row *row = standings->rows.items;
    const struct result *base = standings_base_of(standings, row);
    struct sheet *sheet = &view->sheet;
    sheet_add_column(sheet, "", SHEET_LEFT);
    sheet_add_column(sheet, page_width_of(row->first->name) > LONGEST_TITLE ? "" : row->first->name,
                     SHEET_RIGHT);
    sheet_add_column(sheet, "peak memory", SHEET_RIGHT);
    sheet_add_column(sheet, "compare", SHEET_RIGHT);
    sheet_add_column(sheet, "change", SHEET_RIGHT);
    sheet_add_column(sheet, NULL, SHEET_LEFT);
    sheet_add_column(sheet, "", SHEET_LEFT);
    add_named_row(view, 0);
    add_base_value(view, base);
    add_peak(view, base, SIDE_BASE);
    sheet_add_cell(sheet, STYLE_NONE, base ? "100%" : "");
    sheet_add_cell(sheet, STYLE_FAINT, "baseline");
    sheet_add_cell(sheet, STYLE_NONE, "");
    add_standing(view, NULL, standings->ranks[0][0]);
    for (size_t i = 0; i < standings->table->count; i++) {
        const struct result *result = row->results[i];
        enum rank rank = standings->ranks[0][i + 1];
        struct buf change = {0}, bounds = {0};
        if (result && isfinite(result->interval.compare)) {
            figures_change(&change, result);
            figures_change_bounds(&bounds, result);
        }
        add_named_row(view, i + 1);
        add_value(view, base, result);
        add_peak(view, result, SIDE_HEAD);
        add_compare(view, &standings->table->runs[i], result, style_of(view, result, rank));
        sheet_take_cell(sheet, STYLE_NONE, &change);
        sheet_take_cell(sheet, STYLE_NONE, &bounds);
        add_standing(view, result, rank);
    }
    if (page_width_of(row->first->name) > LONGEST_TITLE) {
        page_gap(sheet->page);
        page_paragraph(sheet->page, STYLE_BOLD, row->first->name, 0);
    }
    sheet_print(sheet);
}

void variant_sheets_results(const struct page *page, const struct standings *standings,
                            const struct report_options *options)
{
    struct view view = {.sheet = {.page = page}, .standings = standings, .options = options};
    if (standings->rows.count == 1)
        put_lines(&view);
    else if (standings->rows.count)
        put_columns(&view);
    sheet_release(&view.sheet);
}

static void add_count(struct sheet *sheet, enum style style, size_t count)
{
    struct buf text = {0};
    if (count)
        buf_printf(&text, "%zu", count);
    sheet_take_cell(sheet, style, &text);
}

void variant_sheets_score(const struct page *page, const struct standings *standings,
                          const struct report_options *options)
{
    static const char *const titles[] = {"best",         "tied",       "behind",
                                         "not measured", "regression", "inconclusive"};
    if (standings->counted_rows < 2)
        return;
    struct view view = {.sheet = {.page = page}, .standings = standings, .options = options};
    sheet_add_column(&view.sheet, "results", SHEET_LEFT);
    for (size_t i = 0; i < COUNT_OF(titles); i++)
        sheet_add_column(&view.sheet, titles[i], SHEET_RIGHT);
    for (size_t column = 0; column < standings->columns; column++) {
        const struct run *run = column ? &standings->table->runs[column - 1] : NULL;
        size_t gated[VERDICT_COUNT] = {0};
        for (size_t i = 0; run && !options->no_gate && i < run->result_count; i++)
            gated[run->results[i].verdict] += run->results[i].gate;
        add_named_row(&view, column);
        add_count(&view.sheet, STYLE_GOOD, standings->counts[column][RANK_BEST]);
        add_count(&view.sheet, STYLE_NONE, standings->counts[column][RANK_TIED]);
        add_count(&view.sheet, STYLE_NONE, standings->counts[column][RANK_BEHIND]);
        add_count(&view.sheet, STYLE_FAILED, standings->counts[column][RANK_UNMEASURED]);
        add_count(&view.sheet, STYLE_BAD, gated[VERDICT_REGRESSION]);
        add_count(&view.sheet, STYLE_DOUBTFUL, gated[VERDICT_INCONCLUSIVE]);
    }
    sheet_print(&view.sheet);
    sheet_release(&view.sheet);
}
