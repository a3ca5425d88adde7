/* The two kinds of plot in a chart. In both, a variant's estimate is a mark on its interval, and
 * what it lacks is a cross at the edge. */
#ifndef TARE_COMMON_REPORT_CHART_PANELS_H
#define TARE_COMMON_REPORT_CHART_PANELS_H

#include "common/report/families.h"

struct panel {
    struct buf *out;
    const struct variant_runs *table;
    bool thresholds; /* draw where a loss starts to fail */
    double left, top, width;
};

/* Each returns where it ends. */
double panel_draw_curve(const struct panel *panel, const struct curve *curve, double height);
/* A line for each of the rows, with the scale across. */
double panel_draw_rows(const struct panel *panel, const struct variant_row *const *rows,
                       size_t count);

#endif
