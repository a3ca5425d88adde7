/* `tare report`: a saved run or table of variants, shown again and perhaps judged again. */
#include <math.h>
#include <string.h>
#include <time.h>

#include "cli/commands.h"
#include "cli/output.h"
#include "cli/run_output.h"
#include "common/base/file.h"
#include "common/base/text.h"
#include "common/model/run_json.h"
#include "common/report/gate_json.h"
#include "runner/compare/advice.h"
#include "runner/formats/decode.h"
#include "verdict/judge/result.h"

struct saved {
    const char *name; /* for messages */
    json_t *json;
    struct variant_runs table; /* one run alone has no baseline */
};

/* The first line that opens an object, or NULL: a log may have progress lines around the JSON. */
static const char *find_object(const char *text)
{
    for (const char *line = text; line; line = strchr(line, '\n')) {
        line += strspn(line, " \t\n");
        if (*line == '{')
            return line;
    }
    return NULL;
}

static int parse(struct saved *saved, const struct buf *text, struct error *err)
{
    const char *all = buf_text(text), *start = all[strspn(all, " \t\n")] == '[' ? NULL : all;
    if (!start || !(start = find_object(all)))
        return error_set(err, ERROR_INPUT,
                         "%s is not a saved run: save one with --json or --report FILE.json",
                         saved->name);
    if (json_check_cost(saved->name, all, text->size, err))
        return -1;
    json_error_t problem;
    saved->json = json_loads(start, JSON_DISABLE_EOF_CHECK, &problem);
    for (const char *at = all; at < start; at++)
        problem.line += *at == '\n';
    if (!saved->json)
        return error_set(err, ERROR_INPUT, "%s:%d: not valid JSON: %s", saved->name, problem.line,
                         problem.text);
    if (find_object(start + problem.position))
        return error_set(err, ERROR_INPUT,
                         "%s holds several runs, as --each prints them; give one at a time",
                         saved->name);
    return 0;
}

/* An older server's run has no date of its own, but the time at which it was started. */
static void date_from_server(struct run *run, const json_t *json)
{
    time_t started = (time_t)(json_get_integer(json, "started_ms") / 1000);
    struct tm parts;
    char date[32];
    if (!run->measured_at && started > 0 && gmtime_r(&started, &parts) &&
        strftime(date, sizeof date, "%Y-%m-%dT%H:%M:%SZ", &parts))
        run->measured_at = str_copy(date);
}

static int check_names(const struct variant_runs *table, struct error *err)
{
    for (size_t i = 0; i < table->count; i++)
        for (size_t before = 0; before <= i; before++)
            if (text_equal(table->runs[i].variant,
                           before ? table->runs[before - 1].variant : table->baseline))
                return error_set(err, ERROR_INPUT, "two columns are named \"%s\"",
                                 table->runs[i].variant);
    return 0;
}

/* The reader takes a member of the wrong type for a missing one, which would misreport a file that
 * another program has rewritten. */
static int check_types(const json_t *run, struct error *err)
{
    static const char *const figures[] = {"base", "head", "change",   "compare",
                                          "low",  "high", "threshold"};
    size_t index = 0;
    const json_t *result = NULL;
    json_array_foreach (json_object_get(run, "results"), index, result) {
        const char *better = json_get_text(result, "better"), *wrong = NULL;
        for (size_t i = 0; i < COUNT_OF(figures); i++)
            wrong = json_is_string(json_object_get(result, figures[i])) ? figures[i] : wrong;
        if (wrong || json_is_real(json_object_get(result, "pairs")))
            return error_set(err, ERROR_INPUT, "\"%s\" of \"%s\" must be a %snumber",
                             wrong ? wrong : "pairs", json_get_text(result, "name"),
                             wrong ? "" : "whole ");
        if (better && better_from_name(better) == BETTER_UNKNOWN)
            return error_set(err, ERROR_INPUT,
                             "\"better\" of \"%s\" must be \"lower\" or \"higher\"",
                             json_get_text(result, "name"));
    }
    return 0;
}

static int load(struct saved *saved, const char *path, struct error *err)
{
    struct buf bytes = {0}, text = {0};
    int status = file_read(text_equal(path, "-") ? "/dev/stdin" : path, &bytes, err);
    if (!status) {
        decode_text(&text, buf_text(&bytes), bytes.size);
        status = parse(saved, &text, err);
    }
    buf_release(&bytes);
    buf_release(&text);
    if (status)
        return -1;
    if (json_array_size(json_object_get(saved->json, "variants"))) {
        status = variant_runs_from_json(&saved->table, saved->json, err) ||
                 check_names(&saved->table, err);
    } else {
        struct run *run = MEM_PUSH(saved->table.runs, saved->table.count);
        status = run_from_json(run, saved->json, err);
        date_from_server(run, saved->json);
    }
    const json_t *runs = json_object_get(saved->json, "variants");
    for (size_t i = 0; !status && i < saved->table.count; i++)
        status = check_types(saved->table.baseline ? json_array_get(runs, i) : saved->json, err);
    return status ? error_wrap(err, "%s is not a saved run", saved->name) : 0;
}

