/* A queued run's way to a runner, and back if that is lost. All that writes here belongs inside a
 * transaction. */
#ifndef TARE_SERVER_STORE_LEASES_H
#define TARE_SERVER_STORE_LEASES_H

#include "server/store/queue.h"

/* The run that should start next, of one project or (with 0) of any; or 0. */
int64_t queue_next(struct store *store, int64_t project_id);
/* Marks it as running, and makes the secret by which its runner will be known. */
void queue_lease(struct store *store, int64_t id, const char *runner, bool embedded,
                 char lease[CRYPTO_HEX_SIZE]);
/* The run's state if `lease` is its latest, else RUN_STATE_COUNT. */
enum run_state queue_leased_state(struct store *store, int64_t id, const char *lease);
/* Queues a running run again. Returns how many runners it has `lost` so far. */
int queue_return(struct store *store, int64_t id, bool lost);

struct running_run {
    int64_t id;
    bool embedded;
};

/* Returns an array, which the caller frees. */
struct running_run *queue_running(struct store *store, size_t *count);

#endif
