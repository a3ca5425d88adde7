#include "cli/run_output.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/output.h"
#include "common/base/file.h"
#include "common/base/text.h"
#include "common/model/run_json.h"
#include "common/report/report.h"
#include "verdict/judge/gate.h"
#include "verdict/judge/ranking.h"

enum form { FORM_TABLE, FORM_JSON, FORM_MARKDOWN, FORM_CSV, FORM_JUNIT, FORM_FLAMES, FORM_COUNT };

static const struct {
    const char *ending;
    report_writer *write; /* NULL for JSON */
    variants_writer *write_variants;
} forms[FORM_COUNT] = {
    {".txt", report_table, report_variants_table},
    {".json", NULL, NULL},
    {".md", report_markdown, report_variants_markdown},
    {".csv", report_csv, report_variants_csv},
    {".xml", report_junit, report_variants_junit},
    {".svg", report_flames, report_variants_flames},
};

/* What is printed: one run, or a table of variants with its runs. */
struct subject {
    const struct run *runs;
    size_t count;
    const struct variant_runs *table; /* or NULL */
};

void run_output_init(struct run_output *output)
{
    *output = (struct run_output){
        .flags = {
            {"--json", NULL, FLAG_SWITCH, &output->json, "print the run as JSON"},
            {"--markdown", NULL, FLAG_SWITCH, &output->markdown, "print it as Markdown"},
            {"--csv", NULL, FLAG_SWITCH, &output->csv, "print it as CSV"},
            {"--junit", NULL, FLAG_SWITCH, &output->junit, "print it as JUnit XML"},
            {"--plain", NULL, FLAG_SWITCH, &output->plain,
             "print it for a mail: ASCII, 72 columns"},
            {"--verbose", NULL, FLAG_SWITCH, &output->verbose,
             "also show the method and unchanged by-products"},
            {"--memory", NULL, FLAG_SWITCH, &output->memory, "show peak memory beside each figure"},
            {"--report", "FILE", FLAG_LIST, &output->files,
             "also write it to FILE.txt, .json, .md, .csv or .xml"},
            {"--strict", NULL, FLAG_SWITCH, &output->strict,
             "exit 4 if a result is inconclusive or removed"},
        }};
}

void run_output_release(struct run_output *output)
{
    strlist_release(&output->files);
}

static enum form form_of_file(const char *path)
{
    enum form form = FORM_TABLE;
    while (form < FORM_COUNT && !text_ends_with(path, forms[form].ending))
        form++;
    return form;
}

bool run_output_wants_flames(const struct run_output *output)
{
    for (size_t i = 0; i < output->files.count; i++)
        if (form_of_file(output->files.items[i]) == FORM_FLAMES)
            return true;
    return false;
}

int run_output_spare(const struct run_output *output, const char *input, struct error *err)
{
    struct stat read, written;
    for (size_t i = 0; i < output->files.count; i++)
        if (stat(input, &read) == 0 && stat(output->files.items[i], &written) == 0 &&
            read.st_dev == written.st_dev && read.st_ino == written.st_ino)
            return error_set(err, ERROR_INPUT, "%s is the file that is read; choose another name",
                             output->files.items[i]);
    return 0;
}

int run_output_check(const struct run_output *output, struct error *err)
{
    if (output->json + output->markdown + output->csv + output->junit + output->plain > 1)
        return error_set(err, ERROR_INPUT,
                         "choose one of --json, --markdown, --csv, --junit and --plain; "
                         "--report FILE writes more");
    for (size_t i = 0; i < output->files.count; i++)
        if (form_of_file(output->files.items[i]) == FORM_COUNT)
            return error_set(err, ERROR_INPUT,
                             "--report %s: the name must end in .txt, .json, .md, .csv or .xml%s",
                             output->files.items[i],
                             output->flames ? ", or in .svg for flame graphs" : "");
    if (!output->flames && run_output_wants_flames(output))
        return error_set(err, ERROR_INPUT,
                         "only `tare compare` writes .svg; the run's page has its flame graphs");
    /* If this run never gets as far as writing them, an older run's must not pass for its own. */
    struct stat info;
    for (size_t i = 0; i < output->files.count; i++)
        if (lstat(output->files.items[i], &info) == 0 && S_ISREG(info.st_mode))
            unlink(output->files.items[i]);
    return 0;
}

