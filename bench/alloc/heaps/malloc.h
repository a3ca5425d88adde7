/* The workloads' heap is malloc: glibc's, or that of the library which the program is linked to. */
#ifndef HEAPS_MALLOC_H
#define HEAPS_MALLOC_H

#include <stdlib.h>

#include "heap.h"
#include "resident.h"

/* conda-forge's mimalloc does not replace malloc, and is called by its own names. */
#ifdef USE_MI_MALLOC
#include <mimalloc.h>
#define MALLOC mi_malloc
#define FREE mi_free
#else
#define MALLOC malloc
#define FREE free
#endif

typedef struct heap heap_t;

static inline heap_t *heap_new(const settings_t *settings, demand_t demand)
{
    (void)demand;
    resident_start(settings);
    return NULL;
}

static inline void *heap_alloc(heap_t *heap, size_t size_bytes)
{
    (void)heap;
    return MALLOC(size_bytes);
}

static inline void heap_free(void *chunk)
{
    FREE(chunk);
}

static inline void heap_clear(heap_t *heap, void **chunks, size_t count)
{
    (void)heap;
    for (size_t i = 0; i < count; i++)
        FREE(chunks[i]);
}

static inline void heap_delete(heap_t *heap)
{
    (void)heap;
}

#endif
