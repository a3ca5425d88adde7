/* The parameters of `tare time`, and filling their combinations into commands. */
#ifndef TARE_CLI_TIME_SCAN_H
#define TARE_CLI_TIME_SCAN_H

#include "common/base/error.h"
#include "common/base/strlist.h"

#define SCAN_MOST_COMBINATIONS 1000

/* Zeroed, it has no parameter and one combination. */
struct scan {
    struct scan_axis {
        char *name;
        struct strlist values;
    } * axes;
    size_t count;
};

/* `values` is a list with commas, in which "\," is a comma and a part such as 1..8 or 0..100:25 is
 * a range. Faults are ERROR_INPUT. */
int scan_add_list(struct scan *scan, const char *name, const char *values, struct error *err);
/* `step` may be NULL for 1. */
int scan_add_range(struct scan *scan, const char *name, const char *first, const char *last,
                   const char *step, struct error *err);
void scan_release(struct scan *scan);

size_t scan_combinations(const struct scan *scan);
/* The last axis changes fastest. */
const char *scan_value(const struct scan *scan, size_t combination, size_t axis);
/* `text` with each {NAME} filled in; the caller frees it. ${NAME} is the shell's. */
char *scan_fill(const struct scan *scan, size_t combination, const char *text);
bool scan_is_used(const struct scan *scan, size_t axis, const char *text);

#endif
