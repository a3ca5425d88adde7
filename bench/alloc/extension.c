/* Hosts alloc_core's workloads in a PostgreSQL backend, where they call the server's contexts. */
#include <postgres.h>

#include <fmgr.h>
#include <sched.h>
#include <sys/wait.h>
#include <unistd.h>
#include <utils/builtins.h>

#include "../../alloc_core/bench/bench.h"

PG_MODULE_MAGIC;

enum { MAX_WORDS = 32, MAX_TEXT_BYTES = 512 };

static bool is_second_process;

void bench_fail(int status, const char *format, ...)
{
    char message[MAX_TEXT_BYTES];
    va_list arguments;

    if (is_second_process)
        _exit(status);
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    ereport(ERROR, errmsg("%s", message));
}

/* PostgreSQL has no threads, and its contexts are not made for them: it uses a second process. */
void bench_run_twice(void (*work)(int index, void *shared), void *shared)
{
    int status;
    pid_t second = fork();

    if (second < 0)
        ereport(ERROR, errmsg("cannot start a second process: %m"));
    if (second == 0) {
        is_second_process = true;
        work(1, shared);
        _exit(0);
    }
    work(0, shared);
    if (waitpid(second, &status, 0) != second || status != 0)
        ereport(ERROR, errmsg("the second process failed"));
}

/* share_cpus(pid): moves the backend to the processors on which Tare has pinned that client. */
PG_FUNCTION_INFO_V1(share_cpus);
Datum share_cpus(PG_FUNCTION_ARGS)
{
    cpu_set_t cpus;

    if (sched_getaffinity(PG_GETARG_INT32(0), sizeof cpus, &cpus) != 0 ||
        sched_setaffinity(0, sizeof cpus, &cpus) != 0)
        ereport(ERROR, errmsg("cannot move to the client's processors: %m"));
    PG_RETURN_VOID();
}

/* bench(arguments): returns what the benchmark program would print. */
PG_FUNCTION_INFO_V1(bench);
Datum bench(PG_FUNCTION_ARGS)
{
    static const workload_t *const workloads[] = {&fifo_workload,  &pairs_workload, &reset_workload,
                                                  &mixed_workload, &sort_workload,  NULL};
    char *line = text_to_cstring(PG_GETARG_TEXT_PP(0));
    char *output = palloc0(MAX_TEXT_BYTES);
    char *words[MAX_WORDS];
    int count = 0;

    for (char *word = strtok(line, " "); word && count < MAX_WORDS; word = strtok(NULL, " "))
        words[count++] = word;
    FILE *out = must(fmemopen(output, MAX_TEXT_BYTES - 1, "w"));
    bench_run(workloads, count, words, out);
    fclose(out);
    PG_RETURN_TEXT_P(cstring_to_text(output));
}
