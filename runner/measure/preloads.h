/* A variant's LD_PRELOAD. The loader goes on without a library that it cannot find, and a static
 * program has no loader; either way the variant would be measured as the baseline. */
#ifndef TARE_RUNNER_MEASURE_PRELOADS_H
#define TARE_RUNNER_MEASURE_PRELOADS_H

#include "runner/measure/workspace.h"

/* Makes the paths in the workspace's LD_PRELOAD absolute, sets workspace->preload, and fails with
 * an ERROR_INPUT if a library does not load. */
int preloads_settle(struct workspace *workspace, struct error *err);
/* Fails if the workspace has a preload, and the traced benchmark ran a static program. */
int preloads_check_programs(const struct workspace *workspace, const struct trace *trace,
                            struct error *err);

#endif
