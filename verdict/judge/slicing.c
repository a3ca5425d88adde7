#include "verdict/judge/slicing.h"

#include <math.h>
#include <stdlib.h>

#include "common/base/mem.h"

/* A doubt stands once this many check pairs have failed to lift it. */
#define CHECKS_TO_CONFIRM 3
/* Fewer sliced pairs raise no doubt, since one of them may be an accident. */
#define LEAST_SLICED 2
/* An uncaught clock doubles a figure; switching adds up to a third. */
#define MOST_INFLATION 1.6
#define MOST_BEYOND_CPU 1.33
#define LEAST_FOR_SPREAD 4
#define MOST_REAL_CLOCK_SPREAD 0.02
/* The share of its time that a side may wait for more or less when sliced. */
#define MOST_WAITING_SHIFT 0.15
#define CONTRADICTION_RISK 0.002
/* A difference that the checks do not show gets up to this many of them. */
#define MOST_CHECKS 6
/* Switches slow both sides, and not every part of them alike. */
#define SIZE_ALLOWANCE 1.15
/* Differences of over 15% are left to unsliced pairs if those can prove them. Where they cannot,
 * the bounds allow for the most that shared caches were seen to add. */
#define LARGE_LOG_RATIO 0.14
#define LARGE_ALLOWANCE 1.6

/* The pairs of one kind. The caller frees `pairs`. */
struct selection {
    struct pair *pairs;
    size_t count;
};

static struct selection select_positive(const struct result *result, bool sliced)
{
    struct selection selection = {mem_new(result->sample_count, sizeof(struct pair)), 0};
    for (size_t i = 0; i < result->sample_count; i++) {
        const struct pair *pair = &result->samples[i];
        if (pair->sliced == sliced && !pair->as_built && pair->base > 0 && pair->head > 0)
            selection.pairs[selection.count++] = *pair;
    }
    return selection;
}

static double median_log_level(const struct selection *selection, enum side side)
{
    double *values = mem_new(selection->count, sizeof *values);
    for (size_t i = 0; i < selection->count; i++)
        values[i] = log(side == SIDE_BASE ? selection->pairs[i].base : selection->pairs[i].head);
    double median = median_of(values, selection->count);
    free(values);
    return median;
}

/* The log of the sliced processes' median CPU time over the checks'. */
static double cpu_inflation(const struct process_cost *costs, size_t count, enum side side)
{
    double medians[2] = {0, 0}, *values = mem_new(count, sizeof *values);
    for (int sliced = 0; sliced < 2; sliced++) {
        size_t taken = 0;
        for (size_t i = 1; i < count; i++)
            if (costs[i].sliced == sliced)
                values[taken++] = costs[i].cpu_ms[side];
        medians[sliced] = taken ? median_of(values, taken) : NAN;
    }
    free(values);
    return log(medians[1] / medians[0]);
}

/* The log of the sliced figure that is nearest to `level`, over that. */
static double least_inflation(const struct selection *sliced, enum side side, double level)
{
    double least = INFINITY;
    for (const struct pair *pair = sliced->pairs; pair < sliced->pairs + sliced->count; pair++)
        least = fmin(least, fabs(log(side == SIDE_BASE ? pair->base : pair->head) - level));
    return least;
}

/* An uncaught clock inflates every sliced figure, and more than the CPU time. A slow spell of the
 * machine inflates only some, or the CPU time with them. */
static struct slicing_review review_level(const struct result *result,
                                          const struct selection *sliced,
                                          const struct selection *checks,
                                          const struct process_cost *costs, size_t cost_count)
{
    struct slicing_review review = {.clock_is_proven = true};
    for (int side = 0; side < SIDE_COUNT; side++) {
        double level = median_log_level(checks, side);
        double inflation = median_log_level(sliced, side) - level;
        if (result->better == BETTER_HIGHER)
            inflation = -inflation;
        if (fabs(inflation - cpu_inflation(costs, cost_count, side)) < log(MOST_BEYOND_CPU))
            continue;
        review.clock_is_proven = false;
        if (sliced->count >= LEAST_SLICED &&
            least_inflation(sliced, side, level) > log(MOST_INFLATION))
            review.doubt = DOUBT_LEVEL;
    }
    review.confirmed = review.doubt && checks->count >= CHECKS_TO_CONFIRM;
    return review;
}

