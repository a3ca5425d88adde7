/* A queue: each operation frees the oldest chunk and allocates a new one. */
#include <stdlib.h>
#include <string.h>

#include "heap.h"

typedef struct {
    heap_t *heap;
    size_t chunk_bytes;
    size_t length;
    size_t oldest;
    uint64_t serial; /* of the next chunk, which is written into it */
    void *ring[];
} fifo_t;

static void *fifo_start(const settings_t *settings, plan_t *plan)
{
    size_t chunk_bytes = settings->chunk_bytes;

    if (chunk_bytes < 8 || chunk_bytes >= GIB)
        bench_fail(EXIT_USAGE, "--chunk must be at least 8 bytes and under 1GB");
    if (settings->keep_bytes > settings->total_bytes || chunk_bytes > settings->total_bytes)
        bench_fail(EXIT_USAGE, "neither --keep nor --chunk may be larger than --total");

    /* A keep of one chunk or less keeps just the newest. */
    size_t length = settings->keep_bytes > chunk_bytes ? settings->keep_bytes / chunk_bytes : 1;
    fifo_t *fifo = must(malloc(sizeof *fifo + length * sizeof fifo->ring[0]));
    memset(fifo->ring, 0, length * sizeof fifo->ring[0]); /* so its pages are not the heap's */
    *fifo = (fifo_t){
        .heap = heap_new(settings, (demand_t){.only_size_bytes = chunk_bytes, .frees = true}),
        .chunk_bytes = chunk_bytes,
        .length = length,
    };
    for (size_t i = 0; i < length; i++)
        fifo->ring[i] = heap_alloc_touched(fifo->heap, chunk_bytes, fifo->serial++);
    *plan = (plan_t){
        .warm_up_count = length + 20000,
        .slice_count = 500000,
        .full_count = settings->total_bytes / chunk_bytes,
        .unit_count = (double)settings->total_bytes / (double)chunk_bytes,
        .unit = UNIT_TPS,
    };
    return fifo;
}

static void fifo_run(void *state, size_t count)
{
    fifo_t *fifo = state;
    heap_t *heap = fifo->heap;
    size_t chunk_bytes = fifo->chunk_bytes;
    void **slot = fifo->ring + fifo->oldest;
    void **end = fifo->ring + fifo->length;
    uint64_t last = fifo->serial + count;

    for (uint64_t serial = fifo->serial; serial < last; serial++) {
        heap_free(*slot);
        *slot = heap_alloc_touched(heap, chunk_bytes, serial);
        if (++slot == end)
            slot = fifo->ring;
    }
    fifo->serial = last;
    fifo->oldest = (size_t)(slot - fifo->ring);
}

static void fifo_finish(void *state, FILE *out)
{
    fifo_t *fifo = state;
    uint64_t serial = fifo->serial - fifo->length;

    (void)out;
    for (size_t i = fifo->oldest; serial < fifo->serial; i = i + 1 < fifo->length ? i + 1 : 0)
        if (*(uint64_t *)fifo->ring[i] != serial++)
            bench_fail(EXIT_BROKEN, "a live chunk was overwritten");
    heap_clear(fifo->heap, fifo->ring, fifo->length);
    heap_delete(fifo->heap);
    free(fifo);
}

const workload_t fifo_workload = {
    .name = "fifo",
    .options = "--context KIND --chunk 64 --keep 1MB --total 1GB --limit 0",
    .summary = "keep the newest chunks and free the oldest; a transaction allocates the total",
    .start = fifo_start,
    .run = fifo_run,
    .finish = fifo_finish,
};
