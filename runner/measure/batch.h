/* Taking a measurement's pairs. A benchmark that breaks fails its own measurement and no other;
 * this returns -1 only when the whole run is to stop. */
#ifndef TARE_RUNNER_MEASURE_BATCH_H
#define TARE_RUNNER_MEASURE_BATCH_H

#include "runner/measure/measurement.h"

/* Swaps the batch's layout in, starts the services, takes `pairs` pairs and stops the services. */
int batch_take(struct measurement *measurement, struct batch batch, size_t pairs,
               struct error *err);

#endif
