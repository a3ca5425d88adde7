#include "common/report/chart_panels.h"

#include <math.h>
#include <stdlib.h>

#include "common/report/chart_axis.h"
#include "common/report/drawing.h"
#include "common/report/figures.h"

enum {
    TICK_ROOM = 52,
    TITLE_ROOM = 30,
    AXIS_ROOM = 50,
    LANE = 14,
    ROW_GAP = 10,
    FIGURE_ROOM = 170
};

static const struct pen grid = {.ink = INK_GRID, .size = 1}, par = {.ink = INK_MUTED, .size = 1.5},
                        threshold = {.ink = INK_ALARM, .size = 1, .dashed = true},
                        centred = {.ink = INK_MUTED, .size = 12, .anchor = "middle"};

/* The estimate is NAN if there is nothing to draw. An unknown bound lies beyond the chart. */
static struct interval interval_of(const struct result *result)
{
    if (result && result->verdict == VERDICT_IDENTICAL)
        return (struct interval){100, 100, 100};
    if (!result || !result_is_compared(result))
        return (struct interval){NAN, NAN, NAN};
    if (result->exact && result->base == result->head)
        return (struct interval){100, 100, 100};
    struct interval own = result->interval;
    return (struct interval){own.compare, isnan(own.low) ? 0 : own.low,
                             isnan(own.high) ? INFINITY : own.high};
}

/* The compare at which a loss starts to fail, or NAN. */
static double threshold_of(const struct panel *panel, const struct variant_row *row)
{
    const struct result *result = row->first;
    if (!panel->thresholds || !result->gate)
        return NAN;
    return result->better == BETTER_HIGHER ? 100 - result->threshold
                                           : 1e4 / (100 + result->threshold);
}

static void take_in(struct axis *axis, const struct panel *panel, const struct variant_row *row)
{
    double failing = threshold_of(panel, row);
    axis_take_in(axis, (struct interval){failing, failing, failing});
    for (size_t i = 0; i < panel->table->count; i++)
        axis_take_in(axis, interval_of(row->results[i]));
}

static void put_tick(const struct panel *panel, struct pen pen, struct spot at, double value)
{
    char *label = str_format("%g%%", value);
    drawing_text(panel->out, pen, at, label, INFINITY);
    free(label);
}

/* Where a curve is drawn. Sizes mostly double, so the parameter's values stand evenly spaced. */
struct plot {
    struct axis axis;
    double left, step, bottom, height;
};

static struct spot spot_of(const struct plot *plot, double index, double compare)
{
    return (struct spot){plot->left + plot->step * (index + 0.5),
                         plot->bottom - plot->height * axis_share(&plot->axis, compare)};
}

static void put_curve_axes(const struct panel *panel, const struct plot *plot,
                           const struct curve *curve)
{
    double last = (double)curve->count - 0.5, widest = 0;
    for (size_t i = 0; i < plot->axis.tick_count; i++) {
        struct spot start = spot_of(plot, -0.5, plot->axis.ticks[i]);
        drawing_line(panel->out, grid, start, spot_of(plot, last, plot->axis.ticks[i]));
        put_tick(panel, (struct pen){.ink = INK_MUTED, .size = 12, .anchor = "end"},
                 (struct spot){start.x - 6, start.y + 4}, plot->axis.ticks[i]);
    }
    drawing_line(panel->out, par, spot_of(plot, -0.5, 100), spot_of(plot, last, 100));
    for (size_t i = 0; i < curve->count; i++)
        widest = fmax(widest, drawing_text_width(centred, curve->points[i].value));
    size_t every = (size_t)ceil((fmin(widest, 100) + 8) / plot->step);
    for (size_t i = 0; i < curve->count; i++) {
        double index = (double)i, failing = threshold_of(panel, curve->points[i].row);
        if (!isnan(failing))
            drawing_line(panel->out, threshold, spot_of(plot, index - 0.5, failing),
                         spot_of(plot, index + 0.5, failing));
        if (i % every == 0)
            drawing_text(panel->out, centred,
                         (struct spot){spot_of(plot, index, 100).x, plot->bottom + 18},
                         curve->points[i].value, (double)every * plot->step - 4);
    }
    drawing_text(panel->out, centred,
                 (struct spot){spot_of(plot, last / 2 - 0.25, 100).x, plot->bottom + 35},
                 curve->param, panel->width);
}

static void put_series(const struct panel *panel, const struct plot *plot,
                       const struct curve *curve, size_t series)
{
    struct pen pen = {.ink = drawing_series_ink(series), .size = 1.5};
    double count = (double)panel->table->count, before = NAN;
    /* The variants stand a little apart, so that no interval hides another. */
    double aside = fmin(5 / plot->step, 0.5 / count) * ((double)series - (count - 1) / 2);
    for (size_t i = 0; i < curve->count; i++) {
        struct interval own = interval_of(curve->points[i].row->results[series]);
        double index = (double)i + aside;
        struct spot at = spot_of(plot, index, own.compare);
        if (isnan(own.compare)) {
            drawing_cross(panel->out, series, at);
        } else {
            if (!isnan(before))
                drawing_line(panel->out, pen, spot_of(plot, index - 1, before), at);
            drawing_line(panel->out, pen, spot_of(plot, index, own.low),
                         spot_of(plot, index, own.high));
            drawing_mark(panel->out, series, at);
        }
        before = own.compare;
    }
}

