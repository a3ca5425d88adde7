/* Compare as one SVG picture that can stand alone: the verdict, a key, a plot for each parameter
 * with a line a variant, the other results one below another, and where it was measured. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/report/chart_panels.h"
#include "common/report/drawing.h"
#include "common/report/facts.h"
#include "common/report/wording.h"
#include "common/report/xml.h"

enum {
    WIDTH = 900,
    MARGIN = 24,
    INNER_WIDTH = WIDTH - 2 * MARGIN,
    KEY_LINE = 20,
    MOST_CURVES = 24,
    MOST_LANES = 200,
};

static const struct pen hint = {.ink = INK_MUTED, .size = 12};

/* Moves `at` to the next line if the text would not fit. Returns where its sample goes. */
static struct spot put_key_text(struct buf *out, struct spot *at, const char *text)
{
    const struct pen pen = {.ink = INK_TEXT, .size = 13};
    double width = 28 + drawing_text_width(pen, text);
    if (at->x > MARGIN && at->x + width > WIDTH - MARGIN)
        *at = (struct spot){MARGIN, at->y + KEY_LINE};
    struct spot sample = {at->x + 11, at->y - 4};
    drawing_text(out, pen, (struct spot){at->x + 28, at->y}, text, INNER_WIDTH - 28);
    at->x += width + 20;
    return sample;
}

static void put_sample(struct buf *out, struct pen pen, struct spot middle)
{
    drawing_line(out, pen, (struct spot){middle.x - 11, middle.y},
                 (struct spot){middle.x + 11, middle.y});
}

/* With the column's number, if the headline calls it by that. The caller frees it. */
static char *key_name(const struct standings *standings, size_t column, const char *remark)
{
    const char *title = standings->titles.items[column], *name = standings_name(standings, column);
    bool same = strcmp(title, name) == 0;
    return str_format("%s%s%s%s", same ? "" : title, same ? "" : " ", name, remark);
}

static double put_key(const struct panel *panel, const struct standings *standings)
{
    struct spot at = {MARGIN, panel->top + KEY_LINE};
    char *text = key_name(standings, 0, " = 100%");
    put_sample(panel->out, (struct pen){.ink = INK_MUTED, .size = 1.5},
               put_key_text(panel->out, &at, text));
    free(text);
    for (size_t i = 0; i < panel->table->count; i++) {
        text =
            key_name(standings, i + 1, panel->table->runs[i].result_count ? "" : " (not measured)");
        struct spot sample = put_key_text(panel->out, &at, text);
        put_sample(panel->out, (struct pen){.ink = drawing_series_ink(i), .size = 1.5}, sample);
        drawing_mark(panel->out, i, sample);
        free(text);
    }
    if (panel->thresholds)
        put_sample(panel->out, (struct pen){.ink = INK_ALARM, .size = 1, .dashed = true},
                   put_key_text(panel->out, &at, "threshold"));
    return at.y + 16;
}

/* Returns how many results there was no room for. */
static size_t put_panels(struct panel *panel, const struct curves *curves)
{
    size_t left_out = 0, per_line = curves->count > 1 ? 2 : 1;
    for (size_t i = 0; i < curves->count; i++) {
        if (i >= MOST_CURVES) {
            left_out += curves->items[i].count;
            continue;
        }
        struct panel own = *panel;
        own.width = (panel->width + MARGIN) / (double)per_line - MARGIN;
        own.left += (double)(i % per_line) * (own.width + MARGIN);
        double bottom = panel_draw_curve(&own, &curves->items[i], per_line == 1 ? 320 : 230);
        if ((i + 1) % per_line == 0 || i + 1 == curves->count)
            panel->top = bottom;
    }
    size_t most = MOST_LANES / panel->table->count;
    size_t rows = curves->rest_count < most ? curves->rest_count : most;
    if (rows)
        panel->top = panel_draw_rows(panel, curves->rest, rows);
    return left_out + curves->rest_count - rows;
}

