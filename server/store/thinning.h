/* Removing what is old. Verdicts, figures and history are never touched. Each function that takes
 * `before_ms` does a small piece of work inside the caller's transaction, and returns how many runs
 * or rows it dealt with: 0 once nothing is left. */
#ifndef TARE_SERVER_STORE_THINNING_H
#define TARE_SERVER_STORE_THINNING_H

#include "server/store/store.h"

/* Of runs that finished before then. Regressions and improvements keep theirs. */
int thinning_samples(struct store *store, int64_t project_id, int64_t before_ms);
/* Puts `notice` in place of the logs. */
int thinning_logs(struct store *store, int64_t project_id, int64_t before_ms, const char *notice);
/* Deliveries that have been handled. */
int thinning_traffic(struct store *store, int64_t before_ms);

struct thinned {
    int64_t samples_ms, log_ms; /* when; 0 if it has not happened */
};

struct thinned thinning_read(struct store *store, int64_t run_id);

#endif
