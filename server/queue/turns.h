/* Which run starts next.
 *
 * Each project offers its most urgent run, and the one whose last turn is longest ago wins, so a
 * long queue delays only its own project. Background work, for which nobody waits, stands back for
 * all other work of any project, but only so many times in a row. */
#ifndef TARE_SERVER_QUEUE_TURNS_H
#define TARE_SERVER_QUEUE_TURNS_H

#include "server/store/lines.h"

#define TURNS_MOST_PASSED 10

/* Whether it is a bisect's, an anchor's or backfill. */
bool turns_is_background(int priority);
/* Returns the open line whose first run starts next, having counted its turn; or NULL. */
struct line *turns_take(struct lines *lines);

#endif
