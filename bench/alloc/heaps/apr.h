/* The workloads' heap is an APR pool. */
#ifndef HEAPS_APR_H
#define HEAPS_APR_H

#include <apr_pools.h>

#include "heap.h"
#include "resident.h"

typedef apr_pool_t heap_t;

static inline heap_t *heap_new(const settings_t *settings, demand_t demand)
{
    apr_pool_t *pool;

    resident_start(settings);
    if (demand.frees)
        bench_fail(EXIT_USAGE, "this workload frees chunks, which an APR pool cannot do");
    if (apr_pool_initialize() != APR_SUCCESS || apr_pool_create(&pool, NULL) != APR_SUCCESS)
        bench_fail(EXIT_BROKEN, "cannot create an APR pool");
    return pool;
}

static inline void *heap_alloc(heap_t *heap, size_t size_bytes)
{
    return apr_palloc(heap, size_bytes);
}

/* Never reached: heap_new refuses the workloads that free. */
static inline void heap_free(void *chunk)
{
    (void)chunk;
}

static inline void heap_clear(heap_t *heap, void **chunks, size_t count)
{
    (void)chunks;
    (void)count;
    apr_pool_clear(heap);
}

static inline void heap_delete(heap_t *heap)
{
    apr_pool_destroy(heap);
}

#endif
