/* Reads a workload's options from the command line. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "bench.h"

#define MAX_NUMBER (1024 * GIB)

static const struct option {
    const char *name;
    enum { TEXT, NUMBER } type;
    size_t offset;
} options[] = {
    {"--context", TEXT, offsetof(settings_t, context)},
    {"--access", TEXT, offsetof(settings_t, access)},
    {"--input", TEXT, offsetof(settings_t, input)},
    {"--chunk", NUMBER, offsetof(settings_t, chunk_bytes)},
    {"--keep", NUMBER, offsetof(settings_t, keep_bytes)},
    {"--total", NUMBER, offsetof(settings_t, total_bytes)},
    {"--size", NUMBER, offsetof(settings_t, size_bytes)},
    {"--retain", NUMBER, offsetof(settings_t, retain_bytes)},
    {"--limit", NUMBER, offsetof(settings_t, limit_bytes)},
    {"--work-mem", NUMBER, offsetof(settings_t, work_mem_bytes)},
    {"--tuples", NUMBER, offsetof(settings_t, tuples)},
    {"--threads", NUMBER, offsetof(settings_t, threads)},
    {"--count", NUMBER, offsetof(settings_t, count)},
};

static size_t parse_number(const char *option, const char *text)
{
    static const struct {
        const char *suffix;
        size_t factor;
    } units[] = {{"", 1},     {"B", 1},     {"kB", KIB}, {"KiB", KIB},
                 {"MB", MIB}, {"MiB", MIB}, {"GB", GIB}, {"GiB", GIB}};
    char *suffix;
    unsigned long long value = strtoull(text, &suffix, 10);

    for (size_t i = 0; isdigit((unsigned char)*text) && i < sizeof units / sizeof units[0]; i++)
        if (strcasecmp(suffix, units[i].suffix) == 0 && value <= MAX_NUMBER / units[i].factor)
            return value * units[i].factor;
    bench_fail(EXIT_USAGE,
               "%s needs a whole number such as 64, 8kB or 4MB, up to 1024GB; not \"%s\"", option,
               text);
}

static const struct option *find_option(const workload_t *workload, const char *name)
{
    bool taken = strcmp(name, "--count") == 0 || strstr(workload->options, name);

    for (size_t i = 0; taken && i < sizeof options / sizeof options[0]; i++)
        if (strcmp(name, options[i].name) == 0)
            return &options[i];
    bench_fail(EXIT_USAGE, "%s has no option \"%s\"; it takes %s", workload->name, name,
               workload->options);
}

void settings_parse(settings_t *settings, const workload_t *workload, int count, char **arguments)
{
    *settings = (settings_t){
        .context = "generation",
        .access = "hit",
        .input = "presorted",
        .chunk_bytes = 64,
        .keep_bytes = MIB,
        .total_bytes = GIB,
        .size_bytes = 800,
        .work_mem_bytes = 4 * MIB,
        .threads = 1,
    };
    for (int i = 0; i < count; i++) {
        if (strcmp(arguments[i], "--full") == 0) {
            settings->full = true;
            continue;
        }
        const struct option *option = find_option(workload, arguments[i]);
        void *field = (char *)settings + option->offset;
        if (++i == count)
            bench_fail(EXIT_USAGE, "%s needs a value", option->name);
        if (option->type == TEXT)
            *(const char **)field = arguments[i];
        else
            *(size_t *)field = parse_number(option->name, arguments[i]);
    }
    if (settings->threads != 1 && settings->threads != 2)
        bench_fail(EXIT_USAGE, "--threads must be 1 or 2");
}
