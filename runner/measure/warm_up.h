/* A measurement's first pair. It returns -1 only when the whole run is to stop. */
#ifndef TARE_RUNNER_MEASURE_WARM_UP_H
#define TARE_RUNNER_MEASURE_WARM_UP_H

#include "runner/measure/measurement.h"

/* Runs each side once, as built. That fills the page cache, shows which results the benchmark gives
 * and which binaries it runs, and is not counted unless all its results are exact. */
int warm_up_take(struct measurement *measurement, const struct measure_options *options,
                 struct error *err);

#endif
