/* Which losses a track has, and which are over. docs/history.md gives the rules. */
#ifndef TARE_SERVER_HISTORY_JUDGE_H
#define TARE_SERVER_HISTORY_JUDGE_H

#include "server/history/levels.h"
#include "server/store/peers.h"

/* Brings `losses` up to date, and marks those that are new or have changed. With nothing new in the
 * track, a second call changes nothing. Sorts the track's links. */
void judge_track(struct track *track, const struct axis *axis, const struct levels *levels,
                 const struct peers *peers, struct losses *losses);

#endif
