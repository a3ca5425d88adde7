/* The server's work in the background. Each chore has a thread and a store of its own, so that a
 * slow repository or forge holds up nothing else. */
#ifndef TARE_SERVER_CHORES_H
#define TARE_SERVER_CHORES_H

#include "server/server.h"
#include "server/store/store.h"

struct chore {
    const struct server_options *options; /* data_dir is absolute, and public_url is set */
    const char *url;                      /* where the server listens */
    struct store *store;
    struct live *live;
    struct chores *all; /* to wake, for a chore that writes on further threads */
    /* The chore's own, NULL at first. If it sets `release`, that is called when the server stops.
     */
    void *state;
    void (*release)(void *state);
};

/* Does some work, and returns how many milliseconds may pass before the next call. That call comes
 * sooner if a request or another chore has written to the database. Long work watches for
 * interrupt_signal(). A failure that is left in the store is logged, and delays the next call. */
typedef int64_t chore_step(struct chore *chore);

chore_step deliveries_chore, polling_chore, outbox_chore, history_chore, slurm_chore,
    retention_chore;

/* Starts them all, each with a copy of `shared`. Returns NULL with `err`. */
struct chores *chores_new(const struct chore *shared, struct error *err);
/* Something was written. Any thread may call it. */
void chores_wake(struct chores *chores);
void chores_free(struct chores *chores);

#endif
