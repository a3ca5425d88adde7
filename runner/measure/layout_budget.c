#include "runner/measure/layout_budget.h"

#include <string.h>

#include "common/base/clock.h"
#include "verdict/stats/cell_variance.h"

_Static_assert(LAYOUTS_PER_SET == BATCHES_PER_ROUND, "a round goes through one set");

/* Limits of `layouts: auto`. */
#define AUTO_MOST_SETS 256
#define AUTO_AMPLE_SETS 8 /* enough to estimate the scatter between layouts */
#define AUTO_THRIFT 10    /* linking that is not needed gets this fraction of the measuring time */
#define AUTO_MOST_BYTES ((int64_t)1 << 30)
#define AUTO_PATIENCE_NS ((int64_t)120e9) /* for the first two sets, if the budgets are less */

/* Moves those that cannot have layouts to `one_layout`. */
static void keep_relinkable(struct measurement *measurement, enum side side)
{
    struct binaries *binaries = &measurement->binaries[side],
                    *refused = &measurement->one_layout[side];
    size_t kept = 0;
    for (size_t i = 0; i < binaries->count; i++) {
        if (binary_probe(binaries->items[i]))
            *MEM_PUSH(refused->items, refused->count) = binaries->items[i];
        else
            binaries->items[kept++] = binaries->items[i];
    }
    binaries->count = kept;
}

/* A prebuilt tool that both sides have is not worth a note. */
static void note_refusals(struct measurement *measurement, enum side side)
{
    for (size_t i = 0; i < measurement->one_layout[side].count; i++) {
        struct binary *binary = measurement->one_layout[side].items[i];
        bool prebuilt = binary_is_unseen(binary) &&
                        binaries_have_code_of(&measurement->one_layout[!side], binary);
        if (!prebuilt && !strstr(buf_text(&measurement->note), binary_path(binary)))
            measurement_note(measurement, "%s has one layout: %s", binary_path(binary),
                             binary_probe(binary));
    }
}

static bool sides_share_seed(const struct measurement *measurement)
{
    return pools_share_seed(measurement->workspaces[SIDE_BASE].build.pool,
                            measurement->workspaces[SIDE_HEAD].build.pool);
}

/* As after an edit to a comment. Each layout would be the same on both sides, and cancel out. */
static bool runs_the_same_code(const struct measurement *measurement)
{
    const struct binaries *binaries = measurement->binaries;
    for (int side = 0; side < SIDE_COUNT; side++)
        for (size_t i = 0; i < binaries[side].count; i++)
            if (!binaries_have_code_of(&binaries[!side], binaries[side].items[i]))
                return false;
    return binaries[SIDE_HEAD].count && sides_share_seed(measurement);
}

static bool any_was_built(const struct binaries *binaries)
{
    for (size_t i = 0; i < binaries->count; i++)
        if (!binary_is_unseen(binaries->items[i]))
            return true;
    return false;
}

/* The wall time of linking one more set for both sides. */
static int64_t set_cost_ns(const struct measurement *measurement)
{
    int cpus = CPU_COUNT(&measurement->workspaces->cpus);
    int64_t at_once = cpus < 2 * LAYOUTS_PER_SET ? cpus : 2 * LAYOUTS_PER_SET;
    return (binaries_link_ns(&measurement->binaries[SIDE_BASE]) +
            binaries_link_ns(&measurement->binaries[SIDE_HEAD])) *
           LAYOUTS_PER_SET / at_once;
}

/* Even those that could have layouts get none. Returns the number of sets. */
static int go_without(struct measurement *measurement)
{
    for (int side = 0; side < SIDE_COUNT; side++) {
        struct binaries *all = &measurement->one_layout[side];
        for (size_t i = 0; i < measurement->binaries[side].count; i++)
            *MEM_PUSH(all->items, all->count) = measurement->binaries[side].items[i];
    }
    return 0;
}

