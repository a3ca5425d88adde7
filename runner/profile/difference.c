#include "runner/profile/difference.h"

#include <math.h>
#include <stdlib.h>

/* This much of the base's cost, at least, is taken to be the same on the head. */
#define UNCHANGED_PART 0.25
#define STEADY_TOTALS 1.001
#define CLEAR_ERRORS 4
#define SCALE_ERRORS 2
#define LEAST_GAIN 0.05
#define ROUNDING 1e-9
#define LEAST_STACK 0.005

enum { FALLERS_KEPT = 5 };

void difference_add(struct difference *difference, enum side side, const struct stacks *stacks)
{
    struct cost_table own = {0};
    for (size_t i = 0; i < stacks->table.count; i++) {
        const struct profile_row *row = &stacks->table.rows[i];
        size_t stack = cost_table_find(&difference->stacks, row->name);
        size_t function = cost_table_find(&own, strrchr(row->name, ';') + 1);
        difference->stacks.rows[stack].cost[side] += row->cost[0] / stacks->total;
        own.rows[function].cost[0] += row->cost[0] / stacks->total;
    }
    for (size_t i = 0; i < own.count; i++) {
        size_t index = cost_table_find(&difference->functions, own.rows[i].name);
        cost_table_find(&difference->squares, own.rows[i].name);
        difference->functions.rows[index].cost[side] += own.rows[i].cost[0];
        difference->squares.rows[index].cost[side] += own.rows[i].cost[0] * own.rows[i].cost[0];
    }
    cost_table_release(&own);
    bool first = difference->recordings[side]++ == 0;
    difference->total[side] += stacks->total;
    difference->least[side] = first ? stacks->total : fmin(difference->least[side], stacks->total);
    difference->most[side] = fmax(difference->most[side], stacks->total);
}

void difference_release(struct difference *difference)
{
    cost_table_release(&difference->stacks);
    cost_table_release(&difference->functions);
    cost_table_release(&difference->squares);
}

static double mean_share(const struct difference *difference, size_t function, enum side side)
{
    return difference->functions.rows[function].cost[side] / (double)difference->recordings[side];
}

struct share_ratio {
    double ratio, weight;
};

static int least_ratio_first(const void *left, const void *right)
{
    const struct share_ratio *a = left, *b = right;
    return (a->ratio > b->ratio) - (a->ratio < b->ratio);
}

/* When one function gets slower, the shares of all unchanged ones fall by a factor of 1 / scale. */
static double scale_by_unchanged(const struct difference *difference, bool slower)
{
    size_t count = 0;
    struct share_ratio *ratios = mem_new(difference->functions.count, sizeof *ratios);
    for (size_t i = 0; i < difference->functions.count; i++) {
        double base = mean_share(difference, i, SIDE_BASE);
        if (base > 0)
            ratios[count++] =
                (struct share_ratio){mean_share(difference, i, SIDE_HEAD) / base, base};
    }
    qsort(ratios, count, sizeof *ratios, least_ratio_first);
    double ratio = 1, wanted = slower ? UNCHANGED_PART : 1 - UNCHANGED_PART;
    for (size_t i = 0; i < count && wanted > 0; wanted -= ratios[i++].weight)
        ratio = ratios[i].ratio;
    free(ratios);
    return ratio > 0 ? 1 / ratio : INFINITY;
}

/* The ratio of the counts, if every recording did one and the same work; else NAN. */
static double scale_by_counts(const struct difference *difference, struct measured_cost measured)
{
    for (int side = 0; side < SIDE_COUNT; side++)
        if (!measured.counted || difference->recordings[side] < 2 ||
            difference->most[side] > STEADY_TOTALS * difference->least[side])
            return NAN;
    /* A harness may settle on another number of iterations for each side. */
    double scale = difference->least[SIDE_HEAD] / difference->least[SIDE_BASE];
    return scale > 0.8 * fmin(measured.result, 1) && scale < 2 * fmax(measured.result, 1) ? scale
                                                                                          : NAN;
}

/* The head's cost over the base's, and its margin of error. */
struct scale {
    double ratio, margin;
};

/* Too large a scale blames the largest function; too small a one only understates the real gain.
 * So it comes from CPU time and the unchanged functions, and is capped by the result, which may
 * time only part of the process. */
static struct scale estimate_scale(const struct difference *difference,
                                   struct measured_cost measured)
{
    bool slower = measured.result >= 1;
    double low = fmin(measured.result, 1), high = fmax(measured.result, 1);
    double by_cpu = fmin(fmax(measured.cpu, low), high);
    double unchanged = fmin(fmax(scale_by_unchanged(difference, slower), low), high);
    double ratio = slower ? fmax(unchanged, by_cpu) : fmin(unchanged, by_cpu);
    /* The functions taken as unchanged are those whose share fell most, partly by chance. */
    double variance = 0;
    for (int side = 0; side < SIDE_COUNT && !measured.counted; side++)
        variance += (1 - UNCHANGED_PART) / UNCHANGED_PART / difference->total[side];
    return (struct scale){ratio, fmin(SCALE_ERRORS * sqrt(variance), fabs(ratio - by_cpu))};
}

