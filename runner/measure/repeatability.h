/* Takes the readings by which verdict/judge/counts.h says what a count of allocations is worth. */
#ifndef TARE_RUNNER_MEASURE_REPEATABILITY_H
#define TARE_RUNNER_MEASURE_REPEATABILITY_H

#include "runner/measure/measurement.h"

/* After the warm-up. Leaves each count exact, to be sampled like a time, or failed. Unless
 * `keep_thresholds`, an exact number of calls may not grow at all. If a process fails, returns -1
 * and says on which `side`. */
int repeatability_check(struct measurement *measurement, bool keep_thresholds, enum side *side,
                        struct error *err);

#endif
