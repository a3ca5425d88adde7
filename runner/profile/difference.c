#include "runner/profile/difference.h"

#include <math.h>
#include <stdlib.h>

/* This much of the base's cost, at least, is taken to be the same on the head. */
#define UNCHANGED_PART 0.25
#define STEADY_TOTALS 1.001
#define CLEAR_ERRORS 4
#define SCALE_ERRORS 2
#define LEAST_GAIN 0.05
#define LEAST_STACK 0.005

enum { LOSERS_KEPT = 5 };

void difference_add(struct difference *difference, enum side side, const struct stacks *stacks)
{
    struct ledger own = {0};
    for (size_t i = 0; i < stacks->ledger.count; i++) {
        const struct profile_row *row = &stacks->ledger.rows[i];
        size_t stack = ledger_find(&difference->stacks, row->name);
        size_t function = ledger_find(&own, strrchr(row->name, ';') + 1);
        difference->stacks.rows[stack].cost[side] += row->cost[0] / stacks->total;
        own.rows[function].cost[0] += row->cost[0] / stacks->total;
    }
    for (size_t i = 0; i < own.count; i++) {
        size_t index = ledger_find(&difference->functions, own.rows[i].name);
        ledger_find(&difference->squares, own.rows[i].name);
        difference->functions.rows[index].cost[side] += own.rows[i].cost[0];
        difference->squares.rows[index].cost[side] += own.rows[i].cost[0] * own.rows[i].cost[0];
    }
    ledger_release(&own);
    bool first = difference->recordings[side]++ == 0;
    difference->total[side] += stacks->total;
    difference->least[side] = first ? stacks->total : fmin(difference->least[side], stacks->total);
    difference->most[side] = fmax(difference->most[side], stacks->total);
}

void difference_release(struct difference *difference)
{
    ledger_release(&difference->stacks);
    ledger_release(&difference->functions);
    ledger_release(&difference->squares);
}

static double mean_share(const struct difference *difference, size_t function, enum side side)
{
    return difference->functions.rows[function].cost[side] / (double)difference->recordings[side];
}

struct movement {
    double ratio, weight;
};

static int least_ratio_first(const void *left, const void *right)
{
    const struct movement *a = left, *b = right;
    return (a->ratio > b->ratio) - (a->ratio < b->ratio);
}

/* When something gets slower, the share of all else falls by one factor, and that is the scale. */
static double scale_by_unchanged(const struct difference *difference, bool slower)
{
    size_t count = 0;
    struct movement *movements = mem_new(difference->functions.count, sizeof *movements);
    for (size_t i = 0; i < difference->functions.count; i++) {
        double base = mean_share(difference, i, SIDE_BASE);
        if (base > 0)
            movements[count++] =
                (struct movement){mean_share(difference, i, SIDE_HEAD) / base, base};
    }
    qsort(movements, count, sizeof *movements, least_ratio_first);
    double ratio = 1, wanted = slower ? UNCHANGED_PART : 1 - UNCHANGED_PART;
    for (size_t i = 0; i < count && wanted > 0; wanted -= movements[i++].weight)
        ratio = movements[i].ratio;
    free(movements);
    return ratio > 0 ? 1 / ratio : INFINITY;
}

/* The ratio of the counts, if every recording did one and the same work; else NAN. */
static double scale_by_counts(const struct difference *difference, struct known_cost known)
{
    for (int side = 0; side < SIDE_COUNT; side++)
        if (!known.counted || difference->recordings[side] < 2 ||
            difference->most[side] > STEADY_TOTALS * difference->least[side])
            return NAN;
    /* A harness may settle on another number of iterations for each side. */
    double scale = difference->least[SIDE_HEAD] / difference->least[SIDE_BASE];
    return scale > 0.8 * fmin(known.result, 1) && scale < 2 * fmax(known.result, 1) ? scale : NAN;
}

/* The head's cost over the base's, and how far that may be off. */
struct scale {
    double ratio, doubt;
};

/* Too large a scale would blame the largest function, while too small a one only understates the
 * guilty one. So it is what the evidence shows, and never more than the result, which may be of
 * just a part of the process. */
