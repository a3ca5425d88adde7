#include "runner/measure/repeatability.h"

#include <math.h>

#include "runner/measure/allocations.h"
#include "verdict/judge/counts.h"

struct count {
    struct result *result; /* NULL if no filter chose it */
    struct result_state *state;
    struct count_range usual[SIDE_COUNT], slowed[SIDE_COUNT];
};

static bool repeats(const struct count *count)
{
    for (int side = 0; side < SIDE_COUNT; side++)
        if (!counts_repeat(&count->usual[side], &count->slowed[side]))
            return false;
    return true;
}

static bool follows_speed(const struct count *count, enum side side)
{
    double threshold = count->result ? count->result->threshold : 0;
    return counts_follow_speed(&count->usual[side], &count->slowed[side], threshold);
}

static int take(struct measurement *measurement, struct count *counts, enum side side,
                enum heap_mode mode, struct error *err)
{
    struct sample sample;
    sample_init(&sample, measurement, side);
    int status = allocations_take(&sample, mode, NULL, err);
    for (int i = 0; i < HEAP_FIGURES && !status; i++)
        count_range_add(mode == HEAP_SLOW ? &counts[i].slowed[side] : &counts[i].usual[side],
                        sample.readings.items[i].value);
    sample_release(&sample);
    return status;
}

/* How threads interleave moves the peak, which is then noise, unless the work changes too. */
static bool is_unusable(const struct count *counts, enum heap_figure figure, enum side side)
{
    return counts[figure].result && follows_speed(&counts[figure], side) &&
           (figure != HEAP_PEAK || follows_speed(&counts[HEAP_CALLS], side) ||
            follows_speed(&counts[HEAP_BYTES], side));
}

static int test_speed(struct measurement *measurement, struct count *counts, enum side side,
                      struct error *err)
{
    bool suspect = true;
    for (size_t taken = 0; taken < COUNTS_MOST_READINGS && suspect; taken++) {
        if ((counts[HEAP_CALLS].usual[side].readings <= taken &&
             take(measurement, counts, side, HEAP_COUNT, err)) ||
            take(measurement, counts, side, HEAP_SLOW, err))
            return -1;
        suspect = false;
        for (int i = 0; i < HEAP_FIGURES; i++)
            suspect |= is_unusable(counts, i, side);
    }
    return 0;
}

/* A count with a few likely values can repeat by chance, and differently on the two sides. */
static bool needs_confirming(const struct count *counts, enum side side)
{
    for (const struct count *count = counts; count < counts + HEAP_FIGURES; count++)
        if (count->result && result_is_compared(count->result) && repeats(count) &&
            count->usual[SIDE_BASE].least != count->usual[SIDE_HEAD].least &&
            count->usual[side].readings + count->slowed[side].readings < COUNTS_EXACT_READINGS)
            return true;
    return false;
}

static void refuse(struct count *count, enum side side)
{
    char *why = str_format(
        "on %s it depends on how fast the program runs: %.0f, but %.0f when slowed. Faster code "
        "would read as allocating more, so give the benchmark a fixed amount of work",
        side_full_titles[side], count->usual[side].least, count->slowed[side].least);
    result_fail(count->result, why);
}

static void conclude(struct measurement *measurement, struct count *counts, enum heap_figure figure,
                     bool keep_thresholds)
{
    struct count *count = &counts[figure];
    struct result *result = count->result;
    for (int side = 0; side < SIDE_COUNT; side++)
        if (is_unusable(counts, figure, side) && !result->error)
            refuse(count, side);
    result->exact = repeats(count);
    if (figure != HEAP_CALLS || result->error)
        return;
    if (result->exact && !keep_thresholds &&
        !benchmark_judging(measurement->benchmark, allocation_names[figure]).threshold_asked) {
        count->state->sampled_threshold = result->threshold;
        result->threshold = 0;
    }
    if (count->usual[SIDE_BASE].most + count->usual[SIDE_HEAD].most == 0)
        result_add_note(result, "it makes no call to malloc: if it allocates, then in a way of its "
                                "own, which is not counted");
}

/* Starts with the warm-up's readings, if the table has all three. Sets which sides gave any. */
static void find_counts(struct result_table *table, struct count *counts, bool gave[SIDE_COUNT])
{
    size_t found = 0, index = 0;
    for (int i = 0; i < HEAP_FIGURES; i++) {
        if (!strmap_get(&table->by_name, allocation_names[i], &index) ||
            !table->states[index].counted)
            continue;
        counts[i] = (struct count){&table->results[index], .state = &table->states[index]};
        found++;
        for (int side = 0; side < SIDE_COUNT; side++)
            gave[side] = !isnan(table->states[index].first[side]);
    }
    for (int side = 0; side < SIDE_COUNT && found == HEAP_FIGURES; side++)
        for (int i = 0; i < HEAP_FIGURES && gave[side]; i++)
            count_range_add(&counts[i].usual[side], counts[i].state->first[side]);
}

int repeatability_check(struct measurement *measurement, bool keep_thresholds, enum side *side,
                        struct error *err)
{
    struct count counts[HEAP_FIGURES] = {0};
    bool gave[SIDE_COUNT] = {false, false};
    find_counts(&measurement->table, counts, gave);
    for (*side = 0; *side < SIDE_COUNT; ++*side)
        if (gave[*side] && test_speed(measurement, counts, *side, err))
            return -1;
    for (*side = 0; *side < SIDE_COUNT; ++*side)
        while (needs_confirming(counts, *side))
            if (take(measurement, counts, *side, HEAP_COUNT, err))
                return -1;
    for (int i = 0; i < HEAP_FIGURES; i++)
        if (counts[i].result)
            conclude(measurement, counts, i, keep_thresholds);
    return 0;
}
