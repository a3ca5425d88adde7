/* `groups:` of tare.yml: which results each glob takes, and the result "geomean(GLOB)". */
#ifndef TARE_RUNNER_MEASURE_GROUPING_H
#define TARE_RUNNER_MEASURE_GROUPING_H

#include "runner/measure/measurement.h"

/* Takes the groups of both sides, the base's settings first. The base's config may be NULL. */
void grouping_plan(struct measurements *all, const struct config *const configs[SIDE_COUNT],
                   const struct measure_options *options);
void grouping_release(struct measurements *all);

/* Whether an identical benchmark must still run once, to show how many members it stands for. */
bool grouping_needs_names(const struct measurements *all, const struct measurement *identical);
/* After the warm-up. */
void grouping_join(struct measurements *all, struct stopping *stopping);

/* Names each group's members, while the measurements still have their results. */
void grouping_close(struct measurements *all);
/* Once the run has the members' results, adds the groups'. Returns how many of those have failed
 * because of tare.yml. */
size_t grouping_add_results(struct run *run, struct measurements *all);

#endif
