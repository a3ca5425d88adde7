/* A table of variants as `--json` prints it and web/parts/variants.js draws it. */
#ifndef TARE_COMMON_REPORT_VARIANTS_JSON_H
#define TARE_COMMON_REPORT_VARIANTS_JSON_H

#include "common/model/variants.h"

/* Returns a new object: that of variant_runs_to_json, with "ranking", "gated" and "headline". */
json_t *variants_report_to_json(const struct variant_runs *table, bool raw, bool no_gate);

#endif
