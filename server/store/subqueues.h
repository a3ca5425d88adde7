/* A subqueue is the queued runs of one project that the same runners can take, by falling
 * priority and then oldest first. Held runs are in none. Reading the subqueues costs the same
 * however long they are. */
#ifndef TARE_SERVER_STORE_SUBQUEUES_H
#define TARE_SERVER_STORE_SUBQUEUES_H

#include <stddef.h>
#include <stdint.h>

#include "server/store/store.h"

struct waiting_run {
    int64_t id;
    int priority;
};

struct subqueue {
    int64_t project_id;
    char *labels;
    bool untrusted, of_variants;
    struct waiting_run first;
    int64_t last_turn, passed; /* as in the table `turns` */
    bool open;                 /* set by the caller: the scheduler may pick it */
};

struct subqueues {
    struct subqueue *items; /* those of a project are adjacent */
    size_t count;
    int64_t last_turn; /* of all subqueues, the empty ones too */
};

/* Fills the zeroed `subqueues` with those of one project or (with 0) of all. */
void subqueues_load(struct store *store, int64_t project_id, struct subqueues *subqueues);
/* Inside a transaction: stores the turns of the open subqueues. */
void subqueues_write_turns(struct store *store, const struct subqueues *subqueues);
void subqueues_release(struct subqueues *subqueues);

/* Returns the first `most` runs of a subqueue (-1: all), in an array that the caller frees. */
struct waiting_run *subqueue_runs(struct store *store, const struct subqueue *subqueue,
                                  int64_t most, size_t *count);
int64_t subqueue_length(struct store *store, const struct subqueue *subqueue);
/* Returns the ids of a project's oldest held runs, in an array that the caller frees. */
int64_t *subqueues_held_runs(struct store *store, int64_t project_id, int64_t most, size_t *count);

#endif
