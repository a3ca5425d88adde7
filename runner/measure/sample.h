/* One fresh process of a benchmark, and the figures that it gave. */
#ifndef TARE_RUNNER_MEASURE_SAMPLE_H
#define TARE_RUNNER_MEASURE_SAMPLE_H

#include "runner/formats/format.h"
#include "runner/measure/service.h"

struct sample {
    struct readings readings;
    bool counted; /* the benchmark's own figure is Valgrind's count */
    double cpu_ms, system_ms, peak_bytes;
};

/* Fills the zeroed `sample`, whose readings the caller releases either way. `service` is the side's
 * started one, or NULL. With `logged`, what the process printed goes into the run's log. */
int sample_take(struct sample *sample, struct rig *rig, const struct benchmark *benchmark,
                enum side side, const struct service *service, bool logged, struct error *err);

#endif