static int most_sets(const struct layout_budget *budget, struct measurement *measurement)
{
    if (budget->wanted == 1 || sampling_is_exact(&measurement->sampling) ||
        benchmark_counts(measurement->benchmark))
        return 0;
    if (budget->wanted == CONFIG_LAYOUTS_AUTO && runs_the_same_code(measurement)) {
        /* An interpreter's native modules say nothing of the script that changed. */
        if (any_was_built(&measurement->binaries[SIDE_HEAD]))
            measurement_note(measurement,
                             "both sides run the same machine code, so it needs no layouts");
        return 0;
    }
    for (int side = 0; side < SIDE_COUNT; side++)
        keep_relinkable(measurement, side);
    for (int side = 0; side < SIDE_COUNT; side++)
        note_refusals(measurement, side);
    bool on_base = measurement->binaries[SIDE_BASE].count,
         on_head = measurement->binaries[SIDE_HEAD].count;
    if (on_base != on_head)
        measurement_note(measurement,
                         "one layout was measured, since %s runs nothing that can be linked again",
                         side_titles[on_base ? SIDE_HEAD : SIDE_BASE]);
    if (!on_base || !on_head)
        return go_without(measurement);
    if (budget->wanted != CONFIG_LAYOUTS_AUTO)
        return (budget->wanted + LAYOUTS_PER_SET - 1) / LAYOUTS_PER_SET;
    int64_t least_ns = 2 * set_cost_ns(measurement);
    if (least_ns > AUTO_PATIENCE_NS && least_ns > budget->budgets_ns) {
        measurement_note(
            measurement,
            "linking 8 layouts would take %.0f s; say `layouts: 8` to have them anyway",
            (double)least_ns / 1e9);
        return go_without(measurement);
    }
    int64_t set_bytes =
        LAYOUTS_PER_SET * binaries_size_bytes(&measurement->binaries[SIDE_HEAD]) + 1;
    int64_t sets = AUTO_MOST_BYTES / set_bytes;
    return sets < 2 ? 2 : sets > AUTO_MOST_SETS ? AUTO_MOST_SETS : (int)sets;
}

void layout_budget_plan(struct layout_budget *budget, struct measurement *measurement)
{
    int64_t start_ns = clock_now_ns();
    measurement->order.most_sets = most_sets(budget, measurement);
    budget->link_ns += clock_now_ns() - start_ns;
}

/* More layouts narrow an interval only where the layouts differ by more than repeated samples of
 * one do. With the sides' layouts alike that is seldom so. */
static bool needs_more_layouts(const struct measurement *measurement)
{
    if (measurement->order.set_count < AUTO_AMPLE_SETS || !sides_share_seed(measurement))
        return true;
    for (size_t i = 0; i < measurement->table.count; i++) {
        const struct result *result = &measurement->table.results[i];
        if (result_is_compared(result) && cells_differ(result->samples, result->sample_count))
            return true;
    }
    return false;
}

static bool may_grow(const struct layout_budget *budget, const struct measurement *measurement)
{
    int first = (int)measurement->order.set_count * LAYOUTS_PER_SET;
    int64_t then_ns = budget->link_ns + set_cost_ns(measurement);
    bool can_afford = then_ns <= budget->measure_ns / AUTO_THRIFT ||
                      (then_ns <= budget->measure_ns && needs_more_layouts(measurement));
    return budget->wanted != CONFIG_LAYOUTS_AUTO || can_afford ||
           (binaries_have_set(&measurement->binaries[SIDE_BASE], first) &&
            binaries_have_set(&measurement->binaries[SIDE_HEAD], first));
}

int layout_budget_next_batch(struct layout_budget *budget, struct measurement *measurement,
                             struct batch *batch, struct error *err)
{
    bool new_round =
        measurement->order.most_sets && layout_order_at_round_start(&measurement->order);
    *batch = layout_order_next(&measurement->order, new_round && may_grow(budget, measurement));
    if (!new_round || batch->layout == LAYOUT_AS_BUILT)
        return 0;
    int64_t start_ns = clock_now_ns();
    int status = binaries_link_set(measurement->binaries, batch->layout,
                                   &measurement->workspaces->cpus, err);
    budget->link_ns += clock_now_ns() - start_ns;
    return status;
}