/* The variance of a mean share: that between recordings, but at least the binomial variance. */
static double variance(const struct difference *difference, size_t function, enum side side,
                       bool counted)
{
    double count = (double)difference->recordings[side];
    double mean = mean_share(difference, function, side), total = difference->total[side];
    double squares = difference->squares.rows[function].cost[side] - count * mean * mean;
    double scatter = count > 1 ? squares / (count - 1) / count : 0;
    return fmax(scatter, counted ? 0 : (mean * (1 - mean) + 1 / total) / total);
}

static int most_gain_first(const void *left, const void *right)
{
    const struct profile_row *a = left, *b = right;
    double gap = profile_gain(b) - profile_gain(a);
    return gap != 0 ? (gap > 0) - (gap < 0) : strcmp(a->name, b->name);
}

/* `least_gain` is the smallest that can be clear. */
static void fill_functions(const struct difference *difference, bool counted, double margin,
                           double least_gain, struct profile *profile)
{
    size_t count = difference->functions.count;
    struct profile_row *rows = mem_new(count, sizeof *rows);
    for (size_t i = 0; i < count; i++) {
        double spread = 0;
        rows[i].name = difference->functions.rows[i].name;
        for (int side = 0; side < SIDE_COUNT; side++) {
            rows[i].cost[side] = profile->total[side] * mean_share(difference, i, side);
            spread += pow(profile->total[side], 2) * variance(difference, i, side, counted);
        }
        double noise = CLEAR_ERRORS * sqrt(spread) + margin * rows[i].cost[SIDE_BASE];
        rows[i].clear = fabs(profile_gain(&rows[i])) > fmax(noise, least_gain);
    }
    qsort(rows, count, sizeof *rows, most_gain_first);
    for (size_t i = 0; i < count; i++) {
        if (i >= PROFILE_MOST_FUNCTIONS - FALLERS_KEPT && i + FALLERS_KEPT < count)
            continue;
        rows[i].name = str_copy(rows[i].name);
        *MEM_PUSH(profile->functions, profile->function_count) = rows[i];
    }
    free(rows);
}

/* Moves each stack below `least` into its caller. */
static void fold_small(struct cost_table *table, double least)
{
    struct cost_table folded = {0};
    for (size_t i = 0; i < table->count; i++) {
        struct profile_row *row = &table->rows[i];
        char *last = strrchr(row->name, ';');
        bool small = fmax(row->cost[SIDE_BASE], row->cost[SIDE_HEAD]) < least;
        if (small && last)
            *last = '\0';
        size_t index = cost_table_find(&folded, small && !last ? "[other]" : row->name);
        for (int side = 0; side < SIDE_COUNT; side++)
            folded.rows[index].cost[side] += row->cost[side];
    }
    cost_table_release(table);
    *table = folded;
}

static bool fits(const struct cost_table *table)
{
    size_t text_bytes = 0;
    for (size_t i = 0; i < table->count; i++)
        text_bytes += strlen(table->rows[i].name);
    return table->count <= PROFILE_MOST_STACKS && text_bytes <= PROFILE_STACKS_BYTES;
}

static int by_name(const void *left, const void *right)
{
    return strcmp(((const struct profile_row *)left)->name,
                  ((const struct profile_row *)right)->name);
}

static void fill_stacks(const struct difference *difference, struct profile *profile)
{
    struct cost_table table = {0};
    for (size_t i = 0; i < difference->stacks.count; i++) {
        const struct profile_row *row = &difference->stacks.rows[i];
        size_t index = cost_table_find(&table, row->name);
        for (int side = 0; side < SIDE_COUNT; side++)
            table.rows[index].cost[side] =
                profile->total[side] * row->cost[side] / (double)difference->recordings[side];
    }
    /* The cutoff rises slowly, since each pass folds a deep stack by only one frame. */
    for (int pass = 0; !fits(&table); pass++)
        fold_small(&table, LEAST_STACK * pow(1.1, pass));
    if (table.count)
        qsort(table.rows, table.count, sizeof *table.rows, by_name);
    profile->stacks = table.rows;
    profile->stack_count = table.count;
    strmap_release(&table.by_name);
}

void difference_fill(const struct difference *difference, struct measured_cost measured,
                     struct profile *profile)
{
    struct scale scale = {scale_by_counts(difference, measured), 0};
    if (isnan(scale.ratio))
        scale = estimate_scale(difference, measured);
    profile_clear_rows(profile);
    memcpy(profile->samples, difference->total, sizeof profile->samples);
    profile->total[SIDE_BASE] = 100;
    profile->total[SIDE_HEAD] = 100 * scale.ratio;
    fill_functions(difference, measured.counted, scale.margin, LEAST_GAIN, profile);
    fill_stacks(difference, profile);
}

void difference_fill_counted(const struct difference *difference, const double *drawn,
                             struct profile *profile)
{
    struct difference sampled = *difference;
    for (int side = 0; side < SIDE_COUNT; side++) {
        profile->samples[side] = difference->total[side];
        sampled.total[side] = drawn ? fmax(drawn[side], 1) : 1;
    }
    profile->total[SIDE_BASE] = 100;
    profile->total[SIDE_HEAD] =
        100 * difference->total[SIDE_HEAD] / fmax(difference->total[SIDE_BASE], 1);
    fill_functions(&sampled, !drawn, 0, drawn ? LEAST_GAIN : ROUNDING, profile);
    fill_stacks(difference, profile);
}
