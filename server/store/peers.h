/* A track's "peers" are the tracks of its series on the other machines of its class: the same
 * runner before a new compiler, or another that shares its work. A commit is measured once for a
 * class, so a loss and its fix may each be known to only one of them. */
#ifndef TARE_SERVER_STORE_PEERS_H
#define TARE_SERVER_STORE_PEERS_H

#include "server/store/losses.h"
#include "server/store/tracks.h"

struct peers {
    struct link *links;
    size_t link_count;
    struct losses losses;
};

/* Fills the zeroed `peers`, which the caller releases. */
void peers_read(struct store *store, const struct track *track, const struct axis *axis,
                struct peers *peers);
void peers_release(struct peers *peers);
/* Has those of a series' tracks on other machines analysed again that have a lasting loss. */
void peers_remind(struct store *store, int64_t series_id, int64_t machine_id);

#endif
