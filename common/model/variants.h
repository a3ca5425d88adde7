/* Several variants measured together against one baseline. Each is an ordinary run whose base is
 * the baseline; side by side, they are the columns of one table. */
#ifndef TARE_COMMON_MODEL_VARIANTS_H
#define TARE_COMMON_MODEL_VARIANTS_H

#include "common/base/json.h"
#include "common/model/run.h"

#define VARIANT_LIMIT 32      /* with the baseline */
#define VARIANT_NAME_BYTES 64 /* at most */

struct variant_runs {
    char *baseline;   /* its name */
    struct run *runs; /* each has its `variant` */
    size_t count;
};

/* One result's name across the table. It points into the runs. */
struct variant_row {
    const struct result *first;    /* the leftmost that there is, for the name, unit and params */
    const struct result **results; /* one a run; NULL where a run has none of this name */
};

struct variant_rows {
    struct variant_row *items; /* in the order in which the names first appear */
    size_t count;
};

/* Whether `name` may follow those that are `taken`, of which the first is the baseline's. One that
 * is empty, too long or taken, or is past VARIANT_LIMIT, is an ERROR_INPUT. */
int variant_name_check(const struct strlist *taken, const char *name, struct error *err);

void variant_rows_init(struct variant_rows *rows, const struct variant_runs *table);
void variant_rows_release(struct variant_rows *rows);

/* Returns a new {"baseline": NAME, "variants": [RUN, ...]}. `raw` is as for run_to_json. */
json_t *variant_runs_to_json(const struct variant_runs *table, bool raw);
/* Fills the zeroed `table`, which the caller releases either way. */
int variant_runs_from_json(struct variant_runs *table, const json_t *object, struct error *err);
void variant_runs_release(struct variant_runs *table);

#endif
