/* Which runs speak for a commit or for a pull request. */
#ifndef TARE_SERVER_STORE_STANDING_H
#define TARE_SERVER_STORE_STANDING_H

#include <stddef.h>
#include <stdint.h>

#include "server/store/store.h"

struct standing {
    int64_t run_id;
    int64_t earlier_id; /* a request's last run of that class with a verdict, before it; or 0 */
    /* Where the commit comes from, as far as is known. */
    int64_t request;
    bool mergeable; /* the request is open, and this commit is its head */
    char *branch;
    bool from_fork;
    char *fork; /* its path or id */
};

/* Each returns an array for standings_free. */

/* For one machine class: the run of each open request that ends in the commit; if there is none,
 * that of a closed request, or else of a push or the gate. */
struct standing *standings_of_commit(struct store *store, int64_t project_id, const char *commit,
                                     const char *labels, size_t *count);
/* The run of each machine class for the request's head. */
struct standing *standings_of_request(struct store *store, int64_t project_id, int64_t number,
                                      size_t *count);
void standings_free(struct standing *standings, size_t count);

#endif
