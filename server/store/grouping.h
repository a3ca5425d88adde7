/* Making alerts of losses. */
#ifndef TARE_SERVER_STORE_GROUPING_H
#define TARE_SERVER_STORE_GROUPING_H

#include "server/store/axis.h"

/* Inside a transaction: puts each of the project's losses that is new or has changed into the alert
 * of its commits, and brings those alerts up to date. When a loss is narrowed down, its alert goes
 * with the worst of them and keeps its id; the others split off. */
void alerts_regroup(struct store *store, int64_t project_id, const struct axis *axis);

#endif
