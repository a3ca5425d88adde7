/* A commit's status for one machine class. */
#include <inttypes.h>

#include "common/report/inert.h"
#include "common/report/markdown.h"
#include "common/report/report.h"
#include "server/forges/forge.h"
#include "server/notify/messages.h"
#include "server/notify/run_status.h"
#include "server/settings/settings.h"

enum { DESCRIPTION_BYTES = 140 }; /* GitHub's limit, in characters; the others take more */

enum { SUMMARY_BYTES = 64000 }; /* GitHub takes 65,535 */

/* GitHub refuses a character of four bytes, as most emoji are. Returns a new string. */
static char *fit(const char *text)
{
    struct buf narrow = {0}, fitted = {0};
    for (const unsigned char *at = (const unsigned char *)text; *at; at++) {
        bool wide = *at >= 0xf0;
        buf_putc(&narrow, wide ? '?' : (char)*at);
        while (wide && (at[1] & 0xc0) == 0x80)
            at++;
    }
    inert_plain(&fitted, buf_text(&narrow), DESCRIPTION_BYTES);
    /* Gitea strips these, and would then seem to show another status. */
    while (fitted.size && fitted.data[fitted.size - 1] == ' ')
        buf_truncate(&fitted, fitted.size - 1);
    buf_release(&narrow);
    return buf_take(&fitted);
}

static char *describe(const struct run_status *current)
{
    struct buf headline = {0};
    report_headline(&headline, &current->record.run);
    char *description = fit(current->remark ? current->remark : headline.data);
    buf_release(&headline);
    return description;
}

/* A check run's summary. */
static char *report(const struct run_status *current, const char *description, const char *url)
{
    const struct run *run = &current->record.run;
    struct buf text = {0}, lead = {0};
    inert_markdown(&lead, description, SUMMARY_BYTES);
    if (run->state != RUN_DONE && run->state != RUN_FAILED)
        return buf_take(&lead);
    markdown_report(&text, run,
                    &(struct markdown_options){.link = url,
                                               .lead = current->remark ? lead.data : NULL,
                                               .brief = true,
                                               .most_bytes = SUMMARY_BYTES});
    buf_release(&lead);
    return buf_take(&text);
}

static char *name_status(const struct project *project, const char *labels)
{
    const char *given = setting_text(project, "status-name");
    return str_format("%s%s%s%s", given ? "" : "tare/", given ? given : project->name,
                      *labels ? "/" : "", labels);
}

static int post(struct sender *sender, const struct run_status *current,
                const struct current_run *source)
{
    char *name = name_status(&sender->project, sender->message.labels);
    char *description = describe(current), *url = sender_run_url(sender, source->run_id);
    /* On GitLab a new pipeline may need the same status again, so the version counts as part of the
     * text. */
    int64_t version = sender->to.forge.kind == FORGE_GITLAB ? sender->message.version : 0;
    char *text = str_format("%d\n%s\n%s\n%s\n%" PRId64, (int)current->state, name, description, url,
                            version);
    bool check = sender->to.forge.app;
    char *summary = check ? report(current, description, url) : NULL;
    struct commit_status status = {sender->message.commit, name,   description, url,
                                   current->state,         source, summary};
    status_setter *set =
        check ? github_set_check : forge_of_kind(sender->to.forge.kind)->set_status;
    int result = sender_has_new_text(sender, text) ? set(sender, &status) : 0;
    free(summary);
    free(name);
    free(description);
    free(url);
    free(text);
    return result;
}

/* A status belongs to a commit, so where several pull requests end in it, the worst of them counts.
 */
int status_send(struct sender *sender)
{
    const struct message *message = &sender->message;
    if (!setting_flag(&sender->project, "status"))
        return 0;
    size_t count = 0;
    store_begin_read(sender->store);
    struct current_run *runs = current_runs_of_commit(sender->store, sender->project.id,
                                                      message->commit, message->labels, &count);
    const struct current_run *source = NULL;
    struct run_status worst = {0};
    for (size_t i = 0; i < count; i++) {
        struct run_status current;
        run_status_init(&current, sender->store, runs[i].run_id);
        bool worse = !source || current.state < worst.state;
        run_status_release(worse ? &worst : &current);
        if (worse) {
            worst = current;
            source = &runs[i];
        }
    }
    int status = sender_commit(sender);
    if (!status && source)
        status = post(sender, &worst, source);
    run_status_release(&worst);
    current_runs_free(runs, count);
    return status;
}
