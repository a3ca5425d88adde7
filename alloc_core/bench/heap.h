/*
 * The allocator as the workloads see it. To measure another allocator with the very same loops,
 * compile them with HEAP_HEADER naming a file that defines what contexts.h does.
 *
 * With WATCH_MEMORY the program prints its peak memory in place of a time.
 */
#ifndef BENCH_HEAP_H
#define BENCH_HEAP_H

#include "bench.h"

/* What a workload asks of its heap. */
typedef struct {
    size_t only_size_bytes; /* 0 if the sizes vary */
    bool frees;             /* single chunks */
} demand_t;

#ifndef HEAP_HEADER
#define HEAP_HEADER "contexts.h"
#endif
#include HEAP_HEADER

#ifdef WATCH_MEMORY
/* Touches each page of the chunk, as its user would, for heaps that count resident memory. */
static inline void watch_memory(heap_t *heap, volatile char *chunk, size_t size_bytes)
{
    for (size_t i = 0; i < size_bytes; i += 4 * KIB)
        chunk[i] = 0;
    chunk[size_bytes - 1] = 0;
    size_t held_bytes = heap_held_bytes(heap);
    if (held_bytes > bench_peak_bytes)
        bench_peak_bytes = held_bytes;
}
#endif

/* Every chunk is written once, at its start, whoever allocated it. */
static inline void *heap_alloc_touched(heap_t *heap, size_t size_bytes, uint64_t value)
{
    uint64_t *chunk = must(heap_alloc(heap, size_bytes));

#ifdef WATCH_MEMORY
    watch_memory(heap, (char *)chunk, size_bytes);
#endif
    *(volatile uint64_t *)chunk = value;
    return chunk;
}

#endif