static double put_explanation(const struct panel *panel, const struct standings *standings)
{
    struct buf text = {0};
    size_t gaps = 0;
    for (size_t i = 0; i < standings->rows.count; i++)
        for (size_t column = 1; column < standings->columns; column++)
            gaps += standings->ranks[i][column] == RANK_UNMEASURED;
    buf_printf(&text, "Performance in percent of %s: more is better. Bars are intervals",
               standings->titles.items[0]);
    if (panel->table->runs[0].confidence > 0)
        buf_printf(&text, ", with %g%% confidence for all at once",
                   panel->table->runs[0].confidence);
    buf_puts(&text, gaps ? ". A cross is a result that was not compared." : ".");
    double bottom = drawing_paragraph(panel->out, hint, (struct spot){MARGIN, panel->top + 2},
                                      text.data, INNER_WIDTH);
    buf_release(&text);
    return bottom + 4;
}

static double put_footer(const struct panel *panel, size_t left_out)
{
    struct buf text = {0};
    struct facts facts;
    facts_init(&facts, panel->table->runs, panel->table->count);
    if (left_out)
        buf_printf(&text, "There is no room here for %zu more results. ", left_out);
    for (int fact = 0; fact < FACT_COUNT; fact++)
        if (facts.texts[fact])
            buf_printf(&text, "%s %s. ", fact_labels[fact], facts.texts[fact]);
    double bottom =
        drawing_paragraph(panel->out, (struct pen){.ink = INK_MUTED, .size = 11},
                          (struct spot){MARGIN, panel->top - 8}, buf_text(&text), INNER_WIDTH);
    facts_release(&facts);
    buf_release(&text);
    return bottom;
}

static void put_chart(struct buf *out, const struct standings *standings, const char *headline,
                      bool thresholds)
{
    struct buf body = {0};
    struct panel panel = {&body, standings->table, thresholds, MARGIN, 0, INNER_WIDTH};
    struct curves curves;
    curves_init(&curves, standings);
    panel.top = drawing_paragraph(&body, (struct pen){.ink = INK_TEXT, .size = 15, .bold = true},
                                  (struct spot){MARGIN, 12}, headline, INNER_WIDTH);
    panel.top = put_explanation(&panel, standings);
    panel.top = put_key(&panel, standings);
    size_t left_out = put_panels(&panel, &curves);
    double height = ceil(put_footer(&panel, left_out) + 18);
    buf_printf(out,
               "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%g\" "
               "viewBox=\"0 0 %d %g\" font-family=\"Helvetica, Arial, sans-serif\" role=\"img\">\n"
               "<title>",
               WIDTH, height, WIDTH, height);
    xml_append_text(out, headline);
    buf_printf(out, "</title>\n<rect width=\"100%%\" height=\"100%%\" fill=\"white\"/>\n%s</svg>\n",
               body.data);
    curves_release(&curves);
    buf_release(&body);
}

void report_variants_chart(struct buf *out, const struct variant_runs *table,
                           const struct report_options *options)
{
    struct buf headline = {0};
    struct standings standings;
    standings_init(&standings, table);
    standings_fit_titles(&standings, &(struct page){.kind = PAGE_TERMINAL});
    standings_headline(&headline, &standings, options->no_gate);
    put_chart(out, &standings, headline.data, !options->no_gate && table->count == 1);
    standings_release(&standings);
    buf_release(&headline);
}

/* One run is a table of one variant, its head. */
void report_chart(struct buf *out, const struct run *run, const struct report_options *options)
{
    (void)options;
    struct buf headline = {0};
    struct run head = *run;
    struct variant_runs table = {wording_side_title(run, SIDE_BASE), &head, 1};
    struct standings standings;
    head.variant = wording_side_title(run, SIDE_HEAD);
    standings_init(&standings, &table);
    report_headline(&headline, run);
    put_chart(out, &standings, headline.data, true);
    standings_release(&standings);
    buf_release(&headline);
    free(head.variant);
    free(table.baseline);
}
