/* What a bisection found, for people and for programs. Both append to `out`. */
#ifndef TARE_CLI_BISECT_OUTPUT_H
#define TARE_CLI_BISECT_OUTPUT_H

#include "runner/bisect/bisection.h"

void bisect_output_text(struct buf *out, const struct bisection *bisection);
void bisect_output_json(struct buf *out, const struct bisection *bisection);

/* One line on the newest comparison. */
void bisect_output_step(struct buf *out, const struct bisection *bisection);
/* What a search that was cut short had found. */
void bisect_output_so_far(struct buf *out, const struct bisection *bisection);

#endif
