/* The benchmark program. It prints its results in Tare's "lines" format. */
#include <pthread.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "bench.h"

/* Weak, so that the workloads that need no more than a heap can be linked without these.
 * One that is missing ends the list. */
#pragma weak cache_workload
#pragma weak sort_workload

static const workload_t *const workloads[] = {
    &fifo_workload,
    &pairs_workload,
    &reset_workload,
    &mixed_workload,
    &sort_workload,
    &cache_workload,
    NULL,
};

void bench_fail(int status, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    fputs("bench: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    exit(status);
}

typedef struct {
    void (*work)(int index, void *shared);
    void *shared;
} second_thread_t;

static void *run_second(void *argument)
{
    const second_thread_t *second = argument;

    second->work(1, second->shared);
    return NULL;
}

void bench_run_twice(void (*work)(int index, void *shared), void *shared)
{
    second_thread_t second = {work, shared};
    pthread_t thread;
    int error = pthread_create(&thread, NULL, run_second, &second);

    if (error)
        bench_fail(EXIT_BROKEN, "cannot start a thread: %s", strerror(error));
    work(0, shared);
    pthread_join(thread, NULL);
}

static void print_help(FILE *out)
{
    fputs("usage: bench WORKLOAD [OPTION VALUE]... [--full | --count N]\n\n", out);
    for (const workload_t *const *each = workloads; *each; each++)
        fprintf(out, "  %-6s %s\n         %s\n", (*each)->name, (*each)->summary, (*each)->options);
    fputs(
        "\nThe values shown are the defaults. KIND is allocset, generation (the default), slab or\n"
        "bump. A slice of some milliseconds is timed and scaled to the unit; --full runs the\n"
        "whole size, and --count that many operations. With --threads 2, each thread has its own\n"
        "context and the slower one is reported.\n",
        out);
}

int main(int argc, char **argv)
{
    if (argc < 2) {
        print_help(stderr);
        return EXIT_USAGE;
    }
    if (strcmp(argv[argc - 1], "--help") == 0)
        print_help(stdout);
    else
        bench_run(workloads, argc - 1, argv + 1, stdout);
    return fflush(stdout) == 0 ? EXIT_SUCCESS : EXIT_BROKEN;
}
