#include "runner/build/machine.h"

#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "common/base/crypto.h"
#include "common/base/file.h"
#include "common/base/process.h"

/* The first line that a command prints, which the caller frees, or NULL. */
static char *first_line_of(const char *const *argv, const char *const *env)
{
    struct error ignored;
    struct buf output = {.limit = MIB};
    struct process_spec spec = {.argv = argv, .env = env, .timeout_ms = 10000};
    char *line = NULL;
    if (process_run(&spec, &output, &output, &ignored) == 0)
        line = str_slice(buf_text(&output), strcspn(buf_text(&output), "\n"));
    buf_release(&output);
    return line;
}

/* The value of the next line of /proc/cpuinfo with this key, which the caller frees, or NULL. Moves
 * `*at` past it. */
static char *next_value(const char **at, const char *key)
{
    const char *line = strstr(*at, key);
    if (!line)
        return NULL;
    line += strcspn(line, ":\n");
    line += strspn(line, ": ");
    *at = line + strcspn(line, "\n");
    return str_slice(line, (size_t)(*at - line));
}

/* Arm processors have no name, or one that all share, but each kind of core has its numbers. */
char *machine_cpu_name(const char *cpuinfo, const char *architecture)
{
    const char *at = cpuinfo;
    char *model = next_value(&at, "model name");
    struct buf name = {0};
    buf_puts(&name, model ? model : architecture);
    free(model);
    at = cpuinfo;
    for (char *maker; (maker = next_value(&at, "CPU implementer")); free(maker)) {
        char *part = next_value(&at, "CPU part");
        char *kind = str_format(" %s:%s", maker, part ? part : "");
        if (!strstr(name.data, kind))
            buf_puts(&name, kind);
        free(kind);
        free(part);
    }
    return buf_take(&name);
}

void machine_describe(struct machine *machine)
{
    struct utsname system;
    uname(&system);
    struct error ignored;
    struct buf cpuinfo = {0};
    file_read("/proc/cpuinfo", &cpuinfo, &ignored);
    machine->cpu = machine_cpu_name(buf_text(&cpuinfo), system.machine);
    buf_release(&cpuinfo);
    machine->cores = (int)sysconf(_SC_NPROCESSORS_ONLN);
    machine->kernel = str_format("%s %s", system.sysname, system.release);
    machine->toolchain = first_line_of(WORDS("cc", "--version"), NULL);
    char hash[CRYPTO_HEX_SIZE];
    char *class = str_format("%s\n%d\n%s", machine->cpu, machine->cores,
                             machine->toolchain ? machine->toolchain : "");
    crypto_sha256(class, strlen(class), hash);
    machine->id = str_slice(hash, 12);
    free(class);
}

char *machine_compiler(const struct strlist *env)
{
    return first_line_of(WORDS("/bin/sh", "-c", "$CC --version"), (const char *const *)env->items);
}

void machine_append_cpu(struct buf *text)
{
    static const char *const keys[] = {"\nmodel name", "\nflags", "\nFeatures", "\nCPU part"};
    struct error ignored;
    struct buf info = {0};
    file_read("/proc/cpuinfo", &info, &ignored);
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        const char *line = strstr(buf_text(&info), keys[i]);
        if (line)
            buf_append(text, line, 1 + strcspn(line + 1, "\n"));
    }
    buf_release(&info);
}
