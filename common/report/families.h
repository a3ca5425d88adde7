/* Finds the curves in a table: rows that differ in one parameter only. web/lib/families.js follows
 * the same rules. */
#ifndef TARE_COMMON_REPORT_FAMILIES_H
#define TARE_COMMON_REPORT_FAMILIES_H

#include "common/report/standings.h"

/* It points into the rows. */
struct curve {
    char *title;       /* the family, with its other parameters filled in */
    const char *param; /* along which it runs */
    struct curve_point {
        const struct variant_row *row;
        const char *value;
        double order;
    } * points; /* numbers rise; words keep their order */
    size_t count;
};

struct curves {
    struct curve *items;
    size_t count;
    const struct variant_row **rest; /* the rows that are on no curve, without by-products */
    size_t rest_count;
};

void curves_init(struct curves *curves, const struct standings *standings);
void curves_release(struct curves *curves);

#endif
