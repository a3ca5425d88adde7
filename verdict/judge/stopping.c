#include "verdict/judge/stopping.h"

#include <math.h>
#include <string.h>

#include "common/base/mem.h"
#include "verdict/judge/group_stopping.h"
#include "verdict/judge/ranking.h"
#include "verdict/judge/result.h"

/* Two readings of an exact figure show that it is exact. */
#define EXACT_PAIRS 2

static size_t count_compared(const struct sampling *sampling, bool noisy_only)
{
    size_t count = 0;
    for (size_t i = 0; i < sampling->result_count; i++)
        count += result_is_compared(&sampling->results[i]) &&
                 !(noisy_only && sampling->results[i].exact);
    return count;
}

bool sampling_is_exact(const struct sampling *sampling)
{
    return count_compared(sampling, true) == 0;
}

void stopping_end(struct stopping *stopping, struct sampling *sampling)
{
    if (!sampling->done && sampling->spent_ns < sampling->budget_ns && !stopping->whole_budget)
        stopping->spare_ns += sampling->budget_ns - sampling->spent_ns;
    sampling->done = true;
}

void stopping_add(struct stopping *stopping, struct sampling *sampling)
{
    *MEM_PUSH(stopping->items, stopping->count) = sampling;
    stopping->noisy_results += count_compared(sampling, true);
    if (!count_compared(sampling, false))
        stopping_end(stopping, sampling);
}

static double share_spent(const struct stopping *stopping, const struct sampling *sampling)
{
    if (stopping->fixed_pairs)
        return (double)sampling->pairs / (double)stopping->fixed_pairs;
    return (double)sampling->spent_ns / (double)sampling->budget_ns;
}

struct sampling *stopping_next(const struct stopping *stopping)
{
    struct sampling *behind = NULL;
    for (size_t i = 0; i < stopping->count; i++) {
        struct sampling *sampling = stopping->items[i];
        if (sampling->done)
            continue;
        if (sampling->batches % BATCHES_PER_ROUND)
            return sampling;
        if (!behind || share_spent(stopping, sampling) < share_spent(stopping, behind))
            behind = sampling;
    }
    return behind;
}

double stopping_progress(const struct stopping *stopping, size_t *done)
{
    double progress = 0;
    *done = 0;
    for (size_t i = 0; i < stopping->count; i++) {
        const struct sampling *sampling = stopping->items[i];
        *done += sampling->done;
        progress += sampling->done ? 1 : fmin(share_spent(stopping, sampling), 0.95);
    }
    return progress / (double)stopping->count;
}

/* A service is restarted sooner than it asks where there would otherwise be too few starts to
 * count. */
size_t stopping_batch_pairs(const struct stopping *stopping, const struct sampling *sampling)
{
    size_t pairs = sampling->pairs_per_batch, fixed = stopping->fixed_pairs;
    size_t expected = fixed ? fixed : (size_t)(sampling->budget_ns / (sampling->pair_ns + 1));
    size_t most = expected / sampling->min_pairs;
    if (fixed && most > fixed - sampling->pairs)
        most = fixed - sampling->pairs;
    return sampling_is_exact(sampling) || most < 1 ? 1 : most < pairs ? most : pairs;
}

void sampling_add_rival(struct sampling *sampling, struct sampling *other)
{
    other->rival = sampling->rival ? sampling->rival : sampling;
    sampling->rival = other;
}

static const struct result *find_result(const struct sampling *sampling, const char *name)
{
    for (size_t i = 0; i < sampling->result_count; i++)
        if (strcmp(sampling->results[i].name, name) == 0)
            return &sampling->results[i];
    return NULL;
}

/* Finding the best variant never borrows the time that another benchmark's verdict may need. */
static bool is_ranked(const struct sampling *sampling, const struct result *result)
{
    size_t next_pairs = look_next(sampling->pairs) - sampling->pairs;
    if (!sampling->rival || result->exact || result->verdict == VERDICT_UNCHANGED ||
        sampling->spent_ns + (int64_t)next_pairs * sampling->pair_ns > sampling->budget_ns)
        return true;
    const struct result *row[VARIANT_LIMIT] = {result};
    size_t count = 1;
    for (const struct sampling *rival = sampling->rival; rival != sampling; rival = rival->rival)
        row[count++] = find_result(rival, result->name);
    return ranking_is_settled(row, count, 0);
}

