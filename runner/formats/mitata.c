/* mitata's JSON, or else its table, plain or in Markdown. The group is the scope. */
#include "common/base/text.h"
#include "runner/formats/readers.h"
#include "runner/formats/spread.h"

static void add_run(struct parser *parser, const char *group, const json_t *run)
{
    const json_t *error = json_object_get(run, "error");
    struct figure figure = {.scope = group, .name = json_get_text(run, "name"), .unit = "ns"};
    if (!figure.name) {
        parser_fail(parser, "an entry of \"runs\" has no \"name\"");
        return;
    }
    const char *message = json_get_text(error, "message");
    if (error)
        figure.error = message && *message ? message : "it threw";
    else
        figure.value =
            parser_member_number(parser, json_object_get(run, "stats"), "avg", figure.name);
    parser_add_summary(
        parser, &figure,
        (struct json_spread){.values = json_object_get(json_object_get(run, "stats"), "samples")});
}

static void add_document(struct parser *parser, const json_t *document)
{
    const json_t *layout = json_object_get(document, "layout");
    size_t i = 0, j = 0;
    json_t *benchmark = NULL, *run = NULL;
    json_array_foreach (json_object_get(document, "benchmarks"), i, benchmark) {
        double index = member_number(benchmark, "group");
        const json_t *group = index >= 0 && index < (double)json_array_size(layout)
                                  ? json_array_get(layout, (size_t)index)
                                  : NULL;
        json_array_foreach (json_object_get(benchmark, "runs"), j, run)
            add_run(parser, json_get_text(group, "name"), run);
    }
}

/* Cuts the last word off `text`, and returns it. */
static char *cut_last_word(char *text)
{
    char *space = strrchr(line_trim(text), ' ');
    if (!space)
        return NULL;
    *space = '\0';
    return space + 1;
}

static void take_row(struct parser *parser, const char *group, char *line)
{
    struct figure figure = {.scope = group};
    char *end = NULL, *number = NULL;
    if ((end = strstr(line, " error: "))) {
        *end = '\0';
        figure.error = line_trim(end + strlen(" error: "));
    } else if ((end = strstr(line, "s/iter"))) {
        end[1] = '\0';
        figure.unit = cut_last_word(line);
        number = figure.unit ? cut_last_word(line) : NULL;
        if (!number || !parser_number(parser, number, &figure.value))
            return;
    } else {
        return;
    }
    figure.name = line_trim(line);
    parser_add(parser, &figure);
}

/* Leaves a row of Markdown as the plain table has it, but for the columns after the first two. */
static void drop_markdown(char *line)
{
    if (*line != '|')
        return;
    for (char *at = line; (at = strpbrk(at, "|`")); at++)
        *at = ' ';
}

static void read_table(struct parser *parser)
{
    char *group = NULL;
    bool in_table = false;
    for (char *line, *rest; (line = parser_next_line(parser));) {
        bool is_title = *line == '|' && strstr(line, " avg | ") && strstr(line, " p75 | ");
        if (is_title)
            line[1 + strcspn(line + 1, "|")] = '\0';
        drop_markdown(line);
        in_table |= is_title || (text_starts_with(line, "benchmark ") && strstr(line, "(min "));
        if (in_table && (rest = line_after(line, "\u2022")))
            line_replace_copy(&group, line_trim(rest));
        else if (in_table)
            take_row(parser, group, line);
    }
    free(group);
}

void mitata_read(struct parser *parser)
{
    size_t before = parser->collector.added, i = 0;
    json_t *document = NULL;
    json_array_foreach (parser_json(parser), i, document)
        if (json_object_get(document, "layout"))
            add_document(parser, document);
    if (parser->collector.added == before)
        read_table(parser);
}
