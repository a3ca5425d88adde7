/* The workloads' heap is a context of the kind that --context names. */
#ifndef BENCH_CONTEXTS_H
#define BENCH_CONTEXTS_H

#include "alloc_core.h"
#include "heap.h"

typedef ac_context heap_t;

ac_kind kind_named(const char *name);
heap_t *heap_new(const settings_t *settings, demand_t demand);

static inline void *heap_alloc(heap_t *heap, size_t size_bytes)
{
    return ac_alloc(heap, size_bytes);
}

static inline void heap_free(void *chunk)
{
    ac_free(chunk);
}

/* Frees all live chunks. They are listed, among NULLs, for heaps that have no reset. */
static inline void heap_clear(heap_t *heap, void **chunks, size_t count)
{
    (void)chunks;
    (void)count;
    ac_context_reset(heap);
}

#ifdef WATCH_MEMORY
#include "../src/context.h" /* since ac_context_usage may visit every block */

static inline size_t heap_held_bytes(heap_t *heap)
{
    return heap->reserved_bytes;
}
#endif

static inline void heap_delete(heap_t *heap)
{
    ac_context_delete(heap);
}

#endif
