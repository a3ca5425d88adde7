/* Huber's M-estimate of the mean log ratio, with a cluster-robust ("sandwich") standard error.
 *
 * With x the mean log ratio of a round and w its weight, the estimate m solves
 *
 *     sum of w * clamp(x - m, -k, k) = 0        k = 1.4826 * the median absolute deviation
 *
 * Each term is that round's score. The standard error is
 *
 *     sqrt(sum over clusters of (the cluster's score)^2 / (1 - its share of the weight)) / slope
 *
 * where the slope is how fast the sum falls as m rises. A cluster is a cell or a set (see struct
 * pair). This assumes no shape for the noise, and measuring a layout again adds no cluster, so it
 * cannot pass for new evidence.
 *
 * Example: rounds of 1, 2, 3, 4 and 40% have a plain mean of 10%. Here k is 1.5%, so the last round
 * scores no more than one of 4.5% would, and the estimate is 3%. */
#include "verdict/stats/estimate.h"

#include <math.h>
#include <stdlib.h>

#include "verdict/stats/allocate.h"
#include "verdict/stats/student.h"

/* The most that one round can score, in robust standard deviations. */
#define HUBER_K 1.0
/* Among fewer, outliers cannot be told from the rest. */
#define LEAST_ROUNDS 10
/* With fewer sets, their scatter says too little to be worth its share of the risk. */
#define LEAST_SETS 8
#define LEAST_OF_EACH_ORDER 4
#define TIED 1e-12

/* One pass through a balanced set. Every round holds each alignment of each function once, so
 * downweighting an odd round removes outliers, but not an alignment that is always slow. */
struct round {
    size_t start, size;
    double value;
    double level_sum_squares; /* how much the level of its pairs varied */
    double weight;            /* of each of its pairs */
};

