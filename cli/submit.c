#include <math.h>

#include "cli/commands.h"
#include "cli/output.h"
#include "cli/remote_run.h"
#include "cli/uploads.h"
#include "cli/variant_flags.h"
#include "common/base/interrupt.h"
#include "verdict/judge/gate.h"

struct submission {
    struct remote_run session;
    struct uploads uploads;
    struct strlist files;
    struct variant_flags variants;
    double threshold;
    bool each, no_wait;
    json_t *common; /* the members that all its POST bodies share */
    json_t *patches;
    json_t *runs; /* [{"id", "ids", "title", "url"}], as they are queued */
};

static json_t *title_of(const struct submission *submission, size_t first, size_t end)
{
    const json_t *patch = json_array_get(submission->patches, first);
    const char *given = submission->session.title, *subject = json_get_text(patch, "subject");
    struct buf text = {.limit = 900};
    if (given)
        buf_printf(&text, submission->each ? "%s: " : "%s", given);
    if (submission->each)
        buf_printf(&text, "[%zu/%zu] ", end, json_array_size(submission->patches));
    if (submission->each || !given)
        buf_puts(&text, subject ? subject : json_get_text(patch, "name"));
    if (!given && end - first > 1)
        buf_printf(&text, " (and %zu more)", end - first - 1);
    json_t *title = json_text(buf_text(&text));
    buf_release(&text);
    return title;
}

/* Takes over `body` and `title`. */
static int ask(struct submission *submission, json_t *body, json_t *title, struct error *err)
{
    json_t *ids = remote_run_ask(&submission->session, body, err);
    json_int_t id = json_integer_value(json_array_get(ids, 0));
    char *url = remote_run_url(&submission->session, id);
    json_array_append_new(submission->runs, json_pack("{sI so? so so}", "id", id, "ids", ids,
                                                      "title", title, "url", json_text(url)));
    free(url);
    return id ? 0 : -1;
}

/* Queues a run of the patches from `first` up to `end`; both sides get those before them. */
static int queue_run(struct submission *submission, size_t first, size_t end, struct error *err)
{
    json_t *body = json_copy(submission->common), *both = json_array(), *patches = json_array(),
           *title = title_of(submission, first, end);
    json_array_extend(both, json_object_get(body, "both"));
    for (size_t i = 0; i < end; i++)
        json_array_append(i < first ? both : patches, json_array_get(submission->patches, i));
    json_object_set_new(body, "both", both);
    json_object_set_new(body, "patches", patches);
    json_object_set(body, "title", title);
    return ask(submission, body, title, err);
}

static int queue_series(struct submission *submission, struct error *err)
{
    if (!(submission->patches = uploads_read_patches(&submission->files, err)))
        return -1;
    size_t count = json_array_size(submission->patches), step = submission->each ? 1 : count;
    for (size_t first = 0; first < count; first += step)
        if (queue_run(submission, first, first + step, err))
            return -1;
    return 0;
}

/* Without --base, the baseline is named after the server's default branch, not this clone's. */
static json_t *read_variants(struct submission *submission, struct error *err)
{
    struct remote_run *session = &submission->session;
    char *base = session->base ? str_copy(session->base) : remote_default_branch(&session->remote);
    struct variants variants = {0};
    json_t *list = variant_flags_read(&submission->variants, base ? base : "base", &variants, err)
                       ? NULL
                       : uploads_variants(&variants, err);
    variants_release(&variants);
    free(base);
    return list;
}

static int queue_variants(struct submission *submission, struct error *err)
{
    json_t *variants = read_variants(submission, err), *body = submission->common;
    if (!variants)
        return -1;
    struct buf names = {0};
    for (size_t i = 1; i < json_array_size(variants); i++)
        buf_printf(&names, "%s%s", i > 1 ? ", " : "",
                   json_get_text(json_array_get(variants, i), "name"));
    json_t *title = json_text(submission->session.title ? submission->session.title : names.data);
    buf_release(&names);
    json_object_set_new(body, "variants", variants);
    return ask(submission, json_incref(body), title, err);
}

