/* `percentiles:` of a figure's repetitions in one process, as readings of their own. */
#ifndef TARE_RUNNER_MEASURE_PERCENTILES_H
#define TARE_RUNNER_MEASURE_PERCENTILES_H

#include "runner/config/config.h"
#include "runner/formats/format.h"

/* Adds FIGURE/p99 and the like to what `side` printed. The base's definition, which judges, may be
 * NULL. What this side's definition asks for and the output cannot give is a reading with an error.
 * What only the other side's asks for is added where it can be, so that adding the key compares at
 * once, and dropping it loosens no gate. */
void percentiles_add(struct readings *readings,
                     const struct benchmark *const definitions[SIDE_COUNT], enum side side);

#endif
