/* Makes runs of the stored deliveries. */
#include "common/log.h"
#include "server/chores.h"
#include "server/queue/push_runs.h"
#include "server/store/deliveries.h"

enum { IDLE_MS = 1000, FIRST_DELAY_MS = 1000, MOST_DOUBLINGS = 5 };

/* A delivery that fails is tried until it works: its forge will not send it again. */
static void deliver(struct chore *chore, const struct delivery *delivery)
{
    struct error err;
    if (push_runs_make(chore->store, chore->options->data_dir, delivery, &err) == 0 ||
        err.kind == ERROR_INTERRUPTED)
        return;
    int doublings = delivery->attempts < MOST_DOUBLINGS ? delivery->attempts : MOST_DOUBLINGS;
    int delay_ms = FIRST_DELAY_MS << doublings;
    log_event("%s: the push to %s waits %d s: %s", delivery->project, delivery->push.ref,
              delay_ms / 1000, err.message);
    delivery_postpone(chore->store, delivery->id, delay_ms);
}

int64_t deliveries_chore(struct chore *chore)
{
    struct delivery delivery = {0};
    bool due = delivery_next(chore->store, &delivery);
    if (due)
        deliver(chore, &delivery);
    delivery_release(&delivery);
    return due ? 0 : IDLE_MS;
}
