/* A side's clerk does our own work on that side's files and ports, from inside its site. A link, a
 * FIFO or a recorded command that a project leaves there can then lead only where the project could
 * go itself. What a clerk answers is the project's word, and no path in it is used outside. */
#ifndef TARE_RUNNER_SPAWN_CLERK_H
#define TARE_RUNNER_SPAWN_CLERK_H

#include "common/process.h"
#include "runner/activity.h"
#include "runner/spawn/site.h"

/* What a clerk remembers between errands. */
struct desk {
    struct stock *stock; /* runner/layouts/stock.h */
};

/* One piece of work, which runs in the clerk. `words` ends in NULL. */
typedef int errand(struct desk *desk, char *const *words, struct buf *reply, struct error *err);
/* All that there are, ending in NULL. */
extern errand *const errands[];

struct clerk;

struct clerk *clerk_new(struct site *site, struct activity *activity, struct error *err);
/* Takes NULL. */
void clerk_free(struct clerk *clerk);

/* Has the errand done on the caller's CPUs, and appends its answer to `reply`, whose limit holds
 * for the errand too. `words` and `reply` may be NULL. A clerk that was given up on in the middle
 * of an errand does no other. */
int clerk_ask(struct clerk *clerk, errand *task, const char *const *words, struct buf *reply,
              struct error *err);
/* The same in two steps, so that both sides' clerks can work at once. */
void clerk_send(struct clerk *clerk, errand *task, const char *const *words, size_t limit_bytes);
int clerk_await(struct clerk *clerk, struct buf *reply, struct error *err);
/* Whether an errand that answers nothing succeeds. */
bool clerk_confirms(struct clerk *clerk, errand *task, const char *const *words);

/* The clerk's own main. Returns when its owner has gone. */
void clerk_serve(void);

#endif
