/* From a server's runs of one comparison to a report and an exit code. */
#ifndef TARE_CLI_REMOTE_VERDICT_H
#define TARE_CLI_REMOTE_VERDICT_H

#include "cli/remote_run.h"

/* Waits for the runs `ids`, one for each machine class, and prints the worst after `heading` (or
 * NULL). Unless `drop` is NAN, they are judged by that threshold. Returns the exit code, which an
 * accepted regression does not raise. */
int remote_verdict_print(struct remote_run *session, const json_t *ids, double drop,
                         const char *heading);

#endif
