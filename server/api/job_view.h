/* A run as its runner gets it: all that is needed to measure it. */
#ifndef TARE_SERVER_API_JOB_VIEW_H
#define TARE_SERVER_API_JOB_VIEW_H

#include "server/api/call.h"

/* Returns a new value, which holds the project's credential. An `old_runner`, one that names no
 * version, reads a login only from the repository's URL. */
json_t *job_view(struct call *call, int64_t id, const char *lease, bool old_runner);

#endif