static json_t *subject_to_json(struct subject subject, bool raw, const struct run_output *output,
                               const char *link)
{
    json_t *object =
        subject.table ? variant_runs_to_json(subject.table, raw) : run_to_json(subject.runs, raw);
    if (subject.table) {
        json_object_set_new(object, "ranking", ranking_to_json(subject.table));
        json_object_set_new(object, "gated", json_boolean(!output->no_gate));
    }
    if (output->more)
        json_object_update_missing(object, output->more);
    if (link)
        json_object_set_new(object, "url", json_text(link));
    return object;
}

static void render(struct buf *out, enum form form, const struct run_output *output,
                   struct subject subject, const struct report_options *options)
{
    if (form == FORM_JSON) {
        json_append(out, subject_to_json(subject, output->samples, output, options->link),
                    !output->samples);
        buf_putc(out, '\n');
    } else if (subject.table) {
        forms[form].write_variants(out, subject.table, options);
    } else {
        forms[form].write(out, subject.runs, options);
    }
}

/* `variant` and `result` may be NULL. What several variants share is printed once. */
static void print_failure(struct strlist *printed, const char *variant, const char *result,
                          const char *error)
{
    if (!error)
        return;
    struct error err;
    error_set(&err, ERROR_SYSTEM, "%s%s%s", result ? result : "", result ? ": " : "", error);
    if (variant) {
        if (strlist_has(printed, err.message))
            return;
        strlist_add(printed, err.message);
        error_prepend(&err, "%s", variant);
    }
    output_error(&err);
}

/* A program may be reading standard output, so the causes go where a person will see them. */
static void print_failures(struct subject subject)
{
    struct strlist printed = {0};
    for (const struct run *run = subject.runs; run < subject.runs + subject.count; run++) {
        const char *variant = subject.table ? run->variant : NULL;
        print_failure(&printed, variant, NULL, run->error);
        for (size_t i = 0; i < run->result_count; i++)
            print_failure(&printed, variant, run->results[i].name, run->results[i].error);
    }
    strlist_release(&printed);
}

static int print(const struct run_output *output, struct subject subject, const char *link,
                 int code)
{
    enum form form = output->json       ? FORM_JSON
                     : output->markdown ? FORM_MARKDOWN
                     : output->csv      ? FORM_CSV
                     : output->junit    ? FORM_JUNIT
                                        : FORM_TABLE;
    struct report_options options = {.plain = output->plain,
                                     .verbose = output->verbose,
                                     .memory = output->memory,
                                     .no_gate = output->no_gate,
                                     .link = link};
    struct buf text = {0};
    for (size_t i = 0; i < output->files.count; i++) {
        struct error err;
        render(&text, form_of_file(output->files.items[i]), output, subject, &options);
        if (file_write(output->files.items[i], text.data, text.size, 0644, &err))
            code = output_error(&err);
        buf_release(&text);
    }
    /* A run that never started has no table, only its cause. */
    bool only_cause = form == FORM_TABLE;
    for (size_t i = 0; i < subject.count; i++)
        only_cause &= subject.runs[i].error && !subject.runs[i].result_count;
    options.colour = output_wants_colour(STDOUT_FILENO);
    if (!only_cause)
        render(&text, form, output, subject, &options);
    else if (link)
        buf_printf(&text, "%s\n", link);
    if (only_cause || form != FORM_TABLE || !output_is_terminal(STDOUT_FILENO))
        print_failures(subject);
    return output_text(&text, code);
}

int run_output_print(const struct run_output *output, const struct run *run, const char *link)
{
    return print(output, (struct subject){run, 1, NULL}, link, run_exit_code(run, output->strict));
}

int run_output_print_variants(const struct run_output *output, const struct variant_runs *table,
                              const char *link)
{
    int code = variants_exit_code(table, output->strict);
    if (output->no_gate && (code == EXIT_REGRESSION || code == EXIT_UNDECIDED))
        code = EXIT_PASSED;
    return print(output, (struct subject){table->runs, table->count, table}, link, code);
}
