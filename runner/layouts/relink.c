#include "runner/layouts/relink.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/clock.h"
#include "common/base/file.h"
#include "common/base/process.h"
#include "runner/layouts/maker.h"

enum { LINK_TIMEOUT_MS = 600000 };

/* One run of the linker, which writes to a draft so that a killed one leaves no half of a layout.
 */
struct relink {
    struct relinkable *binary;
    char *path, *draft, *scratch;
    struct strlist command;
    pid_t pid;
};

char *relinkable_layout_path(const struct relinkable *binary, int layout)
{
    return str_format("%s/%d", binary->layouts_dir, layout);
}

bool relinkable_has_layout(const struct relinkable *binary, int layout)
{
    char *path = relinkable_layout_path(binary, layout);
    bool exists = file_exists(path);
    free(path);
    return exists;
}

static void relink_init(struct relink *relink, struct relinkable *binary, int layout)
{
    char *path = relinkable_layout_path(binary, layout);
    *relink = (struct relink){
        binary, path, str_format("%s.draft", path), str_format("%s.scratch", path), {0}, -1};
}

static void relink_release(struct relink *relink)
{
    remove(relink->draft);
    dir_remove(relink->scratch);
    free(relink->path);
    free(relink->draft);
    free(relink->scratch);
    strlist_release(&relink->command);
}

static int arrange(struct relink *relink, int layout, struct error *err)
{
    return relink->binary->maker->arrange(relink->binary, layout, relink->draft, relink->scratch,
                                          &relink->command, err);
}

static struct process_spec spec_of(const struct link_record *record, const struct strlist *command)
{
    /* A build may remove the folder that it linked in. */
    return (struct process_spec){.argv = (const char *const *)command->items,
                                 .dir =
                                     file_exists(record->work_dir) ? record->work_dir : record->dir,
                                 .env = (const char *const *)record->env.items,
                                 .timeout_ms = LINK_TIMEOUT_MS};
}

int relinkable_run(const struct relinkable *binary, const struct strlist *command,
                   struct error *err)
{
    struct buf output = {0};
    struct process_spec spec = spec_of(&binary->record, command);
    int status = process_run(&spec, &output, &output, err);
    if (status > 0)
        error_set(err, ERROR_SYSTEM, "linking it again fails (%.*s)",
                  (int)strcspn(buf_text(&output), "\n"), buf_text(&output));
    buf_release(&output);
    return status ? -1 : 0;
}

static int keep(const struct relink *relink, struct error *err)
{
    return rename(relink->draft, relink->path) ? error_errno(err, "cannot keep %s", relink->path)
                                               : 0;
}

static int probe(struct relinkable *binary, struct layout_cost *cost, struct error *err)
{
    struct relink relink;
    struct stat info;
    relink_init(&relink, binary, 0);
    int status = dir_make(binary->layouts_dir, err) ||
                 binary->maker->prepare(binary, relink.draft, relink.scratch, err);
    int64_t start_ns = clock_now_ns();
    status = status || arrange(&relink, 0, err) || relinkable_run(binary, &relink.command, err);
    cost->link_ns = clock_now_ns() - start_ns;
    if (!status && stat(relink.draft, &info) == 0) {
        cost->size_bytes = info.st_size;
        status = keep(&relink, err);
    }
    relink_release(&relink);
    return status ? -1 : 0;
}

/* What a probe found is kept beside the layouts: the cost, then the sections' names. */
static bool recall_probe(struct relinkable *binary, const char *path, struct layout_cost *cost)
{
    struct error ignored;
    struct buf text = {0};
    bool known = file_read_regular(path, &text, &ignored) == 0 && text.size >= sizeof *cost;
    if (known) {
        memcpy(cost, text.data, sizeof *cost);
        strlist_split(&binary->sections, text.data + sizeof *cost, text.size - sizeof *cost, '\n');
    }
    buf_release(&text);
    return known;
}

static int save_probe(const struct relinkable *binary, const char *path,
                      const struct layout_cost *cost, struct error *err)
{
    struct buf text = {0};
    buf_append(&text, cost, sizeof *cost);
    for (size_t i = 0; i < binary->sections.count; i++)
        buf_printf(&text, "%s\n", binary->sections.items[i]);
    int status = file_write(path, text.data, text.size, 0644, err);
    buf_release(&text);
    return status;
}

int relinkable_probe(struct relinkable *binary, struct layout_cost *cost, struct error *err)
{
    if (link_record_is_unseen(&binary->record))
        return error_set(err, ERROR_SYSTEM,
                         "Tare did not see it linked, or it was changed afterwards");
    binary->maker = maker_for(&binary->record);
    char *path = str_format("%s/probe", binary->layouts_dir);
    /* A record without a fingerprint is of a program that each run links anew. */
    bool known = *binary->record.fingerprint && recall_probe(binary, path, cost);
    bool failed = !known && (probe(binary, cost, err) || save_probe(binary, path, cost, err));
    free(path);
    return failed ? -1 : 0;
}

static int finish(struct relink *relink, struct error *err)
{
    /* One that failed is run again for its message. */
    if (process_wait(relink->pid) != 0 && relinkable_run(relink->binary, &relink->command, err))
        return error_wrap(err, "cannot make a layout of %s",
                          relink->binary->record.places.items[0]);
    return keep(relink, err);
}

/* Runs them, `at_once` at a time, and releases them. */
static int run_all(struct relink *relinks, size_t count, size_t at_once, int status,
                   struct error *err)
{
    for (size_t started = 0, finished = 0; finished < count; finished++) {
        for (; started < count && started - finished < at_once && !status; started++) {
            struct process_spec spec =
                spec_of(&relinks[started].binary->record, &relinks[started].command);
            relinks[started].pid = process_start(&spec, (int[]){-1, -1, -1}, SIGKILL, err);
            status = relinks[started].pid < 0 ? -1 : 0;
        }
        struct relink *relink = &relinks[finished];
        if (!status) {
            status = finish(relink, err);
        } else if (relink->pid > 0) {
            kill(relink->pid, SIGKILL);
            process_wait(relink->pid);
        }
        relink_release(relink);
    }
    return status;
}

int relinkables_link_set(struct relinkable *const *binaries, int first, size_t at_once,
                         struct error *err)
{
    struct relink *relinks = NULL;
    size_t count = 0;
    int status = 0;
    for (int layout = first; layout < first + LAYOUTS_PER_SET; layout++) {
        for (size_t i = 0; binaries[i] && !status; i++) {
            if (relinkable_has_layout(binaries[i], layout))
                continue;
            struct relink *relink = MEM_PUSH(relinks, count);
            relink_init(relink, binaries[i], layout);
            status = arrange(relink, layout, err);
        }
    }
    status = run_all(relinks, count, at_once, status, err);
    free(relinks);
    return status;
}
