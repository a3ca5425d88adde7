/* What would let this machine see smaller losses. Each adds sentences to `advice`, or none. */
#ifndef TARE_RUNNER_COMPARE_ADVICE_H
#define TARE_RUNNER_COMPARE_ADVICE_H

#include "common/model/run.h"

/* For a result, with its samples, of a project that was measured against itself. */
void advice_for_result(struct strlist *advice, const struct result *result);
/* For a finished run with inconclusive gated results: one sentence for them all. `fixed_pairs` is
 * the --pairs that it had, or 0. */
void advice_for_run(struct strlist *advice, const struct run *run, int fixed_pairs);
/* Replaces that sentence in the notes of a run that was judged again. */
void advice_renew(struct run *run);
void advice_for_machine(struct strlist *advice);

#endif
