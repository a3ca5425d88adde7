#include <stdlib.h>
#include <string.h>

#include "cli/commands.h"
#include "cli/local.h"
#include "cli/output.h"
#include "cli/progress.h"
#include "cli/run_output.h"
#include "cli/time_table.h"
#include "common/base/text.h"
#include "runner/formats/format.h"

struct time_flags {
    struct strlist prepares, params, lists, ranges;
    const char *step;
};

static int read_scan(struct scan *scan, const struct time_flags *given, struct error *err)
{
    for (size_t i = 0; i < given->params.count; i++) {
        char *name = given->params.items[i], *equals = strchr(name, '=');
        if (!equals)
            return error_set(err, ERROR_INPUT, "--param takes NAME=VALUES, as in size=8,64,512");
        *equals = '\0';
        if (scan_add_list(scan, name, equals + 1, err))
            return -1;
    }
    for (char **words = given->lists.items; words && *words; words += 2)
        if (scan_add_list(scan, words[0], words[1], err))
            return -1;
    for (char **words = given->ranges.items; words && *words; words += 3)
        if (scan_add_range(scan, words[0], words[1], words[2], given->step, err))
            return -1;
    if (given->step && !given->ranges.count)
        return error_set(err, ERROR_INPUT, "--parameter-step-size needs --parameter-scan");
    return 0;
}

static int check_format(const struct command_table *commands, struct error *err)
{
    if (commands->pattern && !text_equal(commands->format, "regex"))
        return error_set(err, ERROR_INPUT, "--pattern needs --format regex");
    if (!commands->format || text_equal(commands->format, "time"))
        return 0;
    return format_check(commands->format, commands->pattern, err) ? error_wrap(err, "--format") : 0;
}

static int measure(struct local *local, const struct command_table *commands,
                   struct run_output *output)
{
    struct progress progress = {0};
    struct variant_runs table = {0};
    local->options.progress = progress_show;
    local->options.progress_context = &progress;
    commands_run(&local->options, commands, &table, &local->log);
    progress_clear(&progress);
    output->no_gate = !local->options.measure.has_threshold;
    return local_print_table(output, &table);
}

int time_main(int argc, char **argv)
{
    struct local local;
    struct run_output output;
    struct time_flags given = {0};
    struct command_table commands = {0};
    local_init(&local, NULL);
    run_output_init(&output);
    const struct flag flags[] = {
        {"--prepare", "COMMAND", FLAG_LIST, &given.prepares,
         "run this, untimed, before each run; once, or once for each command"},
        {"--param", "NAME=VALUES", FLAG_LIST, &given.params,
         "fill {NAME} with each of 8,64,512 or 1..8 or 0..100:25; may be repeated"},
        {"--parameter-list", "NAME VALUES", FLAG_WORDS, &given.lists, "the same, as in hyperfine"},
        {"--parameter-scan", "NAME MIN MAX", FLAG_WORDS, &given.ranges, "likewise"},
        {"--parameter-step-size", "STEP", FLAG_TEXT, &given.step, "for --parameter-scan"},
        {"--format", "NAME", FLAG_TEXT, &commands.format,
         "compare the figures that the commands print, and not their times"},
        {"--pattern", "REGEX", FLAG_TEXT, &commands.pattern, "for --format regex"},
        {"--timeout", "5m", FLAG_DURATION, &commands.timeout_ms, "of one run of a command"},
        {"--pairs", "N", FLAG_NUMBER, &local.pairs, "exactly N pairs, with no early stop"},
        {"--samples", NULL, FLAG_SWITCH, &output.samples, "add the raw samples to the JSON"},
        {"--log", "FILE", FLAG_TEXT, &local.log_file, "write what the warm-up prints to FILE"},
        {0},
    };
    const struct usage usage = {
        "time [NAME=]COMMAND... [options]",
        "Compares commands in this folder, with no repository and no tare.yml. The first is the\n"
        "baseline. One command with a parameter is compared across that parameter's values.\n"
        "It exits with 0 whichever is slower, unless --threshold is given.",
        1,
        SIZE_MAX,
        {flags, local.judging_flags, output.flags}};
    struct buf line = {0};
    buf_puts(&line, "tare");
    for (int i = 0; i < argc; i++) {
        buf_putc(&line, ' ');
        text_append_quoted(&line, argv[i]);
    }
    commands.repeat = line.data;
    struct error err;
    struct scan scan = {0};
    struct strlist words = {0};
    int code = args_parse(&usage, argc, argv, &words);
    if (code == ARGS_GO_ON && (check_format(&commands, &err) || read_scan(&scan, &given, &err) ||
                               time_table_fill(&commands, &words, &given.prepares, &scan, &err) ||
                               run_output_check(&output, &err) || local_prepare(&local, &err)))
        code = output_error(&err);
    if (code == ARGS_GO_ON)
        code = measure(&local, &commands, &output);
    struct strlist *lists[] = {&words, &given.prepares, &given.params, &given.lists, &given.ranges};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        strlist_release(lists[i]);
    scan_release(&scan);
    command_table_release(&commands);
    buf_release(&line);
    run_output_release(&output);
    local_release(&local);
    return code;
}
