/* After the verdict: profiling the benchmarks that lost most, to say which functions did it. */
#ifndef TARE_RUNNER_PROFILE_EXPLAIN_H
#define TARE_RUNNER_PROFILE_EXPLAIN_H

#include "runner/measure/trial.h"

/* Adds the profiles of a concluded run. Whatever goes wrong is told in them, and changes nothing
 * else of the run. */
void explain_run(struct run *run, struct rig *rig, const struct trials *trials);

#endif
