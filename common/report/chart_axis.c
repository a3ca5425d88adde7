#include "common/report/chart_axis.h"

#include <math.h>

#define WIDEST_LINEAR_RATIO 6
#define PADDING 0.07 /* of the span, at each end */
#define FARTHEST 1e12

void axis_init(struct axis *axis)
{
    *axis = (struct axis){.least = 99, .most = 101};
}

void axis_take_in(struct axis *axis, struct interval interval)
{
    if (!(interval.compare > 1 / FARTHEST && interval.compare < FARTHEST))
        return;
    axis->least =
        fmin(axis->least, fmin(interval.compare, fmax(interval.low, interval.compare / 2)));
    axis->most =
        fmax(axis->most, fmax(interval.compare, fmin(interval.high, interval.compare * 2)));
}

/* 100, 200, 500, 1000 and so on, and the same downwards; or whole powers of ten. */
static double logarithmic_tick(int index, int decades)
{
    static const double thirds[] = {1, 2, 5};
    if (decades)
        return 100 * pow(10, index * decades);
    return 100 * thirds[(index % 3 + 3) % 3] * pow(10, floor(index / 3.0));
}

static void add_tick(struct axis *axis, double tick)
{
    if (tick >= axis->least && axis->tick_count < AXIS_MOST_TICKS)
        axis->ticks[axis->tick_count++] = tick;
}

static void mark_logarithmically(struct axis *axis)
{
    double span = log10(axis->most / axis->least);
    int decades = span < 2.5 ? 0 : (int)ceil(span / 6), index = 0;
    axis->least /= pow(10, span * PADDING);
    axis->most *= pow(10, span * PADDING);
    while (logarithmic_tick(index, decades) > axis->least)
        index--;
    while (logarithmic_tick(index, decades) <= axis->most)
        add_tick(axis, logarithmic_tick(index++, decades));
}

static void mark_linearly(struct axis *axis)
{
    double span = axis->most - axis->least, rough = span / 7, power = pow(10, floor(log10(rough)));
    double step = power * (rough <= power       ? 1
                           : rough <= 2 * power ? 2
                           : rough <= 5 * power ? 5
                                                : 10);
    axis->least -= span * PADDING;
    axis->most += span * PADDING;
    for (int index = (int)fmax(axis->least / step, 0); step * index <= axis->most; index++)
        add_tick(axis, step * index);
}

void axis_finish(struct axis *axis)
{
    axis->logarithmic = axis->most / axis->least > WIDEST_LINEAR_RATIO;
    (axis->logarithmic ? mark_logarithmically : mark_linearly)(axis);
}

double axis_share(const struct axis *axis, double value)
{
    value = fmin(fmax(value, axis->least), axis->most);
    return axis->logarithmic ? log(value / axis->least) / log(axis->most / axis->least)
                             : (value - axis->least) / (axis->most - axis->least);
}
