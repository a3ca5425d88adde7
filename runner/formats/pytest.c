/* pytest-benchmark's JSON, or else its tables. */
#include "common/base/text.h"
#include "runner/formats/readers.h"
#include "runner/formats/spread.h"

struct table {
    char *unit;             /* NULL outside a table */
    size_t columns, wanted; /* not counting the name */
    int rules;              /* one lies above the rows and one below */
    bool seen;
};

static void add_entry(struct parser *parser, const json_t *entry)
{
    const json_t *stats = json_object_get(entry, "stats");
    const char *name = json_get_text(entry, json_get_text(entry, "fullname") ? "fullname" : "name");
    if (!name) {
        parser_fail(parser, "an entry of \"benchmarks\" has no \"name\"");
        return;
    }
    double value = parser_member_number(parser, stats,
                                        json_object_get(stats, "median") ? "median" : "mean", name);
    parser_add_summary(parser, &(struct figure){.name = name, .unit = "s", .value = value},
                       (struct json_spread){.values = json_object_get(stats, "data")});
}

/* Splits a line, leaving out what stands in brackets after a figure or a title. */
static size_t split_cells(char *line, char **words)
{
    size_t count = line_split(line, words, LINE_WORDS_MAX), kept = 0;
    for (size_t i = 0; i < count && i < LINE_WORDS_MAX; i++)
        if (words[i][0] != '(' || !text_ends_with(words[i], ")"))
            words[kept++] = words[i];
    return kept;
}

static void take_header(struct parser *parser, struct table *table, char *rest)
{
    static const char *const preferred[] = {"Median", "Mean", "Min"};
    char *titles = strchr(rest, ')'), *words[LINE_WORDS_MAX];
    if (!titles)
        return;
    *titles++ = '\0';
    line_replace_copy(&table->unit, rest);
    table->columns = table->wanted = split_cells(titles, words);
    table->rules = 0;
    table->seen = true;
    for (size_t p = COUNT_OF(preferred); p-- > 0;)
        for (size_t i = 0; i < table->columns; i++)
            if (text_equal(words[i], preferred[p]))
                table->wanted = i;
    if (table->wanted == table->columns)
        parser_fail(parser, "the table has no column Median, Mean or Min");
}

static void take_row(struct parser *parser, const struct table *table, char *line)
{
    char *words[LINE_WORDS_MAX];
    size_t count = split_cells(line, words);
    if (count <= table->columns) {
        parser_fail_truncated(parser, "the end of this row");
        return;
    }
    struct figure figure = {.unit = table->unit};
    struct buf name = {0};
    for (size_t i = 0; i < count - table->columns; i++)
        buf_printf(&name, "%s%s", i ? " " : "", words[i]);
    figure.name = buf_text(&name);
    if (parser_number(parser, words[count - table->columns + table->wanted], &figure.value))
        parser_add(parser, &figure);
    buf_release(&name);
}

/* A test that fails is simply not in the results, but pytest's closing summary names it. */
static void take_failure(struct parser *parser, char *line)
{
    char *test = line_after(line, "FAILED ");
    test = test ? test : line_after(line, "ERROR ");
    if (!test || !strstr(test, "::"))
        return;
    char *cause = strstr(test, " - ");
    if (cause)
        *cause = '\0';
    char *name = strstr(test, "::");
    parser_add(parser, &(struct figure){.name = name ? name + 2 : test,
                                        .error = cause ? cause + 3 : "the test failed"});
}

void pytest_read(struct parser *parser)
{
    size_t before = parser->collector.added;
    parser_json_entries(parser, "benchmarks", "stats", add_entry);
    bool from_json = parser->collector.added > before;
    struct table table = {.seen = from_json};
    for (char *line, *rest; (line = parser_next_line(parser));) {
        if (!from_json && (rest = line_after(line, "Name (time in ")))
            take_header(parser, &table, rest);
        else if (table.unit && line_after(line, "-----"))
            line_replace_copy(&table.unit, ++table.rules == 2 ? NULL : table.unit);
        else if (table.unit && *line)
            take_row(parser, &table, line);
        else if (table.seen)
            take_failure(parser, line);
    }
    if (table.unit)
        parser_fail_truncated(parser, "the line under the table");
    free(table.unit);
}
