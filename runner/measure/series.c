#include "runner/measure/series.h"

#include <math.h>
#include <stdlib.h>

#include "runner/measure/rig.h"

/* Printing a time takes a few more or fewer instructions from one process to the next. */
#define COUNTED_SLACK 1e-4
/* What converting between units may add. */
#define EXACT_SLACK 1e-13

void series_read(struct series *series, enum side side, const struct reading *reading)
{
    double value = reading->value;
    if (series->error)
        return;
    if (reading->error)
        series->error = str_format("on %s: %s", side_full_titles[side], reading->error);
    else if (!unit_convert(&value, reading->unit, series->unit))
        series->error = str_format("on %s it came in \"%s\", which cannot be compared with \"%s\"",
                                   side_full_titles[side], reading->unit, series->unit);
    else
        series->latest[side] = value;
}

static void check_exact(struct series *series, enum side side)
{
    double first = series->first[side], latest = series->latest[side];
    if (fabs(latest - first) <= first * (series->counted ? COUNTED_SLACK : EXACT_SLACK))
        return;
    if (series->counted)
        series->judging.exact = false;
    else
        series->error = str_format("it is declared exact, but on %s it read %.15g and then %.15g",
                                   side_full_titles[side], first, latest);
}

void series_close_pair(struct series *series, struct pair place)
{
    for (int side = 0; side < SIDE_COUNT && series_is_paired(series); side++) {
        if (isnan(series->latest[side]))
            series->error = str_format("on %s one process gave it and a later one did not",
                                       side_full_titles[side]);
        else if (series->judging.exact)
            check_exact(series, side);
    }
    place.base = series->latest[SIDE_BASE];
    place.head = series->latest[SIDE_HEAD];
    if (series_is_paired(series))
        *MEM_PUSH(series->pairs, series->pair_count) = place;
    series->latest[SIDE_BASE] = series->latest[SIDE_HEAD] = NAN;
}

bool series_is_paired(const struct series *series)
{
    return series->on_side[SIDE_BASE] && series->on_side[SIDE_HEAD] && !series->error;
}

struct decision series_decide(const struct series *series, bool as_built, size_t result_count,
                              enum look look, size_t *count)
{
    struct rule rule = {series->judging.threshold, series->judging.better == BETTER_HIGHER,
                        result_count};
    struct observation *chosen = mem_new(series->pair_count, sizeof *chosen);
    size_t taken = 0;
    for (size_t i = 0; i < series->pair_count; i++) {
        const struct pair *pair = &series->pairs[i];
        if (pair->as_built == as_built)
            chosen[taken++] = (struct observation){pair->base, pair->head, pair->cell, pair->set};
    }
    struct decision decision = series->judging.exact ? decide_exact(series->first[SIDE_BASE],
                                                                    series->first[SIDE_HEAD], &rule)
                                                     : decide(chosen, taken, &rule, look);
    free(chosen);
    if (count)
        *count = taken;
    return decision;
}

void series_release(struct series *series)
{
    free(series->name);
    free(series->unit);
    free(series->error);
    free(series->pairs);
}
