/* Build, then reset: each operation allocates the nodes of a parse tree and drops them all. */
#include <stdlib.h>

#include "heap.h"

enum { NODE_COUNT = 1000, MIN_NODE_BYTES = 16, MAX_NODE_BYTES = 128 };

typedef struct {
    heap_t *heap;
    uint8_t sizes[NODE_COUNT];
    void *nodes[NODE_COUNT];
} reset_t;

static void *reset_start(const settings_t *settings, plan_t *plan)
{
    reset_t *reset = must(malloc(sizeof *reset));
    uint64_t random = 1;

    reset->heap = heap_new(settings, (demand_t){0});
    for (size_t i = 0; i < NODE_COUNT; i++)
        reset->sizes[i] =
            MIN_NODE_BYTES + next_random(&random) % (MAX_NODE_BYTES - MIN_NODE_BYTES + 1);
    *plan = (plan_t){
        .warm_up_count = 30,
        .slice_count = 800,
        .full_count = 100000,
        .unit_count = 1.0 / NODE_COUNT,
        .unit = UNIT_NS,
    };
    return reset;
}

static void reset_run(void *state, size_t count)
{
    reset_t *reset = state;
    heap_t *heap = reset->heap;

    for (; count > 0; count--) {
        for (size_t i = 0; i < NODE_COUNT; i++)
            reset->nodes[i] = heap_alloc_touched(heap, reset->sizes[i], i);
        heap_clear(heap, reset->nodes, NODE_COUNT);
    }
}

static void reset_finish(void *state, FILE *out)
{
    reset_t *reset = state;

    (void)out;
    heap_delete(reset->heap);
    free(reset);
}

const workload_t reset_workload = {
    .name = "reset",
    .options = "--context KIND --retain 1MB --limit 0",
    .summary = "allocate 1000 chunks of 16 to 128 bytes, then drop them all; ns a chunk",
    .start = reset_start,
    .run = reset_run,
    .finish = reset_finish,
};