/* Judges every result, and returns whether those that matter are clear: the gated ones, if any. */
static bool look_at(const struct stopping *stopping, struct sampling *sampling, enum look look)
{
    bool any_gated = false, gated_clear = true, all_clear = true;
    for (size_t i = 0; i < sampling->result_count; i++) {
        struct result *result = &sampling->results[i];
        if (!result_is_compared(result))
            continue;
        result->seconds = (double)sampling->spent_ns / 1e9;
        bool clear = judge_result(result, stopping->noisy_results, look).clear &&
                     is_ranked(sampling, result);
        any_gated |= result->gate && !result->exact;
        gated_clear &= clear || !result->gate;
        all_clear &= clear;
    }
    return any_gated ? gated_clear : all_clear;
}

/* Pairs and batches are added two at a time, to keep the order balanced. */
static bool is_out_of_time(const struct stopping *stopping, const struct sampling *sampling)
{
    int64_t left_ns = sampling->budget_ns - sampling->spent_ns;
    int64_t pairs = sampling->pairs_per_batch > 2 ? (int64_t)sampling->pairs_per_batch : 2;
    return sampling->pairs % 2 == 0 && sampling->batches % 2 == 0 &&
           pairs * sampling->pair_ns > (left_ns > 0 ? left_ns : 0) + stopping->spare_ns;
}

static bool has_enough(const struct stopping *stopping, struct sampling *sampling)
{
    if (!count_compared(sampling, false))
        return true;
    size_t fixed = stopping->fixed_pairs         ? stopping->fixed_pairs
                   : sampling_is_exact(sampling) ? EXACT_PAIRS
                                                 : 0;
    if (sampling->pairs < (fixed ? fixed : sampling->min_pairs))
        return false;
    if (fixed || is_out_of_time(stopping, sampling)) {
        look_at(stopping, sampling, fixed ? LOOK_ONLY : LOOK_LAST);
        return true;
    }
    bool ample = look_is_ample(sampling->pairs, share_spent(stopping, sampling)) ||
                 (sampling->ample_ns && sampling->spent_ns >= sampling->ample_ns);
    return !stopping->whole_budget && ample &&
           sampling->pairs >= look_next(sampling->pairs_at_last_batch) &&
           look_at(stopping, sampling, LOOK_PLANNED) && stopping_groups_allow(stopping, sampling);
}

static void spend(struct stopping *stopping, struct sampling *sampling, int64_t took_ns)
{
    int64_t left_ns = sampling->budget_ns - sampling->spent_ns;
    int64_t borrowed_ns = left_ns <= 0 ? took_ns : took_ns > left_ns ? took_ns - left_ns : 0;
    stopping->spare_ns = borrowed_ns < stopping->spare_ns ? stopping->spare_ns - borrowed_ns : 0;
    sampling->spent_ns += took_ns;
    if (sampling->on_hold && count_compared(sampling, false))
        return;
    if (has_enough(stopping, sampling))
        stopping_end(stopping, sampling);
    sampling->pairs_at_last_batch = sampling->pairs;
}

void stopping_record(struct stopping *stopping, struct sampling *sampling, size_t pairs,
                     int64_t took_ns)
{
    sampling->pair_ns = (sampling->pair_ns + took_ns / (int64_t)pairs) / 2;
    sampling->batches++;
    spend(stopping, sampling, took_ns);
}

void stopping_record_check(struct stopping *stopping, struct sampling *sampling, int64_t took_ns,
                           bool extra)
{
    if (extra)
        sampling->budget_ns += took_ns;
    spend(stopping, sampling, took_ns);
}

void stopping_restart(struct sampling *sampling, int64_t took_ns)
{
    sampling->spent_ns += took_ns;
    sampling->budget_ns += sampling->spent_ns;
    sampling->pairs = sampling->batches = sampling->pairs_at_last_batch = 0;
    sampling->on_hold = false;
}
