/* Numbers as people read them: a unit that suits them, and no digit that the interval does not
 * justify. web/lib/figures.js follows the same rules. Each function appends to `out`. */
#ifndef TARE_COMMON_REPORT_FIGURES_H
#define TARE_COMMON_REPORT_FIGURES_H

#include "common/base/buf.h"
#include "common/model/run.h"

/* Whether an estimate's interval is 20 percentage points or wider. */
bool figures_is_rough(const struct interval *interval);
/* The decimals for percentages that are known as well as this interval says. */
int figures_interval_decimals(const struct interval *interval);
/* The same for a result, with more where rounding would seem to contradict its verdict. */
int figures_decimals(const struct result *result);

/* "93.2%" and "92.1-94.3"; nothing for a figure that does not apply. */
void figures_percent(struct buf *out, double percent, int decimals);
void figures_bounds(struct buf *out, const struct interval *interval, int decimals);

/* "(92.1-94.3)". */
void figures_bounds_in_brackets(struct buf *out, const struct interval *interval, int decimals);
/* The distance to the farther bound, rounded up: "1.2". */
void figures_margin(struct buf *out, const struct interval *interval, int decimals);

/* Both sides in one unit, with the digits that make their quotient agree with the percentages. */
void figures_sides(struct buf sides[SIDE_COUNT], const struct result *result);
/* One quantity to three digits: "12.1 ms". */
void figures_quantity(struct buf *out, double value, const char *unit);
/* A variant's figure to four digits, or whole if it is exact. It is in the unit that suits the
 * base of `result`, so that a row has one unit. */
void figures_beside(struct buf *out, double value, const struct result *result);

/* "3.2% slower", or the difference where a side is zero: "4 more". */
void figures_change(struct buf *out, const struct result *result);
/* The interval in the terms of that change: "(2.1 to 4.3%)". A bound in the other direction has a
 * minus sign. */
void figures_change_bounds(struct buf *out, const struct result *result);
/* Both: "3.2% slower (2.1 to 4.3%)". */
void figures_change_with_bounds(struct buf *out, const struct result *result);
/* An interval that holds 100%, in words: "between 0.5% faster and 0.7% slower". Returns whether
 * there is such a one; `out` may be NULL. */
bool figures_change_range(struct buf *out, const struct result *result);

#endif
