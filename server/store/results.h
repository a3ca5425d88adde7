/* What came of a run: its results, samples and log. */
#ifndef TARE_SERVER_STORE_RESULTS_H
#define TARE_SERVER_STORE_RESULTS_H

#include "common/model/variants.h"
#include "server/store/store.h"

/* Inside a transaction: ends run `id` as the done or failed `run` says, and adds it to the history.
 * Does nothing if that run has finished already. */
void results_insert(struct store *store, int64_t id, const struct run *run, const char *log);
/* The same for a run that failed for the reason in `cause`. */
void results_insert_failure(struct store *store, int64_t id, const struct error *cause);
/* The same for a table, whose runs match the stored columns. `whole` stands for it in lists, and
 * has no results. A table never enters the history. */
void results_insert_table(struct store *store, int64_t id, const struct run *whole,
                          const struct variant_runs *table, const char *log);

/* Completes a record's `run`, if it has finished. `raw` adds the samples. A table has results only
 * in its variants, so they are read where `run->variant` names one. */
void results_read(struct store *store, struct run *run, bool raw);
/* Fills the zeroed `table` with every variant of run `id`, finished or not. */
void results_read_table(struct store *store, int64_t id, bool raw, struct variant_runs *table);
/* Appends one result of run `id` to `into`. */
void results_read_one(struct store *store, int64_t id, int64_t position, bool raw,
                      struct run *into);
/* -1 if the run, or its `variant` unless that is NULL, has no result of that name. */
int64_t results_position(struct store *store, int64_t id, const char *variant, const char *name);
/* The position of the gated regression that changed most, in any variant or in one; or -1. */
int64_t results_worst_regression(struct store *store, int64_t id, const char *variant);
/* Returns false if the run has not finished. */
bool results_read_log(struct store *store, int64_t id, struct buf *log);

#endif
