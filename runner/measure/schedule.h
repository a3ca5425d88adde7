/* The measuring loop: takes the pairs that the stopping rule (verdict/judge/stopping.h) asks for.
 */
#ifndef TARE_RUNNER_MEASURE_SCHEDULE_H
#define TARE_RUNNER_MEASURE_SCHEDULE_H

#include "runner/measure/measurement.h"

/* One comparison. A table of variants has several, whose benchmarks all take turns. */
struct schedule_part {
    struct measurements *measurements;
    struct run *run;
};

/* Measures until every measurement is done. Fills the runs' times, and adds a note if the machine
 * was busy. Returns -1 only if the run was stopped. */
int schedule_measure(const struct schedule_part *parts, size_t count,
                     const struct measure_options *options, struct error *err);

#endif
