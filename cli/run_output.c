#include "cli/run_output.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/output.h"
#include "cli/picture.h"
#include "common/base/file.h"
#include "common/base/text.h"
#include "common/model/run_json.h"
#include "common/report/report.h"
#include "common/report/variants_json.h"
#include "verdict/judge/gate.h"
#include "verdict/judge/ranking.h"

enum form {
    FORM_TABLE,
    FORM_JSON,
    FORM_MARKDOWN,
    FORM_CSV,
    FORM_JUNIT,
    FORM_HTML,
    FORM_FLAMES,
    FORM_CHART,
    FORM_COUNT
};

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
    {".html", report_html, report_variants_html},
    {".svg", report_flames, report_variants_flames},
    {NULL, report_chart, report_variants_chart}, /* has its own flag */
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
             "also write it to FILE.html, .json, .txt, .md, .csv or .xml"},
            {"--chart", "FILE", FLAG_LIST, &output->charts, "also draw it in FILE.svg or .png"},
            {"--strict", NULL, FLAG_SWITCH, &output->strict,
             "exit 4 if a result is inconclusive or removed"},
        }};
}

void run_output_release(struct run_output *output)
{
    strlist_release(&output->files);
    strlist_release(&output->charts);
}

/* The files are those of --report, then those of --chart. */
static size_t file_count(const struct run_output *output)
{
    return output->files.count + output->charts.count;
}

static const char *file_path(const struct run_output *output, size_t index)
{
    return index < output->files.count ? output->files.items[index]
                                       : output->charts.items[index - output->files.count];
}

/* FORM_COUNT if its name has no known ending. */
static enum form file_form(const struct run_output *output, size_t index)
{
    const char *path = file_path(output, index);
    if (index >= output->files.count)
        return text_ends_with(path, ".svg") || text_ends_with(path, ".png") ? FORM_CHART
                                                                            : FORM_COUNT;
    for (enum form form = FORM_TABLE; forms[form].ending; form++)
        if (text_ends_with(path, forms[form].ending))
            return form;
    return FORM_COUNT;
}

static bool writes(const struct run_output *output, enum form form)
{
    for (size_t i = 0; i < file_count(output); i++)
        if (file_form(output, i) == form)
            return true;
    return false;
}

bool run_output_writes_files(const struct run_output *output)
{
    return file_count(output) > 0;
}

bool run_output_wants_raw(const struct run_output *output)
{
    return writes(output, FORM_JSON) || writes(output, FORM_HTML);
}

bool run_output_wants_flames(const struct run_output *output)
{
    return writes(output, FORM_FLAMES);
}

int run_output_spare(const struct run_output *output, const char *input, struct error *err)
{
    struct stat read, written;
    for (size_t i = 0; i < file_count(output); i++)
        if (stat(input, &read) == 0 && stat(file_path(output, i), &written) == 0 &&
            read.st_dev == written.st_dev && read.st_ino == written.st_ino)
            return error_set(err, ERROR_INPUT, "%s is the file that is read; choose another name",
                             file_path(output, i));
    return 0;
}

static int check_file(const struct run_output *output, size_t index, struct error *err)
{
    const char *path = file_path(output, index);
    enum form form = file_form(output, index);
    if (form == FORM_COUNT && index >= output->files.count)
        return error_set(err, ERROR_INPUT, "--chart %s: the name must end in .svg or .png", path);
    if (form == FORM_COUNT)
        return error_set(err, ERROR_INPUT,
                         "--report %s: the name must end in .html, .txt, .json, .md, .csv or "
                         ".xml%s; --chart draws a chart",
                         path, output->flames ? ", or in .svg for flame graphs" : "");
    if (form == FORM_FLAMES && !output->flames)
        return error_set(err, ERROR_INPUT,
                         "--report %s would be flame graphs, which this command does not write; "
                         "--chart draws a chart",
                         path);
    for (size_t i = 0; i < index; i++)
        if (text_equal(file_path(output, i), path) && file_form(output, i) != form)
            return error_set(err, ERROR_INPUT, "--report and --chart both name %s", path);
    return text_ends_with(path, ".png") ? picture_check_png(path, err) : 0;
}

int run_output_check(const struct run_output *output, struct error *err)
{
    if (output->json + output->markdown + output->csv + output->junit + output->plain > 1)
        return error_set(err, ERROR_INPUT,
                         "choose one of --json, --markdown, --csv, --junit and --plain; "
                         "--report FILE writes more");
    for (size_t i = 0; i < file_count(output); i++)
        if (check_file(output, i, err))
            return -1;
    /* If this run never gets as far as writing them, an older run's must not pass for its own. */
    struct stat info;
    for (size_t i = 0; i < file_count(output); i++)
        if (lstat(file_path(output, i), &info) == 0 && S_ISREG(info.st_mode))
            unlink(file_path(output, i));
    return 0;
}

static void put_json(struct buf *out, const struct run_output *output, struct subject subject,
                     bool raw, const char *link)
{
    json_t *object = subject.table ? variants_report_to_json(subject.table, raw, output->no_gate)
                                   : run_to_json(subject.runs, raw);
    if (output->more)
        json_object_update_missing(object, output->more);
    if (link)
        json_object_set_new(object, "url", json_text(link));
    json_append(out, object, !output->samples);
    buf_putc(out, '\n');
}

static void render(struct buf *out, enum form form, struct subject subject,
                   const struct report_options *options)
{
    if (subject.table)
        forms[form].write_variants(out, subject.table, options);
    else
        forms[form].write(out, subject.runs, options);
}

/* A saved run keeps its samples, so that `tare report` can judge them again. */
static int write_file(const struct run_output *output, size_t index, struct subject subject,
                      const struct report_options *options, struct error *err)
{
    const char *path = file_path(output, index);
    struct buf contents = {0};
    if (file_form(output, index) == FORM_JSON)
        put_json(&contents, output, subject, true, options->link);
    else
        render(&contents, file_form(output, index), subject, options);
    int status = text_ends_with(path, ".png") ? picture_to_png(&contents, err) : 0;
    if (!status)
        status = file_write(path, contents.data, contents.size, 0644, err);
    buf_release(&contents);
    return status;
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
    struct error err;
    for (size_t i = 0; i < file_count(output); i++)
        if (write_file(output, i, subject, &options, &err))
            code = output_error(&err);
    /* A run that never started has no table, only its cause. */
    bool only_cause = form == FORM_TABLE;
    for (size_t i = 0; i < subject.count; i++)
        only_cause &= subject.runs[i].error && !subject.runs[i].result_count;
    options.colour = output_wants_colour(STDOUT_FILENO);
    if (form == FORM_JSON)
        put_json(&text, output, subject, output->samples, link);
    else if (!only_cause)
        render(&text, form, subject, &options);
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