/* A file that was edited by hand must not pass on the word of its "verdict" alone. */
static void trust_results(struct run *run)
{
    if (run->state == RUN_DONE && run_worst_verdict(run) < run->verdict)
        run->verdict = run_worst_verdict(run);
}

static int judge(struct saved *saved, double threshold, struct error *err)
{
    struct variant_runs *table = &saved->table;
    for (struct run *run = table->runs; run < table->runs + table->count; run++) {
        if (run->state != RUN_DONE)
            continue;
        if (!judge_again(run, threshold))
            return error_set(err, ERROR_INPUT,
                             "%s lacks the samples that --threshold judges again. Save a run with "
                             "--report FILE.json or --json --samples, or fetch a server's with "
                             "?samples=1",
                             saved->name);
        run->verdict = run_worst_verdict(run);
        advice_renew(run);
        strlist_adopt(
            &run->notes,
            str_format("Judged again at a threshold of %g%%, from the saved samples.", threshold));
    }
    /* These are a server's summary of the verdicts as they were. */
    static const char *const outdated[] = {"counts", "worst", "also_regressed"};
    for (size_t i = 0; i < COUNT_OF(outdated); i++)
        json_object_del(saved->json, outdated[i]);
    return 0;
}

/* A server's run may have been accepted, which only the server's members say. */
static int print_run(struct saved *saved, struct run_output *output, const char *link)
{
    struct run *run = saved->table.runs;
    struct accepted_losses losses = {0};
    accepted_losses_from_json(&losses, json_object_get(saved->json, "accepted_losses"));
    struct gate_answer answer = gate_judge(run, output->strict, &losses);
    accepted_losses_release(&losses);
    if (answer.outcome == GATE_ACCEPTED)
        strlist_add(&run->notes, "The regression was accepted on the server, so it passes.");
    if (json_object_get(saved->json, "gate"))
        json_object_set_new(saved->json, "gate", gate_to_json(answer));
    int code = run_output_print(output, run, link);
    return code == (int)run_exit_code(run, output->strict) ? (int)answer.exit_code : code;
}

static int report(const char *path, struct run_output *output, double threshold)
{
    struct error err;
    struct saved saved = {.name = text_equal(path, "-") ? "standard input" : path};
    int status = run_output_spare(output, text_equal(path, "-") ? "/dev/stdin" : path, &err) ||
                 run_output_check(output, &err) || load(&saved, path, &err);
    for (size_t i = 0; !status && i < saved.table.count; i++)
        trust_results(&saved.table.runs[i]);
    if (!status && !isnan(threshold))
        status = judge(&saved, threshold, &err);
    output->no_gate = isnan(threshold) && json_is_false(json_object_get(saved.json, "gated"));
    output->more = saved.json;
    const char *link = json_get_text(saved.json, "url");
    if (link && !text_starts_with(link, "http://") && !text_starts_with(link, "https://"))
        link = NULL;
    int code = status                 ? output_error(&err)
               : saved.table.baseline ? run_output_print_variants(output, &saved.table, link)
                                      : print_run(&saved, output, link);
    variant_runs_release(&saved.table);
    json_decref(saved.json);
    return code;
}

int report_main(int argc, char **argv)
{
    struct run_output output;
    run_output_init(&output);
    output.flames = true;
    double threshold = NAN;
    const struct flag flags[] = {
        {"--threshold", "2%", FLAG_PERCENT, &threshold,
         "judge the samples again, with this as the smallest loss that fails"},
        {"--samples", NULL, FLAG_SWITCH, &output.samples, "keep the raw samples in --json"},
        {0}};
    const struct usage usage = {
        "report RUN.json [options]",
        "Shows a saved run or table of variants in any form, without measuring. RUN.json is what\n"
        "--json or --report FILE.json wrote, or a run from a server's API; - is standard input.\n"
        "The exit code is that of its verdict.",
        1,
        1,
        {flags, output.flags}};
    struct strlist words = {0};
    int code = args_parse(&usage, argc, argv, &words);
    if (code == ARGS_GO_ON)
        code = report(words.items[0], &output, threshold);
    strlist_release(&words);
    run_output_release(&output);
    return code;
}
