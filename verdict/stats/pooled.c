#include "verdict/stats/pooled.h"

#include <math.h>
#include <stdlib.h>

#include "verdict/stats/allocate.h"

enum clustering { BY_CELL, BY_SET, BY_TIME };
/* A stretch has whole rounds, within which alignments cancel. */
enum { STRETCHES = 16, ROUND_PAIRS = 4, BISECTIONS = 24 };

struct cluster {
    uint32_t key;
    double score, share;
};

static int by_key(const void *left, const void *right)
{
    const struct cluster *a = left, *b = right;
    return (a->key > b->key) - (a->key < b->key);
}

/* Adds up those of one key. Returns how many are left. */
static size_t merge(struct cluster *clusters, size_t count)
{
    size_t kept = 0;
    qsort(clusters, count, sizeof *clusters, by_key);
    for (size_t i = 0; i < count; i++) {
        if (kept && clusters[kept - 1].key == clusters[i].key) {
            clusters[kept - 1].score += clusters[i].score;
            clusters[kept - 1].share += clusters[i].share;
        } else {
            clusters[kept++] = clusters[i];
        }
    }
    return kept;
}

/* The share of all parts' pairs that had been taken at `time`, each part counting alike. */
static double share_taken(const struct pooled_part *parts, size_t count, double time)
{
    double share = 0, noisy = 0;
    for (const struct pooled_part *part = parts; part < parts + count; part++) {
        share += part->count ? fmin(time / part->duration, 1) : 0;
        noisy += part->count > 0;
    }
    return share / noisy;
}

/* A result that stopped early has all its weight in the first minutes, so those are cut finer. */
static void find_stretches(const struct pooled_part *parts, size_t count, double *ends)
{
    double longest = 0;
    for (size_t i = 0; i < count; i++)
        longest = fmax(longest, parts[i].duration);
    for (int stretch = 0; stretch < STRETCHES; stretch++) {
        double low = 0, high = longest;
        for (int step = 0; step < BISECTIONS; step++) {
            double middle = (low + high) / 2;
            *(share_taken(parts, count, middle) * STRETCHES < stretch + 1 ? &low : &high) = middle;
        }
        ends[stretch] = high;
    }
}

static uint32_t key_of(const struct pooled_part *part, size_t index, enum clustering clustering,
                       const double *ends)
{
    if (clustering != BY_TIME)
        return clustering == BY_SET ? part->points[index].set : part->points[index].cell;
    size_t middle = index - index % ROUND_PAIRS + ROUND_PAIRS / 2;
    double time = part->duration * (double)middle / (double)part->count;
    uint32_t stretch = 0;
    while (stretch + 1 < STRETCHES && time > ends[stretch])
        stretch++;
    return stretch;
}

/* Fills `clusters` with one part's, whose shares add up to 1, and returns their number. */
static size_t cluster_part(const struct pooled_part *part, enum clustering clustering,
                           const double *ends, struct cluster *clusters)
{
    double total = 0;
    for (size_t i = 0; i < part->count; i++)
        total += part->points[i].weight;
    for (size_t i = 0; i < part->count; i++)
        clusters[i] = (struct cluster){key_of(part, i, clustering, ends), part->points[i].score,
                                       part->points[i].weight / total};
    size_t count = merge(clusters, part->count);
    /* The estimate was fitted to each cluster too, which hides that share of its scatter. */
    for (size_t i = 0; i < count; i++)
        clusters[i].score = count > 1 ? clusters[i].score / sqrt(1 - clusters[i].share) : 0;
    return count;
}

/* The degrees of freedom are Satterthwaite's: a result with much of the variance and few cells
 * leaves few. `clusters` has room for all points. */
static struct uncertainty pooled_error(const struct pooled_part *parts, size_t count,
                                       enum clustering clustering, struct cluster *clusters)
{
    size_t used = 0;
    double ends[STRETCHES] = {0};
    if (clustering == BY_TIME)
        find_stretches(parts, count, ends);
    double variances = 0, squares = 0, share_squares = 0;
    for (const struct pooled_part *part = parts; part < parts + count; part++) {
        size_t added = cluster_part(part, clustering, ends, clusters + used);
        if (added == 1 && clustering != BY_TIME)
            return (struct uncertainty){INFINITY, 0.5};
        /* Where all pairs tie, the results count alike. */
        double variance = added ? pow(part->estimate.by_cell.error, 2) + 1e-40 : 0;
        for (size_t i = used; i < used + added; i++) {
            clusters[i].score *= part->negated ? -1 : 1;
            clusters[i].share *= variance;
        }
        variances += variance;
        used += added;
    }
    used = merge(clusters, used);
    for (size_t i = 0; i < used; i++) {
        squares += pow(clusters[i].score, 2);
        share_squares += pow(clusters[i].share / variances, 2);
    }
    /* One is spent on the mean, and up to two on the effects of order. */
    double freedom = 1 / share_squares - 1;
    return (struct uncertainty){sqrt(squares) / (double)count,
                                fmax(freedom < 6.5 ? freedom : fmax(freedom - 2, 6.5), 0.5)};
}

struct estimate pooled_estimate(const struct pooled_part *parts, size_t count)
{
    struct estimate pooled = {.spread = NAN};
    size_t points = 0;
    for (const struct pooled_part *part = parts; part < parts + count; part++) {
        pooled.value += (part->negated ? -1 : 1) * part->estimate.value / (double)count;
        points += part->count;
    }
    struct cluster *clusters = allocate(points, sizeof *clusters);
    pooled.by_cell = pooled_error(parts, count, BY_CELL, clusters);
    pooled.by_set = pooled_error(parts, count, BY_SET, clusters);
    double by_time = pooled_error(parts, count, BY_TIME, clusters).error;
    pooled.by_cell.error = fmax(pooled.by_cell.error, by_time);
    pooled.by_set.error = fmax(pooled.by_set.error, by_time);
    free(clusters);
    return pooled;
}
