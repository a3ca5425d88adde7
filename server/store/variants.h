/* The columns of a run that compares variants. The table is one run, with one place in the queue,
 * one lease, one approval and one log; each result of it names its variant. */
#ifndef TARE_SERVER_STORE_VARIANTS_H
#define TARE_SERVER_STORE_VARIANTS_H

#include "common/model/run.h"
#include "server/store/store.h"

struct table_column {
    char *name, *subject;
    char commit[GIT_HASH_SIZE];
    enum verdict verdict;   /* VERDICT_COUNT for the baseline, and until a runner has reported it */
    int64_t worst_position; /* among the run's results; -1 if it has none */
};

/* The baseline comes first. An ordinary run has none. */
struct table_columns {
    struct table_column *items;
    size_t count;
};

/* Inside a transaction: stores their names and commits. */
void table_columns_insert(struct store *store, int64_t run_id, const struct table_columns *columns);
/* Fills the zeroed `columns`. */
void table_columns_read(struct store *store, int64_t run_id, struct table_columns *columns);
void table_columns_release(struct table_columns *columns);

#endif