/* Go paces its garbage collector by the real clock, so slicing can add more noise than it removes.
 */
static bool is_unsteady(const struct selection *sliced)
{
    if (sliced->count < LEAST_FOR_SPREAD)
        return false;
    double *values = mem_new(sliced->count, sizeof *values);
    for (size_t i = 0; i < sliced->count; i++)
        values[i] = log(sliced->pairs[i].head / sliced->pairs[i].base);
    double spread = spread_of(values, sliced->count);
    free(values);
    return spread > MOST_REAL_CLOCK_SPREAD;
}

/* Whatever a third check read, three could not contradict the slices: their margin would be over
 * six times the distance between these two. */
static bool are_too_far_apart(const struct selection *checks, double gap, double size)
{
    if (checks->count != 2)
        return false;
    const struct pair *pairs = checks->pairs;
    double distance = fabs(log(pairs[0].head / pairs[0].base) - log(pairs[1].head / pairs[1].base));
    return distance > size && distance > gap / 4;
}

static struct slicing_review review_ratio(const struct result *result,
                                          const struct selection *sliced,
                                          const struct selection *checks)
{
    struct estimate by_slices = estimate_robust(sliced->pairs, sliced->count);
    struct estimate by_checks = estimate_robust(checks->pairs, checks->count);
    double gap = fabs(by_slices.value - by_checks.value);
    double allowed = fabs(by_slices.value) * (SIZE_ALLOWANCE - 1) + result->threshold / 200;
    if (checks->count >= CHECKS_TO_CONFIRM &&
        gap > allowed + hypot(estimate_margin(&by_slices, CONTRADICTION_RISK),
                              estimate_margin(&by_checks, CONTRADICTION_RISK)))
        return (struct slicing_review){.doubt = DOUBT_RATIO, .confirmed = true};
    double size = fabs(by_slices.value),
           shown = by_slices.value > 0 ? by_checks.value : -by_checks.value;
    bool enough = checks->count >= CHECKS_TO_CONFIRM;
    bool differs = size > estimate_margin(&by_slices, 0.05) && size > result->threshold / 200;
    if (differs && size > LARGE_LOG_RATIO &&
        (!enough || shown - estimate_margin(&by_checks, 0.05) > size / 2))
        return (struct slicing_review){.doubt = DOUBT_SIZE, .confirmed = enough};
    /* Checks that scatter by more than half of the difference could never contradict it. */
    bool unshown = differs && shown < size / 2 && checks->count < MOST_CHECKS &&
                   (enough ? by_checks.spread < size / 2 : !are_too_far_apart(checks, gap, size));
    return (struct slicing_review){.doubt = unshown ? DOUBT_RATIO : DOUBT_NONE, .confirmed = false};
}

struct slicing_review slicing_review_result(const struct result *result,
                                            const struct process_cost *costs, size_t cost_count,
                                            bool real_clock)
{
    struct selection sliced = select_positive(result, true),
                     checks = select_positive(result, false);
    struct slicing_review review = {0};
    if (real_clock && is_unsteady(&sliced))
        review = (struct slicing_review){.doubt = DOUBT_NOISE, .confirmed = true};
    else if (!real_clock && sliced.count && checks.count)
        review = review_level(result, &sliced, &checks, costs, cost_count);
    if (!review.doubt && sliced.count >= LEAST_SLICED && checks.count) {
        bool clock_is_proven = review.clock_is_proven;
        review = review_ratio(result, &sliced, &checks);
        review.clock_is_proven = clock_is_proven;
    }
    free(sliced.pairs);
    free(checks.pairs);
    return review;
}

