/* The steps of taking a pair, which the warm-up and the batches share. A benchmark that breaks
 * fails its own measurement and no other. */
#ifndef TARE_RUNNER_MEASURE_PAIRS_H
#define TARE_RUNNER_MEASURE_PAIRS_H

#include "runner/measure/sampler.h"

enum side pairs_side_in_turn(bool head_first, int turn);
/* Turns one side's trouble into the measurement's failure. -1 if it is the run that must stop. */
int pairs_fail_on_side(struct measurement *measurement, enum side side, struct error *err);
/* Runs one side once; `place` is NULL in the warm-up. The caller releases `sample` either way. */
int pairs_take_sample(struct measurement *measurement, const struct pair *place, enum side side,
                      struct trace *trace, struct sample *sample, struct error *err);
/* Keeps the samples' readings and what their processes cost. */
void pairs_record(struct measurement *measurement, const struct sample samples[SIDE_COUNT],
                  bool sliced);
/* Makes the recorded readings a pair, which counts only if it has a `place`. */
void pairs_close(struct measurement *measurement, const struct pair *place);
/* Returns `status`, unless stopping a service is the first thing to go wrong. */
int pairs_stop_services(struct measurement *measurement, bool head_first, int status,
                        struct error *err);

#endif
