#include "runner/formats/format.h"

#include <strings.h>

#include "common/base/text.h"
#include "runner/formats/readers.h"

/* When "auto" tries a format. */
enum guess {
    GUESS_NEVER,
    GUESS_ALWAYS,      /* it cannot be mistaken, so that several may share one output */
    GUESS_AS_FALLBACK, /* it would also read noise, so only if nothing else matched */
};

static format_reader auto_read;

static const struct format {
    const char *name;
    format_reader *read;
    enum guess guess;
    enum harness_clock clock;
    const char *marks[2]; /* if given, "auto" skips text that contains neither */
    const char *expected; /* for the message when nothing is found */
} formats[] = {
    {"auto", auto_read, GUESS_NEVER,
     .expected = "the output of a known harness, CSV, or a line such as \"12.5 ms\"; for anything "
                 "else there "
                 "is the format regex"},
    {"data.js", datajs_read, GUESS_ALWAYS, .expected = "the data.js of github-action-benchmark"},
    {"pgbench", pgbench_read, GUESS_ALWAYS, .marks = {"tps", "transaction type"},
     .expected = "pgbench's summary, with \"tps = \""},
    {"google", google_read, GUESS_ALWAYS, .marks = {"Iterations", "\"benchmarks\""},
     .expected = "Google Benchmark's table or JSON, not all skipped"},
    {"hyperfine", hyperfine_read, GUESS_ALWAYS, .expected = "what hyperfine --export-json writes"},
    {"go", go_read, GUESS_ALWAYS, .marks = {"Benchmark", "goos:"},
     .expected = "lines such as \"BenchmarkX 100 12 ns/op\", from go test -bench",
     .clock = HARNESS_CLOCK_REAL},
    {"libtest", libtest_read, GUESS_ALWAYS, .marks = {"bench:", "running "},
     .expected = "lines such as \"test x ... bench: 12 ns/iter (+/- 1)\"",
     .clock = HARNESS_CLOCK_MONOTONIC},
    {"criterion", criterion_read, GUESS_ALWAYS, .marks = {"time:"},
     .expected = "lines such as \"x time: [11 ns 12 ns 13 ns]\"", .clock = HARNESS_CLOCK_MONOTONIC},
    {"pytest", pytest_read, GUESS_ALWAYS, .marks = {"(time in ", "\"stats\""},
     .expected = "pytest-benchmark's table, or its --benchmark-json"},
    {"jmh", jmh_read, GUESS_ALWAYS, .marks = {"Benchmark", "\"primaryMetric\""},
     .expected = "JMH's closing table, or what -rf json writes"},
    {"catch2", catch2_read, GUESS_ALWAYS, .marks = {"benchmark name"},
     .expected = "the benchmark table of Catch2's console reporter"},
    {"divan", divan_read, GUESS_ALWAYS, .marks = {"fastest"},
     .expected = "divan's table; a program needs --bench"},
    {"pyperf", pyperf_read, GUESS_ALWAYS, .marks = {"Mean +- std dev", "\"runs\""},
     .expected = "what pyperf's --output writes, or lines with \"Mean +- std dev:\""},
    {"vitest", vitest_read, GUESS_ALWAYS, .marks = {"\"groups\"", "\"assertionResults\""},
     .expected =
         "what vitest bench writes with --outputJson, or from Vitest 5 with --reporter=json"},
    {"tinybench", tinybench_read, GUESS_ALWAYS, .marks = {"Task name", "Task Name"},
     .expected = "tinybench's table(), through console.table or JSON.stringify"},
    {"mitata", mitata_read, GUESS_ALWAYS, .marks = {"p75"}, .expected = "mitata's table or JSON"},
    {"benchmark.js", benchmarkjs_read, GUESS_ALWAYS, .marks = {" ops/sec "},
     .expected = "lines such as \"sum x 1,234 ops/sec \u00b10.56% (89 runs sampled)\""},
    {"benchmarkdotnet", benchmarkdotnet_read, GUESS_ALWAYS, .marks = {"Method"},
     .expected = "BenchmarkDotNet's JSON report, or its summary table"},
    {"bmf", bmf_read, GUESS_ALWAYS,
     .expected = "JSON such as {\"x\": {\"latency\": {\"value\": 12}}}"},
    {"custom", custom_read, GUESS_ALWAYS,
     .expected = "JSON such as [{\"name\": \"x\", \"unit\": \"ms\", \"value\": 12}]"},
    {"csv", csv_read, GUESS_AS_FALLBACK,
     .expected = "a header such as \"name,value,unit\", and rows below it"},
    {"lines", lines_read, GUESS_AS_FALLBACK,
     .expected = "a line \"VALUE UNIT\" or \"NAME VALUE UNIT\", such as \"12.5 ms\""},
    {"regex", regex_read, GUESS_NEVER, .expected = "text that matches the pattern"},
};

