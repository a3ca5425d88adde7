/* A stored run as the API shows it. Each returns a new value. */
#ifndef TARE_SERVER_API_RUN_VIEW_H
#define TARE_SERVER_API_RUN_VIEW_H

#include "server/api/call.h"
#include "server/store/runs.h"

/* Null if there is no such run. */
json_t *run_view_summary(struct call *call, int64_t id);
/* Reads the results into `record`. */
json_t *run_view_whole(struct call *call, struct run_record *record, bool raw);
/* Labels with commas between them, or NULL, as an array. */
json_t *labels_to_json(const char *labels);

/* A run as its runner gets it: all that is needed to measure it. It holds the project's credential.
 * An `old_runner`, one that names no version, reads a login only from the repository's URL. */
json_t *job_view(struct call *call, int64_t id, const char *lease, bool old_runner);

#endif