double panel_draw_curve(const struct panel *panel, const struct curve *curve, double height)
{
    struct plot plot = {.left = panel->left + TICK_ROOM,
                        .step = (panel->width - TICK_ROOM) / (double)curve->count,
                        .bottom = panel->top + TITLE_ROOM + height,
                        .height = height};
    axis_init(&plot.axis);
    for (size_t i = 0; i < curve->count; i++)
        take_in(&plot.axis, panel, curve->points[i].row);
    axis_finish(&plot.axis);
    drawing_text(panel->out, (struct pen){.ink = INK_TEXT, .size = 13, .bold = true},
                 (struct spot){panel->left, panel->top + 14}, curve->title, panel->width);
    put_curve_axes(panel, &plot, curve);
    for (size_t series = 0; series < panel->table->count; series++)
        put_series(panel, &plot, curve, series);
    return plot.bottom + AXIS_ROOM;
}

/* Where rows are drawn. */
struct lanes {
    struct axis axis;
    double left, width;
};

static struct spot across(const struct lanes *lanes, double compare, double y)
{
    return (struct spot){lanes->left + lanes->width * axis_share(&lanes->axis, compare), y};
}

static void put_lane(const struct panel *panel, const struct lanes *lanes,
                     const struct result *result, size_t series, double y)
{
    struct pen pen = {.ink = drawing_series_ink(series), .size = 1.5};
    struct interval own = interval_of(result);
    struct buf text = {0};
    if (isnan(own.compare)) {
        drawing_cross(panel->out, series, across(lanes, 0, y));
    } else {
        drawing_line(panel->out, pen, across(lanes, own.low, y), across(lanes, own.high, y));
        drawing_mark(panel->out, series, across(lanes, own.compare, y));
    }
    const char *word = standings_gap_word(&panel->table->runs[series], result);
    if (word) {
        buf_puts(&text, word);
    } else if (isnan(result->interval.compare)) {
        figures_change(&text, result);
    } else {
        figures_percent(&text, own.compare, figures_decimals(result));
        buf_puts(&text, "  ");
        if (!result->exact)
            figures_bounds_in_brackets(&text, &result->interval, figures_decimals(result));
    }
    pen.size = 11;
    drawing_text(panel->out, pen, (struct spot){lanes->left + lanes->width + 18, y + 4},
                 buf_text(&text), FIGURE_ROOM - 18);
    buf_release(&text);
}

double panel_draw_rows(const struct panel *panel, const struct variant_row *const *rows,
                       size_t count)
{
    const struct pen name = {.ink = INK_TEXT, .size = 12};
    double name_room = 0, row_height = (double)panel->table->count * LANE + ROW_GAP;
    double bottom = panel->top + row_height * (double)count;
    struct lanes lanes;
    axis_init(&lanes.axis);
    for (size_t i = 0; i < count; i++) {
        take_in(&lanes.axis, panel, rows[i]);
        name_room = fmax(name_room, drawing_text_width(name, rows[i]->first->name));
    }
    axis_finish(&lanes.axis);
    name_room = fmin(name_room, panel->width / 3);
    lanes.left = panel->left + name_room + 20;
    lanes.width = panel->left + panel->width - FIGURE_ROOM - lanes.left;
    for (size_t i = 0; i < lanes.axis.tick_count; i++) {
        double tick = lanes.axis.ticks[i];
        drawing_line(panel->out, grid, across(&lanes, tick, panel->top),
                     across(&lanes, tick, bottom));
        put_tick(panel, centred, across(&lanes, tick, bottom + 18), tick);
    }
    drawing_line(panel->out, par, across(&lanes, 100, panel->top), across(&lanes, 100, bottom));
    for (size_t i = 0; i < count; i++) {
        double top = panel->top + row_height * (double)i, failing = threshold_of(panel, rows[i]);
        drawing_line(panel->out, grid, (struct spot){panel->left, top + row_height},
                     (struct spot){panel->left + panel->width, top + row_height});
        drawing_text(panel->out, name, (struct spot){panel->left, top + row_height / 2 + 4},
                     rows[i]->first->name, name_room);
        if (!isnan(failing))
            drawing_line(panel->out, threshold, across(&lanes, failing, top),
                         across(&lanes, failing, top + row_height));
        for (size_t series = 0; series < panel->table->count; series++)
            put_lane(panel, &lanes, rows[i]->results[series], series,
                     top + ROW_GAP / 2.0 + LANE * ((double)series + 0.5));
    }
    return bottom + 32;
}
