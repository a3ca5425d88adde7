#ifndef TARE_SERVER_HISTORY_ANCHOR_H
#define TARE_SERVER_HISTORY_ANCHOR_H

#include <stdint.h>

#include "server/store/store.h"

/* Outside a transaction: works out a project's anchor, and queues a run against it if the branch
 * has been measured far enough since the last. Fetches nothing. */
int anchor_check(struct store *store, const char *data_dir, int64_t project_id, struct error *err);

#endif
