/* What a bisection found, for people and for programs. Both append to `out`. */
#ifndef TARE_CLI_BISECT_OUTPUT_H
#define TARE_CLI_BISECT_OUTPUT_H

#include "runner/bisect/bisection.h"

void bisect_output_text(struct buf *out, const struct bisection *bisection);
void bisect_output_json(struct buf *out, const struct bisection *bisection);

#endif
