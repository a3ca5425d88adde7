#ifndef TARE_SERVER_SETTINGS_RETENTION_H
#define TARE_SERVER_SETTINGS_RETENTION_H

#include "server/store/projects.h"

#define DAY_MS ((int64_t)24 * 60 * 60 * 1000)

/* The days of a project's "keep-samples" or "keep-logs"; 0 for ever. */
int64_t retention_days(const struct project *project, const char *key);

#endif
