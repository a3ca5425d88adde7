/* Dates as git, spreadsheets and people write them. */
#ifndef TARE_COMMON_BASE_DATE_H
#define TARE_COMMON_BASE_DATE_H

#include <stdbool.h>
#include <stdint.h>

#include "common/base/json.h"

/* How to read 01/02/2025. Other forms read the same either way. */
enum date_order { DATE_DAY_FIRST, DATE_MONTH_FIRST };

/* Gives milliseconds since 1970. A time with no zone is UTC. */
bool date_read(const char *text, enum date_order order, int64_t *date_ms);
/* For programs, whose dates need no guessing: takes only milliseconds since 1970, or a date that
 * starts as ISO 8601 does. Anything else is an ERROR_INPUT. */
int date_from_json(const json_t *value, int64_t *date_ms, struct error *err);

#endif
