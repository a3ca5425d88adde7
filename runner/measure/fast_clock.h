/* `clock_speed`: for a harness that measures for a fixed time which no option shortens. Its clock
 * runs so many times too fast, so it ends that much sooner, and its figures are divided to match.
 * Two processes of 20 ms see the same machine, where two of 2 s do not, and a hundred times as many
 * fit the budget. */
#ifndef TARE_RUNNER_MEASURE_FAST_CLOCK_H
#define TARE_RUNNER_MEASURE_FAST_CLOCK_H

#include "runner/measure/sample.h"

/* Both do nothing for a benchmark without `clock_speed`. The first comes before the process, and
 * after preloaded_clock_reset; the second after sample_read. */
void fast_clock_add_env(const struct benchmark *benchmark, struct strlist *env);
int fast_clock_correct(struct sample *sample, struct error *err);

#endif
