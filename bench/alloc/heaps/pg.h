/* The workloads' heap is one of PostgreSQL's own memory contexts, inside a backend. */
#ifndef HEAPS_PG_H
#define HEAPS_PG_H

#include <postgres.h>
#include <utils/memutils.h>

#include "heap.h"

typedef MemoryContextData heap_t;

/* As in alloc_core, a Slab block has the default size or holds 8 chunks, whichever is more. */
static inline heap_t *heap_new(const settings_t *settings, demand_t demand)
{
    size_t slab_block_bytes = Max(SLAB_DEFAULT_BLOCK_SIZE, 8 * (demand.only_size_bytes + 16) + 64);

    if (strcmp(settings->context, "allocset") == 0)
        return AllocSetContextCreate(CurrentMemoryContext, "bench", ALLOCSET_DEFAULT_SIZES);
    if (strcmp(settings->context, "generation") == 0)
        return GenerationContextCreate(CurrentMemoryContext, "bench", ALLOCSET_DEFAULT_SIZES);
    if (strcmp(settings->context, "slab") == 0 && demand.only_size_bytes)
        return SlabContextCreate(CurrentMemoryContext, "bench", slab_block_bytes,
                                 demand.only_size_bytes);
#if PG_VERSION_NUM >= 170000
    if (strcmp(settings->context, "bump") == 0 && !demand.frees)
        return BumpContextCreate(CurrentMemoryContext, "bench", ALLOCSET_DEFAULT_SIZES);
#endif
    bench_fail(EXIT_USAGE, "this PostgreSQL has no %s context for this workload",
               settings->context);
}

static inline void *heap_alloc(heap_t *heap, size_t size_bytes)
{
    return MemoryContextAlloc(heap, size_bytes);
}

static inline void heap_free(void *chunk)
{
    pfree(chunk);
}

static inline void heap_clear(heap_t *heap, void **chunks, size_t count)
{
    (void)chunks;
    (void)count;
    MemoryContextReset(heap);
}

static inline size_t heap_held_bytes(heap_t *heap)
{
    return MemoryContextMemAllocated(heap, false);
}

static inline void heap_delete(heap_t *heap)
{
    MemoryContextDelete(heap);
}

#endif
