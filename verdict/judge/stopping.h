/* The stopping rule: which benchmark is measured next, and when each has had enough.
 *
 * Benchmarks take turns, so that a bad minute of the machine is spread over all of them. One whose
 * verdict is clear at a planned look (looks.h) stops, and the others may borrow the time that it
 * leaves. The caller takes the pairs and says how long they took, so live runs, simulations and
 * replays all run this code:
 *
 *     while ((next = stopping_next(stopping)))
 *         add stopping_batch_pairs() pairs to its results, then call stopping_record()
 */
#ifndef TARE_VERDICT_JUDGE_STOPPING_H
#define TARE_VERDICT_JUDGE_STOPPING_H

#include "common/model/run.h"

/* A batch is the pairs of one cell. A benchmark keeps its turn for a round of this many. */
#define BATCHES_PER_ROUND 4

/* How far one benchmark has come. */
struct sampling {
    struct result *results; /* the caller's; those that are compared start as inconclusive */
    size_t result_count;
    int64_t budget_ns;
    size_t min_pairs;
    size_t pairs_per_batch; /* more than one where a batch starts a service */
    int64_t ample_ns; /* after so long, a clear verdict may end it however few the pairs; or 0 */
    struct sampling *rival; /* the same benchmark in the next variant, round a ring; or NULL */

    size_t pairs; /* those that count towards the estimate; the caller keeps this up to date */
    size_t batches, pairs_at_last_batch;
    int64_t spent_ns;
    int64_t pair_ns; /* what a pair has cost lately */
    bool on_hold;    /* it may not end until more is known of its pairs */
    bool done;
};

/* Zeroed but for the first two, it is ready to use. The caller frees `items`. */
struct stopping {
    size_t fixed_pairs; /* exactly so many, whatever the budget; 0: until clear */
    bool whole_budget;  /* no benchmark stops early or borrows */

    struct sampling **items;
    size_t count;
    struct group_sampling *groups; /* the first of a list; see group_stopping.h */
    size_t noisy_results;          /* which share the run's chance of a false alarm */
    int64_t spare_ns; /* what finished benchmarks have left, less what others have borrowed */
};

/* Adds a benchmark that has been warmed up. One with nothing to compare is done at once. */
void stopping_add(struct stopping *stopping, struct sampling *sampling);
/* NULL when all are done. */
struct sampling *stopping_next(const struct stopping *stopping);
size_t stopping_batch_pairs(const struct stopping *stopping, const struct sampling *sampling);
/* After a batch of `pairs`. If the benchmark is then done, its results have their verdicts. */
void stopping_record(struct stopping *stopping, struct sampling *sampling, size_t pairs,
                     int64_t took_ns);
/* After a batch that only checked the others, and so leaves the round where it was. An
 * `extra` one, taken to settle a doubt, does not come out of the budget. */
void stopping_record_check(struct stopping *stopping, struct sampling *sampling, int64_t took_ns,
                           bool extra);
/* Starts a benchmark again, with its whole budget, after its pairs were dropped. */
void stopping_restart(struct sampling *sampling, int64_t took_ns);
/* Ends a benchmark as it stands, as when it has failed. */
void stopping_end(struct stopping *stopping, struct sampling *sampling);
/* From 0 to 1. */
double stopping_progress(const struct stopping *stopping, size_t *done);

/* Puts `other` in the ring of `sampling`. Each then goes on, within its own budget, until it is
 * clear which is best (ranking.h). A ring has fewer than VARIANT_LIMIT. */
void sampling_add_rival(struct sampling *sampling, struct sampling *other);
/* Whether none of its compared results has noise. */
bool sampling_is_exact(const struct sampling *sampling);

#endif
