#include "runner/measure/preloads.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "runner/build/variables.h"
#include "runner/layouts/elf.h"

#define PROBE_TIMEOUT_MS 30000

/* The loader takes a path with a slash from the current folder, which a command may leave. */
static void make_absolute(struct workspace *workspace)
{
    const char *list = variables_get(&workspace->env, "LD_PRELOAD");
    struct buf change = {0};
    buf_puts(&change, "LD_PRELOAD=");
    for (const char *separator = ""; *(list += strspn(list, ": ")); separator = ":") {
        int length = (int)strcspn(list, ": ");
        bool relative = *list != '/' && *list != '$' && memchr(list, '/', (size_t)length);
        buf_printf(&change, "%s%s%s%.*s", separator, relative ? workspace->build.work_dir : "",
                   relative ? "/" : "", length, list);
        list += length;
    }
    strlist_adopt(&workspace->env, buf_take(&change));
    workspace->preload = variables_get(&workspace->env, "LD_PRELOAD");
}

int preloads_settle(struct workspace *workspace, struct error *err)
{
    make_absolute(workspace);
    struct buf output = {0};
    struct job_outcome outcome;
    struct job job = {.command = "/bin/sh -c : 2>&1",
                      .dir = workspace->build.work_dir,
                      .env = (const char *const *)workspace->env.items,
                      .cpus = &workspace->cpus,
                      .timeout_ms = PROBE_TIMEOUT_MS,
                      .output = &output,
                      .only_output_end = true};
    int status = spawner_run(workspace->spawner, &job, workspace->activity, &outcome, err);
    if (status) {
        error_set(err, err->kind, "with its LD_PRELOAD, a shell %s", err->message);
    } else if (strstr(buf_text(&output), "cannot be preloaded")) {
        status = error_set(err, ERROR_INPUT, "a library in its LD_PRELOAD does not load");
        job_add_last_words(err, "; the loader's", output.data, output.size);
    }
    buf_release(&output);
    return status;
}

static int call_refuse_static(struct helper_state *state, char *const *words, struct buf *reply,
                              struct error *err)
{
    (void)state, (void)reply;
    for (char *const *path = words; *path; path++) {
        struct elf elf;
        if (!elf_open(&elf, *path))
            continue;
        bool is_static = !elf_has_interpreter(&elf);
        elf_close(&elf);
        if (is_static)
            return error_set(err, ERROR_INPUT,
                             "%s is statically linked, so it ignores the variant's LD_PRELOAD",
                             strrchr(*path, '/') + 1);
    }
    return 0;
}

int preloads_check_programs(const struct workspace *workspace, const struct trace *trace,
                            struct error *err)
{
    struct strlist programs = {0};
    for (size_t i = 0; workspace->preload && *workspace->preload && i < trace->file_count; i++)
        if (trace->files[i].uses & TRACE_EXECUTED && S_ISREG(trace->files[i].mode))
            strlist_add(&programs, trace->files[i].real_path);
    int status = programs.count ? helper_run(workspace->build.helper, call_refuse_static,
                                             (const char *const *)programs.items, NULL, err)
                                : 0;
    strlist_release(&programs);
    return status;
}
