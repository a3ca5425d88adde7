/* The benchmark program's parts: settings, workloads, and the one routine that times them. */
#ifndef BENCH_H
#define BENCH_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

enum { EXIT_USAGE = 2, EXIT_BROKEN = 3 };

#define KIB ((size_t)1 << 10)
#define MIB ((size_t)1 << 20)
#define GIB ((size_t)1 << 30)

typedef struct {
    const char *context;
    const char *access;
    const char *input;
    size_t chunk_bytes;
    size_t keep_bytes;
    size_t total_bytes;
    size_t size_bytes;
    size_t retain_bytes;
    size_t limit_bytes;
    size_t work_mem_bytes;
    size_t tuples;
    size_t threads;
    size_t count;
    bool full;
} settings_t;

/* How much of a workload to run, in its own operations, and how to turn the time into a figure. */
typedef struct {
    size_t warm_up_count;
    size_t slice_count; /* some milliseconds' worth, and a multiple of 100 */
    size_t full_count;
    double unit_count; /* operations in one transaction, or in what the time is given for */
    enum { UNIT_TPS, UNIT_MS, UNIT_NS } unit;
} plan_t;

typedef struct {
    const char *name;
    const char *options; /* those it takes, as the help shows them */
    const char *summary;
    void *(*start)(const settings_t *settings, plan_t *plan);
    /* Does count more operations, in time proportional to count. */
    void (*run)(void *state, size_t count);
    /* Checks the work, prints any further results, and frees the state. */
    void (*finish)(void *state, FILE *out);
} workload_t;

extern const workload_t fifo_workload, pairs_workload, reset_workload, mixed_workload,
    cache_workload, sort_workload;

/* Runs the workload that arguments[0] names, from a list that ends in NULL, and prints its results.
 */
void bench_run(const workload_t *const *workloads, int count, char **arguments, FILE *out);
void settings_parse(settings_t *settings, const workload_t *workload, int count, char **arguments);

/* Ends the benchmark with a message. The program that hosts the workloads defines it. */
_Noreturn void bench_fail(int status, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
/* Runs work(0, shared) here and work(1, shared) beside it, and waits for both. Also the host's. */
void bench_run_twice(void (*work)(int index, void *shared), void *shared);

/* The most that this thread's heap has held, in a build with WATCH_MEMORY. */
extern _Thread_local size_t bench_peak_bytes;

static inline void *must(void *pointer)
{
    if (__builtin_expect(!pointer, 0))
        bench_fail(EXIT_BROKEN, "out of memory");
    return pointer;
}

/* Xorshift: the same sequence everywhere. The state must not be 0. */
static inline uint64_t next_random(uint64_t *state)
{
    *state ^= *state << 13;
    *state ^= *state >> 7;
    *state ^= *state << 17;
    return *state;
}

#endif
