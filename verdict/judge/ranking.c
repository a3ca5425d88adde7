#include "verdict/judge/ranking.h"

#include <math.h>

#include "verdict/judge/gate.h"
#include "verdict/judge/one_layout.h"

const char *const rank_names[RANK_COUNT] = {"unmeasured", "behind", "tied", "best"};

static const struct interval baseline = {100, 100, 100};

/* Where the column's performance may lie; NAN if it was not measured. */
static struct interval bounds_of(const struct result *result)
{
    if (result && result->verdict == VERDICT_IDENTICAL)
        return baseline;
    if (!result || !result_is_compared(result))
        return (struct interval){NAN, NAN, NAN};
    struct interval bounds = result->interval;
    /* A side that is zero has no ratio, but the verdict says whether it is the better one. */
    if (isnan(bounds.compare)) {
        bool level = result->exact && result->head == result->base;
        bounds.low = level ? 100 : result->verdict == VERDICT_IMPROVEMENT ? nextafter(100, 200) : 0;
        bounds.high = level                                   ? 100
                      : result->verdict == VERDICT_REGRESSION ? nextafter(100, 0)
                                                              : INFINITY;
    } else if (result->incomplete || isnan(bounds.low) || isnan(bounds.high)) {
        bounds.low = 0;
        bounds.high = isnan(bounds.high) ? INFINITY : bounds.high;
    } else if (result->same_hot_code) {
        bounds.low /= 1 + ONE_LAYOUT_LUCK_PERCENT / 100;
        bounds.high *= 1 + ONE_LAYOUT_LUCK_PERCENT / 100;
    }
    return bounds;
}

void ranking_of_row(const struct result *const *results, size_t count, enum rank *ranks)
{
    double best_low = baseline.low;
    bool any_measured = false;
    for (size_t i = 0; i < count; i++) {
        double low = bounds_of(results[i]).low;
        any_measured |= !isnan(low);
        best_low = fmax(best_low, low);
    }
    size_t tied = 0, last_tied = 0;
    for (size_t column = 0; column <= count; column++) {
        double high = column ? bounds_of(results[column - 1]).high : baseline.high;
        ranks[column] = isnan(high) || !any_measured ? RANK_UNMEASURED
                        : high < best_low            ? RANK_BEHIND
                                                     : RANK_TIED;
        if (ranks[column] == RANK_TIED) {
            tied++;
            last_tied = column;
        }
    }
    if (tied == 1)
        ranks[last_tied] = RANK_BEST;
}

bool ranking_is_settled(const struct result *const *results, size_t count, size_t index)
{
    const struct result *own = results[index];
    enum rank ranks[VARIANT_LIMIT];
    ranking_of_row(results, count, ranks);
    double half_width = 100 * (sqrt(own->interval.high / own->interval.low) - 1);
    return ranks[index + 1] != RANK_TIED || !(half_width > own->threshold / 2);
}

json_t *ranking_to_json(const struct variant_runs *table)
{
    json_t *array = json_array();
    struct variant_rows rows;
    variant_rows_init(&rows, table);
    for (const struct variant_row *row = rows.items; row < rows.items + rows.count; row++) {
        enum rank ranks[VARIANT_LIMIT];
        ranking_of_row(row->results, table->count, ranks);
        json_t *by_column = json_object();
        for (size_t column = 0; column <= table->count; column++)
            json_object_set_new(by_column,
                                column ? table->runs[column - 1].variant : table->baseline,
                                json_string(rank_names[ranks[column]]));
        json_array_append_new(
            array, json_pack("{so so}", "name", json_text(row->first->name), "ranks", by_column));
    }
    variant_rows_release(&rows);
    return array;
}

enum exit_code variants_exit_code(const struct variant_runs *table, bool strict)
{
    int code = EXIT_PASSED;
    for (size_t i = 0; i < table->count; i++)
        code = exit_code_worse(code, run_exit_code(&table->runs[i], strict));
    return (enum exit_code)code;
}
