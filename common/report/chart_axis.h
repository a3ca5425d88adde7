/* A chart's scale of compare, with round marks. It always holds 100%, and is logarithmic when its
 * ends lie far apart. */
#ifndef TARE_COMMON_REPORT_CHART_AXIS_H
#define TARE_COMMON_REPORT_CHART_AXIS_H

#include "common/model/run.h"

enum { AXIS_MOST_TICKS = 12 };

struct axis {
    double least, most;
    bool logarithmic;
    double ticks[AXIS_MOST_TICKS];
    size_t tick_count;
};

void axis_init(struct axis *axis);
/* Makes room for the estimate, and for its bounds unless they are wild. */
void axis_take_in(struct axis *axis, struct interval interval);
/* Chooses the marks, once all is taken in. */
void axis_finish(struct axis *axis);
/* From 0 to 1; a value beyond an end is at that end. */
double axis_share(const struct axis *axis, double value);

#endif
