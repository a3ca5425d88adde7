/* Times a fixed amount of one workload. A process gives one sample; Tare does the repeating. */
#include <sched.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>

#include "bench.h"

enum { MAX_THREADS = 2, MAX_WAIT_SECONDS = 60 };

/* What the threads share. It is in a shared mapping, since a host may use processes for them. */
typedef struct {
    const workload_t *workload;
    settings_t settings;
    FILE *out;
    cpu_set_t cpus;
    atomic_size_t ready_count;
    struct outcome {
        plan_t plan;
        double seconds_each;
        size_t peak_bytes;
    } outcomes[MAX_THREADS];
} job_t;

_Thread_local size_t bench_peak_bytes;

static double now_seconds(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static double time_seconds(const workload_t *workload, void *state, size_t count)
{
    double start = now_seconds();

    workload->run(state, count);
    return now_seconds() - start;
}

static void print_figure(const plan_t *plan, double seconds_each, FILE *out)
{
    double seconds = seconds_each * plan->unit_count;

    if (plan->unit == UNIT_TPS)
        fprintf(out, "%.6g tps\n", 1 / seconds);
    else if (plan->unit == UNIT_MS)
        fprintf(out, "%.6g ms\n", seconds * 1e3);
    else
        fprintf(out, "%.6g ns\n", seconds * 1e9);
}

static const workload_t *find_workload(const workload_t *const *workloads, const char *name)
{
    for (; *workloads; workloads++)
        if (strcmp(name, (*workloads)->name) == 0)
            return *workloads;
    bench_fail(EXIT_USAGE, "unknown workload \"%s\"; --help lists them", name);
}

/* The scheduler would take longer than a slice to spread the threads by itself. */
static void move_to_own_cpu(const cpu_set_t *allowed, int index)
{
    cpu_set_t own;

    CPU_ZERO(&own);
    for (int cpu = 0; cpu < CPU_SETSIZE; cpu++)
        if (CPU_ISSET(cpu, allowed) && index-- == 0)
            CPU_SET(cpu, &own);
    if (CPU_COUNT(&own))
        sched_setaffinity(0, sizeof own, &own);
}

static void wait_for_all(job_t *job)
{
    double start = now_seconds();

    for (job->ready_count++; job->ready_count < job->settings.threads; sched_yield())
        if (now_seconds() - start > MAX_WAIT_SECONDS)
            bench_fail(EXIT_BROKEN, "the other thread never got ready");
}

static void measure(int index, void *shared)
{
    job_t *job = shared;
    const workload_t *workload = job->workload;
    const settings_t *settings = &job->settings;
    plan_t plan;

    if (settings->threads > 1)
        move_to_own_cpu(&job->cpus, index);
    bench_peak_bytes = 0;
    void *state = workload->start(settings, &plan);
    size_t operations = settings->full ? plan.full_count : plan.slice_count;
    if (settings->count)
        operations = settings->count;

    workload->run(state, plan.warm_up_count);
    wait_for_all(job);
    double seconds = time_seconds(workload, state, operations);
    workload->finish(state, job->out);
    job->outcomes[index] = (struct outcome){plan, seconds / (double)operations, bench_peak_bytes};
}

void bench_run(const workload_t *const *workloads, int count, char **arguments, FILE *out)
{
    job_t *job = mmap(NULL, sizeof *job, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);

    must(job == MAP_FAILED ? NULL : job);
    job->workload = find_workload(workloads, count > 0 ? arguments[0] : "");
    job->out = out;
    settings_parse(&job->settings, job->workload, count - 1, arguments + 1);
    sched_getaffinity(0, sizeof job->cpus, &job->cpus);
    if (job->settings.threads > 1)
        bench_run_twice(measure, job);
    else
        measure(0, job);

    const struct outcome *first = &job->outcomes[0], *second = &job->outcomes[1];
    const struct outcome *slower = second->seconds_each > first->seconds_each ? second : first;
    if (first->peak_bytes)
        fprintf(out, "memory %zu bytes\n", first->peak_bytes + second->peak_bytes);
    else
        print_figure(&slower->plan, slower->seconds_each, out);
    munmap(job, sizeof *job);
}