static const struct alias {
    const char *name, *format;
    enum better better;
} aliases[] = {
    {"google-json", "google", BETTER_UNKNOWN},
    {"google-console", "google", BETTER_UNKNOWN},
    {"google-benchmark", "google", BETTER_UNKNOWN},
    {"googlecpp", "google", BETTER_UNKNOWN},
    {"gbench", "google", BETTER_UNKNOWN},
    {"golang", "go", BETTER_UNKNOWN},
    {"cargo", "libtest", BETTER_UNKNOWN},
    {"pytest-benchmark", "pytest", BETTER_UNKNOWN},
    {"bencher", "bmf", BETTER_UNKNOWN},
    {"custom-json", "custom", BETTER_UNKNOWN},
    {"customBiggerIsBetter", "custom", BETTER_HIGHER},
    {"customSmallerIsBetter", "custom", BETTER_LOWER},
    {"benchmarkjs", "benchmark.js", BETTER_UNKNOWN},
    {"datajs", "data.js", BETTER_UNKNOWN},
    {"tsv", "csv", BETTER_UNKNOWN},
};

static const struct format *find_format(const char *name, enum better *better, struct error *err)
{
    for (size_t i = 0; i < COUNT_OF(aliases); i++) {
        if (strcasecmp(aliases[i].name, name) == 0) {
            name = aliases[i].format;
            *better = aliases[i].better;
        }
    }
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (strcasecmp(formats[i].name, name) == 0)
            return &formats[i];
    struct buf names = {0};
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        buf_printf(&names, "%s%s", i ? ", " : "", formats[i].name);
    error_fill(err, ERROR_INPUT, "unknown format \"%.80s\"; did you mean \"%s\"?\nformats: %s",
               name, text_nearest(name, &formats[0].name, COUNT_OF(formats), sizeof formats[0]),
               buf_text(&names));
    buf_release(&names);
    return NULL;
}

static bool may_be(const struct format *format, const char *text)
{
    const char *const *marks = format->marks;
    return format->guess != GUESS_NEVER &&
           (!marks[0] || strstr(text, marks[0]) || (marks[1] && strstr(text, marks[1])));
}

static void auto_read(struct parser *parser)
{
    parser->guessing = true;
    bool normalise = parser->collector.normalise;
    for (size_t i = 0; i < COUNT_OF(formats) && !parser->failed; i++) {
        const struct format *format = &formats[i];
        size_t before = parser->collector.added;
        if ((format->guess == GUESS_AS_FALLBACK && before) ||
            !may_be(format, buf_text(&parser->text)))
            continue;
        parser_rewind(parser);
        parser->collector.normalise = normalise || format->read != lines_read;
        format->read(parser);
        if (parser->collector.added > before)
            parser->format = before ? "auto" : format->name;
        if (parser->collector.history.count)
            return;
    }
}

int format_check(const char *format, const char *pattern, struct error *err)
{
    enum better better = BETTER_UNKNOWN;
    const struct format *row = find_format(format, &better, err);
    if (!row)
        return -1;
    if (row->read == regex_read)
        return regex_check(pattern, err);
    return pattern ? error_set(err, ERROR_INPUT, "a pattern needs the format regex") : 0;
}

enum harness_clock format_clock(const char *format)
{
    enum better better = BETTER_UNKNOWN;
    struct error ignored;
    const struct format *row = format ? find_format(format, &better, &ignored) : NULL;
    return row ? row->clock : HARNESS_CLOCK_UNKNOWN;
}

/* `parser` has its source, pattern and err, and whether to normalise even `lines`. */
static int read_all(struct parser *parser, const char *format, const char *bytes, size_t size,
                    struct history *out)
{
    const struct format *row = find_format(format, &parser->collector.better, parser->err);
    if (!row)
        return -1;
    parser->format = row->name;
    parser->collector.normalise |= row->read != lines_read && row->read != auto_read;
    parser_init(parser, bytes, size);
    row->read(parser);
    parser_rewind(parser);
    const char *text = buf_text(&parser->text);
    if (!parser->collector.added)
        parser_fail(parser, "no result found%s; expected %s",
                    text[strspn(text, " \t\n")] ? "" : ", as it is empty", row->expected);
    if (!parser->failed)
        collector_summarise(&parser->collector, out);
    out->format = parser->format;
    parser_release(parser);
    return parser->failed ? -1 : 0;
}

int format_read(const char *format, const char *pattern, const char *source, const char *bytes,
                size_t size, struct readings *out, struct error *err)
{
    struct parser parser = {.source = source, .pattern = pattern, .err = err};
    struct history history = {0};
    int status = read_all(&parser, format, bytes, size, &history);
    if (history.count == 1) {
        *out = history.commits[0].readings;
        history.commits[0].readings = (struct readings){0};
    } else if (!status) {
        status =
            error_set(err, ERROR_INPUT, "%s: these are the results of %zu commits; use tare import",
                      source, history.count);
    }
    out->format = history.format;
    history_release(&history);
    return status;
}

int format_read_history(const char *format, const char *pattern, const char *source,
                        const char *bytes, size_t size, struct history *out, struct error *err)
{
    struct parser parser = {
        .source = source, .pattern = pattern, .err = err, .collector.normalise = true};
    return read_all(&parser, format, bytes, size, out);
}
