/* The sampler that counts allocations, by a preloaded library (runner/exec/heap_counts.h). That
 * slows a program, so `also: [allocations]` is a measurement of its own beside the benchmark's,
 * with the metric `allocations`. */
#ifndef TARE_RUNNER_MEASURE_ALLOCATIONS_H
#define TARE_RUNNER_MEASURE_ALLOCATIONS_H

#include "runner/exec/heap_counts.h"
#include "runner/measure/sample.h"

/* The names of its results, below the benchmark's. */
extern const char *const allocation_names[HEAP_FIGURES];

/* Whether either side's definition asks for a measurement beside this one. */
bool allocations_are_beside(const struct measurement *timed);
/* Adds a measurement after each of those whose definition on either side asks for one. */
void allocations_plan(struct measurements *all);

/* A helper's call that reads more of the counts. It gets the library's path, and `word`. */
struct heap_reader {
    helper_call *call;
    const char *word;
    struct buf *reply;
};

/* Runs a prepared sample and fills its readings, in the order of enum heap_figure. A service is
 * started for it, and stopped. `reader` may be NULL. */
int allocations_take(struct sample *sample, enum heap_mode mode, const struct heap_reader *reader,
                     struct error *err);

#endif
