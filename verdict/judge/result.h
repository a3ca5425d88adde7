/* From a result's samples to its figures and verdict. A live run and a later judgement of stored
 * samples both come through here. */
#ifndef TARE_VERDICT_JUDGE_RESULT_H
#define TARE_VERDICT_JUDGE_RESULT_H

#include "verdict/judge/decide.h"

/* Fills the verdict and the figures from result->samples, of which there is at least one, by the
 * result's own threshold and direction. `noisy_results` share the run's chance of a false alarm. */
struct decision judge_result(struct result *result, size_t noisy_results, enum look look);
/* Fills result->as_built from the samples that were taken as built. Returns false if there are
 * none. */
bool judge_as_built(struct result *result);

/* Copies a decision's verdict and figures. */
void judge_fill(struct result *result, const struct decision *decision);

/* The pairs that its estimate goes by, which the caller frees; and their number alone. */
struct pair *judge_counted_pairs(const struct result *result, size_t *count);
size_t judge_count_pairs(const struct result *result);
/* Whether a judged result still has all of those. */
bool judge_has_samples(const struct result *result);
/* How many results share the run's chance of a false alarm. */
size_t judge_noisy_results(const struct run *run);

/* Judges each gated result of a finished run at another threshold, in percent. Returns false if one
 * of them lacks some of its samples; that one is left inconclusive. The caller works out the run's
 * verdict again. */
bool judge_again(struct run *run, double threshold);

#endif
