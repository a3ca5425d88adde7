#include "server/notify/comment_text.h"

#include "common/report/inert.h"
#include "common/report/markdown.h"
#include "server/forges/forge.h"
#include "server/notify/run_status.h"
#include "server/store/current_runs.h"

enum {
    COMMENT_BYTES = 64000, /* GitHub takes 65,536 characters, and the others more */
    REMARK_BYTES = 400,
};

struct section {
    struct run_status current;
    struct run_status
        earlier; /* what is shown while `current` has no verdict; its run's id may be 0 */
};

static int worst_first(const void *left_item, const void *right_item)
{
    const struct run_status *left = &((const struct section *)left_item)->current;
    const struct run_status *right = &((const struct section *)right_item)->current;
    if (left->state != right->state)
        return (int)left->state - (int)right->state;
    return (left->record.run.id > right->record.run.id) -
           (left->record.run.id < right->record.run.id);
}

static bool has_verdict(const struct run *run)
{
    return run->state == RUN_DONE || run->state == RUN_FAILED;
}

static enum comment_content content_of(const struct run *run)
{
    if (!has_verdict(run))
        return COMMENT_NO_VERDICT;
    bool changed = run->verdict == VERDICT_FAILED;
    for (size_t i = 0; i < run->result_count; i++)
        changed |= markdown_is_change(&run->results[i]);
    return changed ? COMMENT_CHANGE : COMMENT_NO_CHANGE;
}

static void put_report(struct buf *out, const struct sender *sender,
                       const struct run_status *current, const char *title, size_t most_bytes)
{
    struct buf lead = {0};
    char *url = sender_run_url(sender, current->record.run.id);
    if (current->remark) {
        buf_puts(&lead, "> ");
        inert_markdown(&lead, current->remark, REMARK_BYTES);
    }
    markdown_report(out, &current->record.run,
                    &(struct markdown_options){.link = url,
                                               .title = title,
                                               .lead = lead.data,
                                               .brief = true,
                                               .most_bytes = most_bytes});
    free(url);
    buf_release(&lead);
}

static void put_waiting(struct buf *out, const struct sender *sender,
                        const struct run_status *current, const char *labels)
{
    const struct run *run = &current->record.run;
    char *url = sender_run_url(sender, run->id);
    buf_puts(out, "### ");
    if (labels) {
        inert_markdown(out, labels, REMARK_BYTES);
        buf_puts(out, ": ");
    }
    buf_printf(out, "No verdict%s for %.10s\n\n", run_is_finished(run) ? "" : " yet",
               run->sides[SIDE_HEAD].commit);
    inert_markdown(out, current->remark ? current->remark : "Cancelled", REMARK_BYTES);
    buf_puts(out, " (");
    inert_link(out, "the run", url);
    buf_puts(out, ")\n");
    free(url);
}

static void put_section(struct buf *out, const struct sender *sender, const struct section *section,
                        size_t most_bytes)
{
    const char *labels = section->current.record.labels;
    size_t start = out->size;
    labels = labels && *labels ? labels : NULL;
    if (has_verdict(&section->current.record.run)) {
        put_report(out, sender, &section->current, labels, most_bytes);
        return;
    }
    put_waiting(out, sender, &section->current, labels);
    buf_putc(out, '\n');
    if (section->earlier.record.run.id && out->size - start < most_bytes)
        put_report(out, sender, &section->earlier, "Earlier", most_bytes - (out->size - start));
}

/* A maintainer's clone does not have a fork's commits. */
static void fetch_first(struct run *run, const struct sender *sender)
{
    char *ref = forge_pull_ref(forge_of_kind(sender->to.forge.kind), sender->message.number);
    char *alone = run->command;
    run->command = alone ? str_format("git fetch origin %s\n%s", ref, alone) : NULL;
    free(alone);
    free(ref);
}

enum comment_content comment_text(struct buf *out, const struct sender *sender)
{
    size_t count = 0;
    struct current_run *runs =
        current_runs_of_pull(sender->store, sender->project.id, sender->message.number, &count);
    struct section *sections = mem_new(count + 1, sizeof *sections);
    enum comment_content content = COMMENT_NO_RUN;
    for (size_t i = 0; i < count; i++) {
        struct run_status *current = &sections[i].current;
        run_status_init(current, sender->store, runs[i].run_id);
        if (runs[i].from_fork)
            fetch_first(&current->record.run, sender);
        if (!has_verdict(&current->record.run) && runs[i].earlier_id)
            run_status_init(&sections[i].earlier, sender->store, runs[i].earlier_id);
        enum comment_content own =
            current->state == STATUS_FAILURE ? COMMENT_CHANGE : content_of(&current->record.run);
        content = own > content ? own : content;
    }
    qsort(sections, count, sizeof *sections, worst_first);
    for (size_t i = 0; i < count; i++) {
        buf_puts(out, i ? "\n" : "");
        put_section(out, sender, &sections[i], COMMENT_BYTES / count);
        run_status_release(&sections[i].current);
        run_status_release(&sections[i].earlier);
    }
    free(sections);
    current_runs_free(runs, count);
    return content;
}
