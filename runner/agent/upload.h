/* Sends the spool's entries to the server. */
#ifndef TARE_RUNNER_AGENT_UPLOAD_H
#define TARE_RUNNER_AGENT_UPLOAD_H

#include "common/base/api_client.h"
#include "common/model/variants.h"
#include "runner/agent/spool.h"

/* What job_run gave, as the new body of a call. If its samples pass what a server takes, it loses
 * some. */
json_t *upload_body(struct variant_runs *outcome);

/* Sends the entry and releases it. With `keep_trying` it waits for an unreachable server; after
 * a signal it makes one more short try. An incomplete entry reports that its runner died.
 * Returns 0 if the server has taken it or no longer wants it. Otherwise its file stays. */
int upload_entry(struct api_client *api, struct spool_entry *entry, bool keep_trying,
                 struct error *err);
/* The same for each entry that an earlier runner, or an earlier try, has left in `spool`. */
void upload_leftovers(struct api_client *api, const char *spool, bool keep_trying);

/* Whether the last call's failure is temporary: the server is unreachable, or its proxy is busy. */
bool upload_may_retry(const struct api_client *api);
/* Sleeps, a little longer each time, between calls. `*pause_ms` starts at 0. */
void upload_backoff(int64_t *pause_ms);

#endif
