#include "runner/measure/result_table.h"

#include <math.h>
#include <stdlib.h>

#include "common/base/text.h"
#include "common/model/percentile.h"

/* Printing a time takes a few more or fewer instructions from one process to the next. */
#define COUNTED_SLACK 1e-4
/* What converting between units may add. */
#define EXACT_SLACK 1e-13

void result_init_for(struct result *result, const struct benchmark *benchmark, const char *below,
                     const struct judging *judging)
{
    const char *slash = *below ? "/" : "";
    result_init(result, str_format("%s%s%s", benchmark->name, slash, below));
    result->benchmark = str_copy(benchmark->name);
    if (benchmark->param_count)
        result->family = str_format("%s%s%s", benchmark->family, slash, below);
    for (size_t i = 0; i < benchmark->param_count; i++)
        *MEM_PUSH(result->params, result->param_count) = (struct param){
            str_copy(benchmark->params[i].name), str_copy(benchmark->params[i].value)};
    result->better = judging->better;
    result->gate = judging->gate;
    result->exact = judging->exact;
    result->threshold = judging->threshold;
}

struct judging result_judging(const struct benchmark *benchmark, const struct reading *reading)
{
    struct judging judging = benchmark_judging_of(benchmark, reading->name, reading->figure);
    /* A benchmark's `better` is meant for its figures, not for by-products such as pgbench's
     * latency. */
    bool inherited =
        (reading->incidental || reading->beside) && judging.better == benchmark->judging.better;
    if (judging.better == BETTER_UNKNOWN || (inherited && reading->better != BETTER_UNKNOWN))
        judging.better = reading->better;
    if (reading->beside && benchmark->judging.exact)
        judging.exact = false;
    if (reading->incidental && !judging.gate_asked)
        judging.gate = false;
    return judging;
}

void result_table_discover(struct result_table *table, const struct benchmark *benchmark,
                           enum side side, const struct reading *reading, bool counted)
{
    enum verdict alone = side == SIDE_HEAD ? VERDICT_NEW : VERDICT_REMOVED;
    size_t index = table->count;
    if (strmap_get(&table->by_name, reading->name, &index)) {
        if (table->results[index].verdict != alone)
            table->results[index].verdict = VERDICT_INCONCLUSIVE;
        return;
    }
    struct judging judging = result_judging(benchmark, reading);
    judging.exact |= counted || reading->may_repeat;
    strmap_put(&table->by_name, reading->name, index);
    table->states = mem_grow(table->states, index, sizeof *table->states);
    table->states[index] = (struct result_state){
        .counted = counted || reading->may_repeat,
        .slack = counted ? COUNTED_SLACK : EXACT_SLACK,
        .is_tail = reading->figure ? !text_ends_with(reading->name, "p50")
                                   : percentile_in_name(reading->name) > 50,
        .is_main = !reading->incidental && !reading->beside &&
                   isnan(percentile_in_name(reading->name)) && !reading->figure,
        .is_asked = !reading->incidental || reading->figure || judging.gate,
        .first = {NAN, NAN},
        .latest = {NAN, NAN}};
    struct result *result = MEM_PUSH(table->results, table->count);
    result_init_for(result, benchmark, reading->name, &judging);
    result->unit = str_copy(reading->unit);
    result->verdict = alone;
}

void result_table_read(struct result_table *table, enum side side, const struct readings *readings)
{
    for (size_t i = 0, index = 0; i < readings->count; i++) {
        const struct reading *reading = &readings->items[i];
        if (!strmap_get(&table->by_name, reading->name, &index) || table->results[index].error)
            continue;
        struct result *result = &table->results[index];
        double value = reading->value;
        if (reading->error)
            result_fail(result, str_format("on %s: %s", side_full_titles[side], reading->error));
        else if (!unit_convert(&value, reading->unit, result->unit))
            result_fail(result,
                        str_format("on %s it came in \"%s\", which cannot be compared with \"%s\"",
                                   side_full_titles[side], reading->unit, result->unit));
        else
            table->states[index].latest[side] = value;
    }
}

void result_table_keep_first(struct result_table *table)
{
    for (size_t i = 0; i < table->count; i++) {
        struct result_state *state = &table->states[i];
        memcpy(state->first, state->latest, sizeof state->first);
        if (!table->results[i].error) {
            table->results[i].base = state->first[SIDE_BASE];
            table->results[i].head = state->first[SIDE_HEAD];
        }
    }
}

static bool has_moved(const struct result_state *state, enum side side, double value)
{
    double first = state->first[side];
    return fabs(value - first) > first * state->slack;
}

int result_table_check_readings(const struct result_table *table, enum side side,
                                const struct readings *readings, struct error *err)
{
    size_t missing = 0;
    for (size_t i = 0; i < table->count; i++)
        missing += result_is_compared(&table->results[i]);
    for (size_t i = 0, index = 0; i < readings->count; i++) {
        const struct reading *reading = &readings->items[i];
        if (reading->error || !strmap_get(&table->by_name, reading->name, &index))
            continue;
        const struct result *result = &table->results[index];
        double value = reading->value;
        missing -= result_is_compared(result) &&
                   unit_convert(&value, reading->unit, result->unit) &&
                   !(result->exact && has_moved(&table->states[index], side, value));
    }
    return missing ? error_set(err, ERROR_SYSTEM, "it gave other figures than in the warm-up") : 0;
}

static void sample_like_a_time(struct result *result, const struct result_state *state)
{
    result->exact = false;
    if (state->sampled_threshold > 0)
        result->threshold = state->sampled_threshold;
}

static void check_latest(struct result *result, const struct result_state *state, enum side side)
{
    double first = state->first[side], latest = state->latest[side];
    bool moved = has_moved(state, side, latest);
    if (isnan(latest))
        result_fail(result, str_format("on %s one process gave it and a later one did not",
                                       side_full_titles[side]));
    else if (moved && state->counted)
        sample_like_a_time(result, state);
    else if (moved && result->exact)
        result_fail(result,
                    str_format("it is declared exact, but on %s it read %.15g and then %.15g",
                               side_full_titles[side], first, latest));
}

void result_table_close_pair(struct result_table *table, const struct pair *place)
{
    for (size_t i = 0; i < table->count; i++) {
        struct result *result = &table->results[i];
        double *latest = table->states[i].latest;
        for (int side = 0; side < SIDE_COUNT && place && result_is_compared(result); side++)
            check_latest(result, &table->states[i], side);
        if (place && result_is_compared(result)) {
            struct pair *pair = MEM_PUSH(result->samples, result->sample_count);
            *pair = *place;
            pair->base = latest[SIDE_BASE];
            pair->head = latest[SIDE_HEAD];
        }
        latest[SIDE_BASE] = latest[SIDE_HEAD] = NAN;
    }
}

bool result_table_has_tail(const struct result_table *table)
{
    for (size_t i = 0; i < table->count; i++)
        if (table->states[i].is_tail && table->states[i].is_asked &&
            result_is_compared(&table->results[i]) && !table->results[i].exact)
            return true;
    return false;
}

void result_table_release(struct result_table *table)
{
    for (size_t i = 0; i < table->count; i++)
        result_release(&table->results[i]);
    free(table->results);
    free(table->states);
    strmap_release(&table->by_name);
    *table = (struct result_table){0};
}