static int check_flags(const struct submission *submission, struct error *err)
{
    const struct run_output *output = &submission->session.output;
    bool table = variant_flags_given(&submission->variants);
    if (!submission->files.count && !table)
        return error_set(err, ERROR_INPUT, "name at least one patch; see tare submit --help");
    if (table && (submission->files.count || submission->each))
        return error_set(err, ERROR_INPUT,
                         "variants cannot go with --each or with other patch files; give each as "
                         "--variant NAME=FILE, or as --both FILE if all of them need it");
    if ((submission->each || submission->no_wait) &&
        (output->csv || output->junit || run_output_writes_files(output)))
        return error_set(err, ERROR_INPUT,
                         "--csv, --junit, --report and --chart hold one finished run, so they "
                         "cannot go with --each or --no-wait");
    return 0;
}

static int queue_runs(struct submission *submission, struct error *err)
{
    if (check_flags(submission, err) || remote_run_open(&submission->session, err))
        return -1;
    submission->common = remote_run_body(&submission->session);
    json_object_set_new(submission->common, "threshold", json_figure(submission->threshold));
    if (uploads_add(&submission->uploads, submission->common, err))
        return -1;
    return submission->files.count ? queue_series(submission, err)
                                   : queue_variants(submission, err);
}

static int print_links(const struct submission *submission)
{
    struct buf text = {0};
    size_t i = 0;
    json_t *entry = NULL;
    json_array_foreach (submission->runs, i, entry) {
        if (submission->session.output.json)
            json_append(&text, json_incref(entry), true);
        else
            buf_printf(&text, "%s  %s", json_get_text(entry, "url"), json_get_text(entry, "title"));
        buf_putc(&text, '\n');
    }
    return output_text(&text, 0);
}

static int print_verdicts(struct submission *submission)
{
    struct remote_run *session = &submission->session;
    int code = EXIT_PASSED;
    for (size_t i = 0; i < json_array_size(submission->runs) && !interrupt_signal(); i++) {
        const json_t *entry = json_array_get(submission->runs, i);
        char *heading = submission->each && !session->output.json
                            ? str_format("%s%s\n\n", i ? "\n" : "", json_get_text(entry, "title"))
                            : NULL;
        code = exit_code_worse(
            code, remote_verdict_print(session, json_object_get(entry, "ids"), NAN, heading));
        free(heading);
    }
    return code;
}

static int submit(struct submission *submission)
{
    struct error err;
    if (queue_runs(submission, &err))
        return output_error(&err);
    return submission->no_wait ? print_links(submission) : print_verdicts(submission);
}

int submit_main(int argc, char **argv)
{
    struct submission submission = {.threshold = NAN, .runs = json_array()};
    struct remote_run *session = &submission.session;
    remote_run_init(session);
    uploads_init(&submission.uploads);
    variant_flags_init(&submission.variants);
    const struct flag flags[] = {
        {"--patch", "FILE", FLAG_LIST, &submission.files, "the same as naming FILE"},
        {"--each", NULL, FLAG_SWITCH, &submission.each,
         "measure each patch of a series against those before it"},
        {"--no-wait", NULL, FLAG_SWITCH, &submission.no_wait, "only queue it, and print the links"},
        {"--threshold", "2%", FLAG_PERCENT, &submission.threshold,
         "the smallest loss that fails, in place of tare.yml's"},
        submission.uploads.flags[0],
        submission.uploads.flags[1],
        {0}};
    const struct usage usage = {
        "submit --server URL --project NAME FILE... [options]",
        "Has the server measure patches against the tip of the default branch, or --base, and "
        "waits\n"
        "for the verdict. A FILE is a diff, a `git format-patch` mail, an mbox, or a gzip or tar "
        "of\n"
        "these; - is standard input. Several FILEs are one series. Competing patches are given "
        "with\n"
        "--variant instead, and come back as one table.",
        0,
        SIZE_MAX,
        {session->remote.flags, flags, submission.variants.flags, session->flags,
         session->output.flags}};
    int code = args_parse(&usage, argc, argv, &submission.files);
    if (code == ARGS_GO_ON)
        code = submit(&submission);
    json_decref(submission.common);
    json_decref(submission.patches);
    json_decref(submission.runs);
    strlist_release(&submission.files);
    variant_flags_release(&submission.variants);
    uploads_release(&submission.uploads);
    remote_run_release(session);
    return code;
}