static struct scale estimate_scale(const struct difference *difference, struct known_cost known)
{
    bool slower = known.result >= 1;
    double low = fmin(known.result, 1), high = fmax(known.result, 1);
    double by_cpu = fmin(fmax(known.cpu, low), high);
    double unchanged = fmin(fmax(scale_by_unchanged(difference, slower), low), high);
    double ratio = slower ? fmax(unchanged, by_cpu) : fmin(unchanged, by_cpu);
    /* The unchanged part is picked for having fallen most, which chance has a share in. */
    double variance = 0;
    for (int side = 0; side < SIDE_COUNT && !known.counted; side++)
        variance += (1 - UNCHANGED_PART) / UNCHANGED_PART / difference->total[side];
    return (struct scale){ratio, fmin(SCALE_ERRORS * sqrt(variance), fabs(ratio - by_cpu))};
}

/* Of the mean share: by how the recordings scatter, and no less than sampling alone gives. */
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

static void fill_functions(const struct difference *difference, bool counted, double doubt,
                           struct profile *profile)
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
        double noise = CLEAR_ERRORS * sqrt(spread) + doubt * rows[i].cost[SIDE_BASE];
        rows[i].clear = fabs(profile_gain(&rows[i])) > fmax(noise, LEAST_GAIN);
    }
    qsort(rows, count, sizeof *rows, most_gain_first);
    for (size_t i = 0; i < count; i++) {
        if (i >= PROFILE_MOST_FUNCTIONS - LOSERS_KEPT && i + LOSERS_KEPT < count)
            continue;
        rows[i].name = str_copy(rows[i].name);
        *MEM_PUSH(profile->functions, profile->function_count) = rows[i];
    }
    free(rows);
}

/* Moves each stack below `least` into its caller. */
static void fold_small(struct ledger *ledger, double least)
{
    struct ledger folded = {0};
    for (size_t i = 0; i < ledger->count; i++) {
        struct profile_row *row = &ledger->rows[i];
        char *last = strrchr(row->name, ';');
        bool small = fmax(row->cost[SIDE_BASE], row->cost[SIDE_HEAD]) < least;
        if (small && last)
            *last = '\0';
        size_t index = ledger_find(&folded, small && !last ? "[other]" : row->name);
        for (int side = 0; side < SIDE_COUNT; side++)
            folded.rows[index].cost[side] += row->cost[side];
    }
    ledger_release(ledger);
    *ledger = folded;
}

static bool fits(const struct ledger *ledger)
{
    size_t text_bytes = 0;
    for (size_t i = 0; i < ledger->count; i++)
        text_bytes += strlen(ledger->rows[i].name);
    return ledger->count <= PROFILE_MOST_STACKS && text_bytes <= PROFILE_STACKS_BYTES;
}

static int by_name(const void *left, const void *right)
{
    return strcmp(((const struct profile_row *)left)->name,
                  ((const struct profile_row *)right)->name);
}

static void fill_stacks(const struct difference *difference, struct profile *profile)
{
    struct ledger ledger = {0};
    for (size_t i = 0; i < difference->stacks.count; i++) {
        const struct profile_row *row = &difference->stacks.rows[i];
        size_t index = ledger_find(&ledger, row->name);
        for (int side = 0; side < SIDE_COUNT; side++)
            ledger.rows[index].cost[side] =
                profile->total[side] * row->cost[side] / (double)difference->recordings[side];
    }
    /* The bar rises slowly, since a deep stack needs many passes to reach a caller that stays. */
    for (int pass = 0; !fits(&ledger); pass++)
        fold_small(&ledger, LEAST_STACK * pow(1.1, pass));
    if (ledger.count)
        qsort(ledger.rows, ledger.count, sizeof *ledger.rows, by_name);
    profile->stacks = ledger.rows;
    profile->stack_count = ledger.count;
    strmap_release(&ledger.by_name);
}

void difference_fill(const struct difference *difference, struct known_cost known,
                     struct profile *profile)
{
    struct scale scale = {scale_by_counts(difference, known), 0};
    if (isnan(scale.ratio))
        scale = estimate_scale(difference, known);
    profile_clear_rows(profile);
    memcpy(profile->samples, difference->total, sizeof profile->samples);
    profile->total[SIDE_BASE] = 100;
    profile->total[SIDE_HEAD] = 100 * scale.ratio;
    fill_functions(difference, known.counted, scale.doubt, profile);
    fill_stacks(difference, profile);
}
