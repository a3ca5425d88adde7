/*
 * Sizes and lifetimes like those of a grouping query. Each operation is one query of 2000
 * allocations: 75% are values that last for a row, 20% are group states that last until their group
 * is next updated, and 5% are results that last until the query ends and everything is dropped.
 */
#include <stdlib.h>
#include <string.h>

#include "heap.h"

enum {
    STEP_COUNT = 2000,
    ROW_SLOTS = 8,
    GROUP_SLOTS = 128,
    MAX_SLOTS = ROW_SLOTS + GROUP_SLOTS + STEP_COUNT,
};

/* Frees what the slot holds, and allocates into it. */
typedef struct {
    uint16_t slot;
    uint16_t size_bytes;
} step_t;

typedef struct {
    heap_t *heap;
    size_t slot_count;
    step_t steps[STEP_COUNT];
    void *slots[MAX_SLOTS];
} mixed_t;

/* Mostly numbers and short strings, some tuples, and now and then a long value. */
static uint16_t draw_size(uint64_t *random)
{
    static const struct {
        unsigned up_to_permille, min_bytes, max_bytes;
    } ranges[] = {{600, 8, 48}, {900, 49, 256}, {995, 257, 1024}, {1000, 1025, 12000}};
    unsigned permille = next_random(random) % 1000;
    size_t i = 0;

    while (permille >= ranges[i].up_to_permille)
        i++;
    return ranges[i].min_bytes +
           next_random(random) % (ranges[i].max_bytes - ranges[i].min_bytes + 1);
}

static void *mixed_start(const settings_t *settings, plan_t *plan)
{
    mixed_t *mixed = must(calloc(1, sizeof *mixed));
    uint64_t random = 1;
    size_t row_values = 0;

    mixed->heap = heap_new(settings, (demand_t){.frees = true});
    mixed->slot_count = ROW_SLOTS + GROUP_SLOTS;
    for (step_t *step = mixed->steps; step < mixed->steps + STEP_COUNT; step++) {
        unsigned percent = next_random(&random) % 100;

        if (percent < 75)
            step->slot = row_values++ % ROW_SLOTS;
        else if (percent < 95)
            step->slot = ROW_SLOTS + next_random(&random) % GROUP_SLOTS;
        else
            step->slot = mixed->slot_count++;
        step->size_bytes = draw_size(&random);
    }
    *plan = (plan_t){
        .warm_up_count = 10,
        .slice_count = 200,
        .full_count = 20000,
        .unit_count = 1.0 / STEP_COUNT,
        .unit = UNIT_NS,
    };
    return mixed;
}

static void mixed_run(void *state, size_t count)
{
    mixed_t *mixed = state;
    heap_t *heap = mixed->heap;

    for (; count > 0; count--) {
        for (size_t i = 0; i < STEP_COUNT; i++) {
            void **slot = &mixed->slots[mixed->steps[i].slot];

            if (*slot)
                heap_free(*slot);
            *slot = heap_alloc_touched(heap, mixed->steps[i].size_bytes, i);
        }
        heap_clear(heap, mixed->slots, mixed->slot_count);
        memset(mixed->slots, 0, mixed->slot_count * sizeof mixed->slots[0]);
    }
}

static void mixed_finish(void *state, FILE *out)
{
    mixed_t *mixed = state;

    (void)out;
    heap_delete(mixed->heap);
    free(mixed);
}

const workload_t mixed_workload = {
    .name = "mixed",
    .options = "--context KIND --retain 1MB --limit 0 --threads 1",
    .summary = "the sizes and lifetimes of a query; ns an allocation",
    .start = mixed_start,
    .run = mixed_run,
    .finish = mixed_finish,
};
