/* Each operation allocates a chunk and frees it at once. */
#include <stdlib.h>

#include "heap.h"

typedef struct {
    heap_t *heap;
    size_t size_bytes;
} pairs_t;

static void *pairs_start(const settings_t *settings, plan_t *plan)
{
    size_t size_bytes = settings->size_bytes;

    if (size_bytes < 8 || size_bytes >= GIB)
        bench_fail(EXIT_USAGE, "--size must be at least 8 bytes and under 1GB");
    pairs_t *pairs = must(malloc(sizeof *pairs));
    pairs->heap = heap_new(settings, (demand_t){.only_size_bytes = size_bytes, .frees = true});
    pairs->size_bytes = size_bytes;
    *plan = (plan_t){
        .warm_up_count = 25000,
        .slice_count = 500000,
        .full_count = 1000000,
        .unit_count = 1e6,
        .unit = UNIT_MS,
    };
    return pairs;
}

static void pairs_run(void *state, size_t count)
{
    const pairs_t *pairs = state;
    heap_t *heap = pairs->heap;
    size_t size_bytes = pairs->size_bytes;

    for (; count > 0; count--)
        heap_free(heap_alloc_touched(heap, size_bytes, count));
}

static void pairs_finish(void *state, FILE *out)
{
    pairs_t *pairs = state;

    (void)out;
    heap_delete(pairs->heap);
    free(pairs);
}

const workload_t pairs_workload = {
    .name = "pairs",
    .options = "--context KIND --size 800 --limit 0",
    .summary = "allocate and free at once; ms for a million pairs",
    .start = pairs_start,
    .run = pairs_run,
    .finish = pairs_finish,
};