static bool both_exceed(double exact, double rough, double limit)
{
    return fabs(exact) > limit && (exact > 0 ? rough : -rough) > fmax(limit, fabs(exact) / 4);
}

/* Waiting is measured in two ways, and a shift must show in both. Wall time over CPU time is exact,
 * but also holds what other programs took; that only ever adds, so each kind's least is used. The
 * looks at a process see nothing but waiting, but are few. */
struct slicing_review slicing_review_waiting(const struct process_cost *costs, size_t count,
                                             double tolerance)
{
    double idle[2][SIDE_COUNT] = {{INFINITY, INFINITY}, {INFINITY, INFINITY}};
    double seen[2][SIDE_COUNT] = {{0}}, idle_shift[SIDE_COUNT], seen_shift[SIDE_COUNT];
    double pairs[2] = {0, 0};
    for (const struct process_cost *cost = costs; cost < costs + count; cost++) {
        bool counts = cost > costs; /* the warm-up also waits for the disk and for its tracer */
        pairs[cost->sliced] += counts;
        for (int side = 0; side < SIDE_COUNT; side++) {
            idle[cost->sliced][side] =
                fmin(idle[cost->sliced][side], log(cost->wall_ms[side] / cost->cpu_ms[side]));
            seen[cost->sliced][side] += counts ? cost->waiting_share[side] : 0;
        }
    }
    if (pairs[true] < LEAST_SLICED || !pairs[false])
        return (struct slicing_review){.doubt = DOUBT_NONE, .confirmed = false};
    for (int side = 0; side < SIDE_COUNT; side++) {
        idle_shift[side] = idle[true][side] - idle[false][side];
        seen_shift[side] = seen[true][side] / pairs[true] - seen[false][side] / pairs[false];
    }
    bool doubt = both_exceed(idle_shift[SIDE_HEAD] - idle_shift[SIDE_BASE],
                             seen_shift[SIDE_HEAD] - seen_shift[SIDE_BASE], tolerance) ||
                 both_exceed(idle_shift[SIDE_BASE], seen_shift[SIDE_BASE], MOST_WAITING_SHIFT);
    return (struct slicing_review){.doubt = doubt ? DOUBT_WAITING : DOUBT_NONE,
                                   .confirmed = doubt && pairs[false] >= CHECKS_TO_CONFIRM};
}

/* One after the first batch, then one in twelve. */
bool slicing_check_is_due(size_t sliced_batches, size_t check_batches)
{
    return sliced_batches > 12 * check_batches;
}

/* Moves a bound of `compare` outwards, but never across 100. */
static double widened(double bound, bool is_low, bool large)
{
    double size = log(bound / 100);
    if ((size < 0) == is_low)
        return 100 * exp(size * SIZE_ALLOWANCE);
    return 100 * exp(size / (large ? LARGE_ALLOWANCE : SIZE_ALLOWANCE));
}

void slicing_adjust(struct decision *decision, const struct pair *checks, size_t check_count)
{
    double ratio = decision->head / decision->base;
    if (!check_count || !isfinite(decision->compare))
        return;
    double *levels = mem_new(2 * check_count, sizeof *levels);
    for (size_t i = 0; i < check_count; i++) {
        levels[2 * i] = checks[i].base;
        levels[2 * i + 1] = checks[i].head / ratio;
    }
    decision->base = median_of(levels, 2 * check_count);
    decision->head = decision->base * ratio;
    free(levels);
    slicing_widen(decision);
}

void slicing_widen(struct decision *decision)
{
    bool large = fabs(log(decision->head / decision->base)) > LARGE_LOG_RATIO;
    decision->low = widened(decision->low, true, large);
    decision->high = widened(decision->high, false, large);
}