static int by_value(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

static int by_place(const void *left, const void *right)
{
    const struct point *a = left, *b = right;
    if (a->set != b->set)
        return a->set < b->set ? -1 : 1;
    return (a->cell > b->cell) - (a->cell < b->cell);
}

double median_of(double *values, size_t count)
{
    qsort(values, count, sizeof *values, by_value);
    return count % 2 ? values[count / 2] : values[count / 2 - 1] / 2 + values[count / 2] / 2;
}

double spread_of(double *values, size_t count)
{
    double centre = median_of(values, count);
    for (size_t i = 0; i < count; i++)
        values[i] = fabs(values[i] - centre);
    return MAD_TO_SD * median_of(values, count);
}

/* `points` are in order of place, and `slope` is how fast their summed score falls as the estimate
 * rises. */
static struct uncertainty sandwich_error(const struct point *points, size_t count, double slope,
                                         bool by_set)
{
    double total = 0, squares = 0, share_squares = 0, score = 0, weight = 0;
    for (size_t i = 0; i < count; i++)
        total += points[i].weight;
    for (size_t i = 0; i < count; i++) {
        score += points[i].score;
        weight += points[i].weight;
        if (i + 1 < count && points[i + 1].set == points[i].set &&
            (by_set || points[i + 1].cell == points[i].cell))
            continue;
        /* The estimate was fitted to this unit too, which hides that share of its scatter. */
        double share = weight / total;
        squares += share < 1 ? score * score / (1 - share) : INFINITY;
        share_squares += share * share;
        score = weight = 0;
    }
    return (struct uncertainty){sqrt(squares) / slope, fmax(1 / share_squares - 1, 0.5)};
}

/* `points` have their scores, which this divides by `slope`. */
static struct estimate with_errors(struct point *points, size_t count, double value, double slope,
                                   double spread)
{
    struct point *sorted = allocate(count, sizeof *sorted);
    for (size_t i = 0; i < count; i++) {
        sorted[i] = points[i];
        points[i].score /= slope;
    }
    qsort(sorted, count, sizeof *sorted, by_place);
    struct estimate estimate = {value, spread, sandwich_error(sorted, count, slope, false),
                                sandwich_error(sorted, count, slope, true)};
    free(sorted);
    return estimate;
}

static struct estimate plain_mean(struct point *points, size_t count)
{
    double mean = 0, squares = 0;
    for (size_t i = 0; i < count; i++) /* a running mean keeps equal values exact */
        mean += (points[i].value - mean) / (double)(i + 1);
    for (size_t i = 0; i < count; i++) {
        points[i].score = points[i].value - mean;
        squares += points[i].score * points[i].score;
    }
    double spread = count > 1 ? sqrt(squares / (double)(count - 1)) : NAN;
    return with_errors(points, count, mean, (double)count, spread);
}

enum order_class { ANY_ORDER, ORDER_KEPT, ORDER_CHANGED };

static bool is_in_class(const struct pair *pairs, size_t index, enum order_class class)
{
    bool changed = index && pairs[index].head_first != pairs[index - 1].head_first;
    return !pairs[index].sliced && (class == ANY_ORDER || changed == (class == ORDER_CHANGED));
}

/* Half the gap between the class's head-first and base-first points; NAN if there are too few. */
static double order_effect(const struct pair *pairs, const struct point *points, size_t count,
                           enum order_class class, bool robust)
{
    double centres[2], *values = allocate(count, sizeof *values);
    for (int order = 0; order < 2; order++) {
        size_t taken = 0;
        double mean = 0;
        for (size_t i = 0; i < count; i++) {
            if (pairs[i].head_first == order && is_in_class(pairs, i, class)) {
                values[taken++] = points[i].value;
                mean += (points[i].value - mean) / (double)taken;
            }
        }
        centres[order] = taken < LEAST_OF_EACH_ORDER       ? NAN
                         : robust && taken >= LEAST_ROUNDS ? median_of(values, taken)
                                                           : mean;
    }
    free(values);
    return (centres[1] - centres[0]) / 2;
}

/* Going first may cost something in itself, and so may following the other side rather than one's
 * own, whose data is still in the caches; the latter happens where the order is kept from one pair
 * to the next. A balanced order cancels both in the estimate, and taking them out of each point
 * keeps them from counting as noise. Returns how many effects were fitted. */
static int remove_order_effects(const struct pair *pairs, struct point *points, size_t count,
                                bool robust)
{
    double kept = order_effect(pairs, points, count, ORDER_KEPT, robust);
    double changed = order_effect(pairs, points, count, ORDER_CHANGED, robust);
    int fitted = isnan(kept + changed) ? 1 : 2;
    if (fitted == 1)
        kept = changed = order_effect(pairs, points, count, ANY_ORDER, robust);
    if (isnan(kept))
        return 0;
    for (size_t i = 0; i < count; i++)
        points[i].value -=
            (pairs[i].head_first ? 1 : -1) * (is_in_class(pairs, i, ORDER_KEPT) ? kept : changed);
    return fitted;
}

/* Each fitted effect has used up a degree of freedom. */
static struct estimate charge_for(struct estimate estimate, int fitted, struct point *points,
                                  size_t count)
{
    double left = fitted ? 1 - fitted / (double)(count - 1) : 1;
    for (size_t i = 0; i < count; i++)
        points[i].score /= sqrt(left);
    estimate.by_cell =
        (struct uncertainty){estimate.by_cell.error / sqrt(left), estimate.by_cell.freedom * left};
    estimate.by_set =
        (struct uncertainty){estimate.by_set.error / sqrt(left), estimate.by_set.freedom * left};
    return estimate;
}

/* Returns the pairs as points, each with the value that `rule` gives it. */
typedef double point_rule(const struct pair *pair, const double *context);

static struct point *points_of(const struct pair *pairs, size_t count, point_rule *rule,
                               const double *context)
{
    struct point *points = allocate(count, sizeof *points);
    for (size_t i = 0; i < count; i++)
        points[i] = (struct point){rule(&pairs[i], context), 1, 0, pairs[i].cell, pairs[i].set};
    return points;
}

static double log_ratio(const struct pair *pair, const double *unused)
{
    (void)unused;
    return log(pair->head / pair->base);
}

static double log_level(const struct pair *pair)
{
    return log(pair->base) + log(pair->head);
}

/* Returns how many there are. Unless `whole`, each pair is a round of its own. */
static size_t find_rounds(const struct pair *pairs, const struct point *points, size_t count,
                          bool whole, struct round *rounds)
{
    size_t found = 0;
    for (size_t start = 0, end; start < count; start = end) {
        for (end = start + 1; whole && end < count; end++)
            if (pairs[end].set != pairs[start].set || pairs[end].cell < pairs[end - 1].cell)
                break;
        struct round round = {.start = start, .size = end - start};
        double level = 0;
        for (size_t i = start; i < end; i++) {
            round.value += points[i].value / (double)round.size;
            level += log_level(&pairs[i]) / (double)round.size;
        }
        for (size_t i = start; i < end; i++)
            round.level_sum_squares += pow(log_level(&pairs[i]) - level, 2);
        rounds[found++] = round;
    }
    return found;
}

/* A round during which the machine changed pace counts for less. That is judged from base and head
 * together, without knowing which is which, so it favours neither. */
static void weigh_rounds(struct round *rounds, size_t count, double *scratch)
{
    for (size_t i = 0; i < count; i++)
        scratch[i] = rounds[i].level_sum_squares;
    double usual = median_of(scratch, count);
    for (size_t i = 0; i < count; i++)
        rounds[i].weight = usual > TIED ? 1 / (1 + rounds[i].level_sum_squares / usual) : 1;
}

/* The share of a round's distance from `value` that counts, from 0 to 1. */
static double huber_weight(const struct round *round, double value, double k)
{
    double distance = fabs(round->value - value);
    return distance > k ? k / distance : 1;
}

static double total_score(const struct round *rounds, size_t count, double value, double k)
{
    double total = 0;
    for (size_t i = 0; i < count; i++)
        total += rounds[i].weight * (double)rounds[i].size * huber_weight(&rounds[i], value, k) *
                 (rounds[i].value - value);
    return total;
}

static double solve_huber(const struct round *rounds, size_t count, double k)
{
    double low = INFINITY, high = -INFINITY;
    for (size_t i = 0; i < count; i++) {
        low = fmin(low, rounds[i].value);
        high = fmax(high, rounds[i].value);
    }
    for (int step = 0; step < 60 && high - low > k * 1e-6; step++) {
        double middle = (low + high) / 2;
        if (total_score(rounds, count, middle, k) > 0)
            low = middle;
        else
            high = middle;
    }
    return (low + high) / 2;
}

static struct estimate huber_mean(struct point *points, size_t count, const struct round *rounds,
                                  size_t round_count, double k, double spread)
{
    double value = solve_huber(rounds, round_count, k);
    for (const struct round *round = rounds; round < rounds + round_count; round++) {
        for (size_t i = round->start; i < round->start + round->size; i++) {
            points[i].weight = round->weight;
            points[i].score =
                round->weight * huber_weight(round, value, k) * (points[i].value - value);
        }
    }
    /* Taken over a span, since the number of rounds within `k` of one point varies by chance. */
    double slope = (total_score(rounds, round_count, value - k, k) -
                    total_score(rounds, round_count, value + k, k)) /
                   (2 * k);
    return with_errors(points, count, value, fmax(slope, TIED), spread);
}

struct estimate estimate_robust(const struct pair *pairs, size_t count)
{
    struct point *points = NULL;
    struct estimate estimate = estimate_robust_of(pairs, count, &points);
    free(points);
    return estimate;
}

struct estimate estimate_robust_of(const struct pair *pairs, size_t count, struct point **out)
{
    struct point *points = *out = points_of(pairs, count, log_ratio, NULL);
    int fitted = remove_order_effects(pairs, points, count, true);
    if (count < LEAST_ROUNDS)
        return charge_for(plain_mean(points, count), fitted, points, count);
    struct round *rounds = allocate(count, sizeof *rounds);
    double *scratch = allocate(count, sizeof *scratch);
    size_t round_count = find_rounds(pairs, points, count, true, rounds);
    if (round_count < LEAST_ROUNDS)
        round_count = find_rounds(pairs, points, count, false, rounds);
    weigh_rounds(rounds, round_count, scratch);
    for (size_t i = 0; i < round_count; i++)
        scratch[i] = rounds[i].value;
    double k = HUBER_K * spread_of(scratch, round_count);
    for (size_t i = 0; i < count; i++)
        scratch[i] = points[i].value;
    /* Where most tie, as with a coarse timer, the few that do not are all the evidence. */
    struct estimate estimate =
        k < TIED ? plain_mean(points, count)
                 : huber_mean(points, count, rounds, round_count, k, spread_of(scratch, count));
    free(rounds);
    free(scratch);
    return charge_for(estimate, fitted, points, count);
}

/* To first order, what a pair adds to the log of the ratio of the two `means`. */
static double share_of_means(const struct pair *pair, const double *means)
{
    return pair->head / means[1] - pair->base / means[0];
}

static double share_of_inverse_means(const struct pair *pair, const double *means)
{
    return 1 / pair->head / means[1] - 1 / pair->base / means[0];
}

struct estimate estimate_mean(const struct pair *pairs, size_t count, bool inverse)
{
    struct point *points = NULL;
    struct estimate estimate = estimate_mean_of(pairs, count, inverse, &points);
    free(points);
    return estimate;
}

struct estimate estimate_mean_of(const struct pair *pairs, size_t count, bool inverse,
                                 struct point **out)
{
    double means[2] = {0, 0};
    for (size_t i = 0; i < count; i++) {
        means[0] += ((inverse ? 1 / pairs[i].base : pairs[i].base) - means[0]) / (double)(i + 1);
        means[1] += ((inverse ? 1 / pairs[i].head : pairs[i].head) - means[1]) / (double)(i + 1);
    }
    point_rule *rule = inverse ? share_of_inverse_means : share_of_means;
    struct point *points = *out = points_of(pairs, count, rule, means);
    int fitted = remove_order_effects(pairs, points, count, false);
    struct estimate estimate = plain_mean(points, count);
    /* The points' mean was 0 until the effects were taken out. */
    estimate.value = log(means[1] / means[0]) + (fitted ? estimate.value : 0);
    return charge_for(estimate, fitted, points, count);
}

static double difference(const struct pair *pair, const double *unused)
{
    (void)unused;
    return pair->head - pair->base;
}

struct estimate estimate_difference(const struct pair *pairs, size_t count)
{
    struct point *points = points_of(pairs, count, difference, NULL);
    struct estimate estimate = plain_mean(points, count);
    free(points);
    return estimate;
}

static bool sets_count(const struct estimate *estimate)
{
    return estimate->by_set.freedom >= LEAST_SETS - 1.5 &&
           estimate->by_set.freedom < estimate->by_cell.freedom;
}

static double margin_of(struct uncertainty uncertainty, double risk)
{
    return uncertainty.error * student_quantile(risk, uncertainty.freedom);
}

double estimate_margin(const struct estimate *estimate, double risk)
{
    if (!sets_count(estimate))
        return margin_of(estimate->by_cell, risk);
    /* Both bounds are sound: sets cancel most of what layouts add, and cells are more numerous.
     * Using the tighter one costs half the risk each. */
    return fmin(margin_of(estimate->by_cell, risk / 2), margin_of(estimate->by_set, risk / 2));
}

double estimate_error(const struct estimate *estimate)
{
    return sets_count(estimate) ? estimate->by_set.error : estimate->by_cell.error;
}
