/* Percentiles by nearest rank, counted from the best repetition: p99 is the value that 99% of them
 * are at least as good as. So it is a high time, or a low rate. Nothing is interpolated, and at
 * least one repetition must lie beyond it, or it would only be the worst under another name.
 *
 * Example: of the times 1 to 200 ms, p99 is the 198th, 198 ms. Of 99 times there is none. */
#include "runner/measure/percentiles.h"

#include <math.h>
#include <stdlib.h>

#include "common/base/strmap.h"
#include "common/model/percentile.h"
#include "runner/measure/result_table.h"
#include "verdict/stats/estimate.h"

#define ROUNDING 1e-6

static double repetitions_needed(double percent)
{
    return ceil(100 / fmin(percent, 100 - percent) - ROUNDING);
}

static double nearest_rank(const struct spread *spread, double percent, enum better better)
{
    size_t rank = (size_t)ceil(percent / 100 * (double)spread->count - ROUNDING);
    return spread->values[better == BETTER_HIGHER ? spread->count - rank : rank - 1];
}

/* The harness's own, or NAN; `count` gets the fewest repetitions behind it. A harness counts from
 * the lowest value, whichever way is better. */
static double stated_value(const struct spread *spread, double percent, enum better better,
                           double *count)
{
    double wanted = better == BETTER_HIGHER ? 100 - percent : percent;
    double *values = mem_new(spread->stated_count, sizeof *values);
    size_t found = 0;
    for (size_t i = 0; i < spread->stated_count; i++) {
        if (fabs(spread->stated[i].percent - wanted) > ROUNDING)
            continue;
        *count = found ? fmin(*count, spread->stated[i].count) : spread->stated[i].count;
        values[found++] = spread->stated[i].value;
    }
    double value = found ? median_of(values, found) : NAN;
    free(values);
    return value;
}

static char *list_stated(const struct spread *spread, enum better better)
{
    struct buf list = {0};
    buf_puts(&list, "the harness gives no repetitions, and of percentiles only");
    for (size_t i = 0; i < spread->stated_count; i++) {
        double percent = spread->stated[i].percent;
        buf_printf(&list, "%s %g", i ? "," : "", better == BETTER_HIGHER ? 100 - percent : percent);
    }
    return buf_take(&list);
}

/* Fills the value or the error. */
static void compute(struct reading *reading, const struct spread *spread, double percent)
{
    double needed = repetitions_needed(percent), count = (double)spread->count;
    reading->value = count >= needed ? nearest_rank(spread, percent, reading->better)
                                     : stated_value(spread, percent, reading->better, &count);
    if (spread->invalid)
        reading->error = str_copy("one of its repetitions is not a number, or is negative");
    else if (isnan(reading->value) && spread->stated_count && spread->count < 2)
        reading->error = list_stated(spread, reading->better);
    else if (count < needed)
        reading->error = str_format(
            "p%g takes at least %.0f repetitions in one process, and the output has %.0f; print "
            "more of them, or ask for another percentile",
            percent, needed, count);
    if (reading->error)
        reading->value = NAN;
}

static bool is_repeated(const struct reading *reading)
{
    return reading->spread.count > 1 || reading->spread.stated_count;
}

struct derivation {
    struct readings *readings;
    size_t printed;        /* how many of them the process gave */
    struct strmap by_name; /* of them all */
};

/* `strict`: one that cannot be had is an error, rather than left out. */
static void derive(struct derivation *all, size_t index, double percent, enum better better,
                   bool strict)
{
    struct readings *readings = all->readings;
    const struct reading *figure = &readings->items[index];
    struct reading reading = {
        .name = str_format("%s%sp%g", figure->name, *figure->name ? "/" : "", percent),
        .better = better,
        .incidental = figure->incidental,
        .figure = figure->name};
    size_t known = 0;
    bool exists = strmap_get(&all->by_name, reading.name, &known);
    if (exists) /* the harness prints it, and asking for it makes it more than a by-product */
        readings->items[known].incidental &= figure->incidental;
    else
        compute(&reading, &figure->spread, percent);
    if (exists || (reading.error && !strict)) {
        free(reading.name);
        free(reading.error);
        return;
    }
    reading.unit = str_copy(figure->unit);
    strmap_put(&all->by_name, reading.name, readings->count);
    readings_add(readings, reading);
}

/* The direction of a figure that can have percentiles; else BETTER_UNKNOWN. */
static enum better direction_of(const struct reading *reading, const struct benchmark *judge)
{
    if (reading->error || !isnan(percentile_in_name(reading->name)))
        return BETTER_UNKNOWN;
    return result_judging(judge, reading).better;
}

static void derive_all(struct derivation *all, const struct benchmark *asker,
                       const struct benchmark *judge, bool strict)
{
    bool any_repeated = false;
    for (size_t i = 0; i < all->printed; i++) {
        const struct reading *figure = &all->readings->items[i];
        any_repeated |= !isnan(percentile_in_name(figure->name)) ||
                        (is_repeated(figure) && direction_of(figure, judge) != BETTER_UNKNOWN);
    }
    for (size_t i = 0; i < all->printed; i++) {
        const struct reading *figure = &all->readings->items[i];
        bool by_rule = false;
        struct percentiles wanted = benchmark_percentiles(asker, figure->name, &by_rule);
        if (!wanted.count || (figure->incidental && !by_rule))
            continue;
        enum better better = direction_of(figure, judge);
        /* A total that is printed once, beside the repetitions, is not what the key meant. */
        bool meant = by_rule || is_repeated(figure) || !any_repeated;
        for (size_t j = 0; j < wanted.count && better != BETTER_UNKNOWN; j++)
            derive(all, i, wanted.items[j], better, strict && meant);
    }
}

void percentiles_add(struct readings *readings,
                     const struct benchmark *const definitions[SIDE_COUNT], enum side side)
{
    const struct benchmark *judge = definitions[definitions[SIDE_BASE] ? SIDE_BASE : SIDE_HEAD];
    struct derivation all = {readings, readings->count, {0}};
    for (size_t i = 0; i < readings->count; i++)
        strmap_put(&all.by_name, readings->items[i].name, i);
    derive_all(&all, definitions[side], judge, true);
    if (definitions[!side])
        derive_all(&all, definitions[!side], judge, false);
    strmap_release(&all.by_name);
}
