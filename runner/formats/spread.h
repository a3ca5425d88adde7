/* For harnesses whose JSON has more than the summary that is their figure. */
#ifndef TARE_RUNNER_FORMATS_SPREAD_H
#define TARE_RUNNER_FORMATS_SPREAD_H

#include "runner/formats/parser.h"

/* Where a harness's JSON has the repetitions behind a figure, in the figure's unit. Any member may
 * be missing. */
struct json_spread {
    const json_t *values;      /* an array of numbers, or of such arrays */
    const json_t *percentiles; /* an object with keys such as "p99", "99.0" and "median" */
    double count;              /* of the repetitions behind `percentiles` */
};

/* Like parser_add, for a figure that summarises these repetitions. */
void parser_add_summary(struct parser *parser, const struct figure *figure,
                        struct json_spread source);

#endif
