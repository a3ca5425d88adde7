/* After the verdict: which functions allocate more. It costs one more process a side. */
#ifndef TARE_RUNNER_PROFILE_CALL_SITES_H
#define TARE_RUNNER_PROFILE_CALL_SITES_H

#include "runner/measure/measurement.h"

/* The name of such a profile's profiler. */
#define CALL_SITES_PROFILER "malloc"

/* Whether the result is one of those that counting allocations gives. */
bool call_sites_suit(const struct result *result, const struct measurements *all);
/* Adds a profile for each benchmark whose allocations are a gated regression, until the run has
 * `most`. A failure is recorded in the profile. */
void call_sites_explain(struct run *run, const struct measurements *all, size_t most);

#endif
