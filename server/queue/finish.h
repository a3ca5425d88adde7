/* What becomes of a runner's result. Mostly it ends its run. But if the base of a branch could not
 * be measured, the run is queued again against an ancestor, so that the branch that mends the base
 * can pass. */
#ifndef TARE_SERVER_QUEUE_FINISH_H
#define TARE_SERVER_QUEUE_FINISH_H

#include "common/model/variants.h"
#include "server/store/store.h"

/* What git has to say about a result. */
struct finish {
    bool has_patch_id;
    char patch_id[GIT_HASH_SIZE];
    char failed_base[GIT_HASH_SIZE], next_base[GIT_HASH_SIZE]; /* empty: the run ends */
    char *next_subject;
};

/* Outside a transaction: fills the zeroed `finish`. For a regression or a broken base it reads the
 * server's mirror, but never fetches. */
void finish_init(struct finish *finish, const char *data_dir, struct store *store, int64_t id,
                 const struct run *run);
/* Inside a transaction. Returns false if the run was queued again. */
bool finish_run(const struct finish *finish, struct store *store, int64_t id, struct run *run,
                const char *log);
void finish_release(struct finish *finish);

/* Inside a transaction: ends a table of variants. Returns its verdict, which is their worst. */
enum verdict finish_table(struct store *store, int64_t id, const struct variant_runs *table,
                          const char *log);

#endif
