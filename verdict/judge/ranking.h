/* Which variant is best on one result.
 *
 * All the intervals of a table hold together, and the baseline is 100% exactly. So one column is
 * proven better than another when their intervals do not overlap. That takes no further risk,
 * however the columns depend on each other, and a reader can check it from the table. With
 * a = 108% (106 to 110), b = 107% (105 to 109) and c = 102% (101 to 103), c and the baseline are
 * behind, and a and b cannot be told apart. */
#ifndef TARE_VERDICT_JUDGE_RANKING_H
#define TARE_VERDICT_JUDGE_RANKING_H

#include "common/model/variants.h"

enum rank {
    RANK_UNMEASURED, /* it failed or lacks the result, so the others are ranked without it */
    RANK_BEHIND,     /* some other column is proven better */
    RANK_TIED,       /* none is proven better, but it is not the only such one */
    RANK_BEST,       /* proven better than every other that was measured */
    RANK_COUNT
};

extern const char *const rank_names[RANK_COUNT];

/* `results` has `count` of them, any of which may be NULL. `ranks` gets one more: the baseline's
 * first. */
void ranking_of_row(const struct result *const *results, size_t count, enum rank *ranks);
/* Whether more pairs of results[index] would no longer help to name the best: it is behind, or
 * best, or known to within half its threshold. */
bool ranking_is_settled(const struct result *const *results, size_t count, size_t index);

/* Returns a new array: for each row, {"name", "ranks": {COLUMN: RANK, ...}}. */
json_t *ranking_to_json(const struct variant_runs *table);
/* The worst of the runs' exit codes. */
enum exit_code variants_exit_code(const struct variant_runs *table, bool strict);

#endif
