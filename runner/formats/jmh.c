/* JMH's JSON, or else the table that closes its output. The mode is the scope, so it is prefixed to
 * a name only if the benchmark ran in several. */
#include <math.h>

#include "common/base/strlist.h"
#include "common/base/text.h"
#include "runner/formats/number.h"
#include "runner/formats/readers.h"
#include "runner/formats/spread.h"

static const char *const modes[] = {"thrpt", "avgt", "sample", "ss"};

void jmh_add_secondary(struct parser *parser, struct figure figure, const char *label)
{
    static const char old_mark[] = "\u00b7";
    figure.subname = label + (text_starts_with(label, old_mark) ? strlen(old_mark) : 0);
    figure.incidental = true;
    /* The collector's figures are costs, even those that are rates. */
    if (text_starts_with(figure.subname, "gc."))
        figure.better = BETTER_LOWER;
    if (figure.unit)
        parser_add(parser, &figure);
}

/* The mode "sample" times single calls, and gives [time, calls] for each fork and iteration. */
static double count_sampled(const json_t *metric)
{
    double count = 0;
    size_t i = 0, j = 0, k = 0;
    json_t *fork = NULL, *iteration = NULL, *bin = NULL;
    json_array_foreach (json_object_get(metric, "rawDataHistogram"), i, fork)
        json_array_foreach (fork, j, iteration)
            json_array_foreach (iteration, k, bin)
                count += json_number_value(json_array_get(bin, 1));
    return count;
}

static void add_entry(struct parser *parser, json_t *entry)
{
    json_t *metric = json_object_get(entry, "primaryMetric");
    const char *label = json_get_text(entry, "benchmark");
    struct figure figure = {.scope = json_get_text(entry, "mode"),
                            .unit = json_get_text(metric, "scoreUnit")};
    if (!label || !figure.unit) {
        parser_fail(parser,
                    "an entry has no \"benchmark\", or no \"primaryMetric\" with a \"scoreUnit\"");
        return;
    }
    struct buf name = {0};
    buf_puts(&name, label);
    name_append_params(&name, json_object_get(entry, "params"));
    figure.name = buf_text(&name);
    figure.value = parser_member_number(parser, metric, "score", figure.name);
    parser_add_summary(parser, &figure,
                       (struct json_spread){json_object_get(metric, "rawData"),
                                            json_object_get(metric, "scorePercentiles"),
                                            count_sampled(metric)});
    json_object_foreach (json_object_get(entry, "secondaryMetrics"), label, metric) {
        figure.unit = json_get_text(metric, "scoreUnit");
        figure.value = member_number(metric, "score");
        jmh_add_secondary(parser, figure, label);
    }
    buf_release(&name);
}

static bool take_header(struct strlist *params, char **words, size_t count)
{
    if (count < 6 || !text_equal(words[0], "Benchmark") || !text_equal(words[count - 5], "Mode") ||
        !text_equal(words[count - 1], "Units"))
        return false;
    strlist_release(params);
    for (size_t i = 1; i < count - 5; i++)
        strlist_adopt(params, str_slice(words[i] + 1, strcspn(words[i] + 1, ")")));
    return true;
}

static size_t find_mode(char **words, size_t from, size_t count)
{
    for (size_t at = from; at < count; at++)
        for (size_t i = 0; i < COUNT_OF(modes); i++)
            if (text_equal(words[at], modes[i]))
                return at;
    return 0;
}

/* `words` are "[COUNT] SCORE [± ERROR] UNIT". JMH prints in the locale, but never groups digits. */
static void read_score(struct parser *parser, char **words, size_t count, struct figure *figure)
{
    double value = 0;
    if (count < 2 || number_read(words[count - 1], ',', &value) != NUMBER_NONE ||
        text_equal(words[count - 1], "\u00b1") ||
        (parser_line_lacks_newline(parser) && !text_ends_with(words[count - 1], "/op") &&
         unit_better(words[count - 1]) != BETTER_HIGHER)) {
        parser_fail_truncated(parser, "the end of this row");
        return;
    }
    figure->unit = words[count - 1];
    char *score =
        words[count >= 4 && !text_equal(words[count - 3], "\u2248") ? count - 4 : count - 2];
    if (count >= 3 &&
        (text_equal(words[count - 3], "\u2248") || text_equal(words[count - 3], "?")) &&
        !strpbrk(words[count - 2], ".,")) {
        figure->value = NAN;
        figure->error = "JMH printed only the order of magnitude; use -rf json, or a finer -tu";
        return;
    }
    if (strchr(score, ','))
        *strchr(score, ',') = '.';
    parser_number(parser, score, &figure->value);
}

static void take_row(struct parser *parser, const struct strlist *params, char **words,
                     size_t count)
{
    size_t mode = find_mode(words, 1 + params->count, count);
    if (!mode)
        return;
    struct figure figure = {.scope = words[mode]};
    read_score(parser, words + mode + 1, count - mode - 1, &figure);
    char *label = strchr(words[0], ':');
    if (label)
        *label++ = '\0';
    struct buf name = {0};
    buf_puts(&name, words[0]);
    size_t bare_size = name.size;
    for (size_t i = 1; i < mode; i++) {
        /* A value with a space in it leaves no way to tell whose it is. */
        bool aligned = mode - 1 == params->count;
        if (!text_equal(words[i], "N/A"))
            buf_printf(&name, "%c%s%s%s", name.size == bare_size ? '/' : ',',
                       aligned ? params->items[i - 1] : "", aligned ? "=" : "", words[i]);
    }
    figure.name = buf_text(&name);
    if (!label)
        parser_add(parser, &figure);
    else if (!figure.error)
        jmh_add_secondary(parser, figure, label);
    buf_release(&name);
}

/* A benchmark that throws is in neither the table nor the JSON, and JMH still exits with 0. */
static void read_text(struct parser *parser, bool from_json)
{
    struct strlist params = {0};
    char *running = NULL;
    bool in_table = false;
    for (char *line, *rest; (line = parser_next_line(parser));) {
        if ((rest = line_after(line, "# Benchmark:"))) {
            line_replace_copy(&running, rest);
            in_table = false;
        } else if (running && (strstr(line, "<failure") || strstr(line, "<forked VM failed"))) {
            parser_add(parser, &(struct figure){.name = running, .error = "the benchmark failed"});
        } else if (!from_json) {
            char *words[LINE_WORDS_MAX];
            size_t count = line_split(line, words, COUNT_OF(words));
            if (count <= COUNT_OF(words) && take_header(&params, words, count))
                in_table = true;
            else if (count <= COUNT_OF(words) && in_table)
                take_row(parser, &params, words, count);
        }
    }
    if (running && !in_table && !from_json)
        parser_fail_truncated(parser, "JMH's closing table");
    free(running);
    strlist_release(&params);
}

void jmh_read(struct parser *parser)
{
    size_t before = parser->collector.added, i = 0, j = 0;
    json_t *document = NULL, *entry = NULL;
    json_array_foreach (parser_json(parser), i, document) {
        if (!json_object_get(json_array_get(document, 0), "primaryMetric"))
            continue;
        json_array_foreach (document, j, entry)
            add_entry(parser, entry);
    }
    read_text(parser, parser->collector.added > before);
}
