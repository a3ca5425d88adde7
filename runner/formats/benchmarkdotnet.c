/* BenchmarkDotNet's JSON reports, or else its summary table, which the console and the Markdown
 * reports share. */
#include "common/base/strlist.h"
#include "common/base/text.h"
#include "runner/formats/readers.h"
#include "runner/formats/spread.h"

static void add_allocated(struct parser *parser, struct figure figure, double value,
                          const char *unit)
{
    figure.subname = "allocated";
    figure.value = value;
    figure.unit = unit;
    figure.incidental = true;
    parser_add(parser, &figure);
}

/* "DisplayInfo" is "Type.Method: JOB(SETTINGS) [PARAMETERS]". */
static char *copy_job(const json_t *entry)
{
    const char *info = json_get_text(entry, "DisplayInfo"), *job = info ? strstr(info, ": ") : NULL;
    return job ? str_slice(job + 2, strcspn(job + 2, "[")) : NULL;
}

static void add_entry(struct parser *parser, const json_t *entry)
{
    const json_t *statistics = json_object_get(entry, "Statistics");
    const char *name = json_get_text(entry, "FullName");
    if (!name) {
        parser_fail(parser, "an entry of \"Benchmarks\" has no \"FullName\"");
        return;
    }
    char *job = copy_job(entry);
    struct figure figure = {.scope = job ? line_trim(job) : NULL, .name = name, .unit = "ns"};
    if (json_is_object(statistics))
        figure.value = parser_member_number(parser, statistics, "Mean", name);
    else
        figure.error = "it failed, and has no statistics";
    parser_add_summary(
        parser, &figure,
        (struct json_spread){.values = json_object_get(statistics, "OriginalValues")});
    if (!figure.error)
        add_allocated(parser, figure,
                      member_number(json_object_get(entry, "Memory"), "BytesAllocatedPerOperation"),
                      "B");
    free(job);
}

/* GitHub's flavour puts the first row of each group in bold. */
static void split_row(char *line, struct strlist *cells)
{
    for (char *at = line + 1, *end; (end = strchr(at, '|')); at = end + 1) {
        *end = '\0';
        char *cell = line_trim(at);
        size_t length = strlen(cell);
        bool bold = length >= 4 && text_starts_with(cell, "**") && text_ends_with(cell, "**");
        strlist_adopt(cells, bold ? str_slice(cell + 2, length - 4) : str_copy(cell));
    }
}

static size_t find_column(const struct strlist *titles, const char *title)
{
    size_t i = 0;
    while (i < titles->count && !text_equal(titles->items[i], title))
        i++;
    return i;
}

/* The columns before Mean tell the rows apart: the type, the job's settings and the parameters. */
static char *name_row(const struct strlist *titles, const struct strlist *cells)
{
    struct buf name = {0};
    size_t method = find_column(titles, "Method"), mean = find_column(titles, "Mean");
    for (size_t i = 0; i <= method; i++)
        buf_printf(&name, "%s%s", i ? "." : "", cells->items[i]);
    size_t bare_size = name.size;
    for (size_t i = method + 1; i < mean; i++)
        if (!text_equal(cells->items[i], "?"))
            buf_printf(&name, "%c%s=%s", name.size == bare_size ? '/' : ',', titles->items[i],
                       cells->items[i]);
    return buf_take(&name);
}

static void add_row(struct parser *parser, const struct strlist *titles,
                    const struct strlist *cells, size_t table)
{
    char *name = name_row(titles, cells), *scope = str_format("table%zu", table), *words[2];
    struct figure figure = {.scope = scope, .name = name};
    if (line_split(cells->items[find_column(titles, "Mean")], words, 2) != 2) {
        figure.error = "it failed, and has no mean";
        parser_add(parser, &figure);
    } else if (parser_number(parser, words[0], &figure.value)) {
        figure.unit = words[1];
        parser_add(parser, &figure);
    }
    size_t allocated = find_column(titles, "Allocated");
    double size = 0;
    if (!figure.error && allocated < cells->count) {
        if (text_equal(cells->items[allocated], "-"))
            add_allocated(parser, figure, 0, "B");
        else if (line_split(cells->items[allocated], words, 2) == 2 &&
                 parser_number(parser, words[0], &size))
            /* Its kilobyte has 1024 bytes. */
            add_allocated(parser, figure, size,
                          text_equal(words[1], "KB")   ? "KiB"
                          : text_equal(words[1], "MB") ? "MiB"
                          : text_equal(words[1], "GB") ? "GiB"
                                                       : words[1]);
    }
    free(scope);
    free(name);
}

static bool is_header(const struct strlist *cells)
{
    return find_column(cells, "Method") < find_column(cells, "Mean") &&
           strlist_has(cells, "Mean") && strlist_has(cells, "Error");
}

static void read_tables(struct parser *parser)
{
    struct strlist titles = {0};
    size_t tables = 0;
    for (char *line; (line = parser_next_line(parser));) {
        struct strlist cells = {0};
        line = line_trim(line);
        bool is_row = *line == '|', is_blank = !line[strspn(line, "|-: ")];
        if (is_row)
            split_row(line, &cells);
        if (is_header(&cells) || (*line && !is_row)) {
            strlist_release(&titles);
            titles = (struct strlist){0};
            strlist_add_all(&titles, &cells);
            tables += is_row;
        } else if (titles.count && !is_blank && cells.count != titles.count) {
            parser_fail_truncated(parser, "the end of this row");
        } else if (titles.count && !is_blank) {
            add_row(parser, &titles, &cells, tables);
        }
        strlist_release(&cells);
    }
    strlist_release(&titles);
}

void benchmarkdotnet_read(struct parser *parser)
{
    size_t before = parser->collector.added;
    parser_json_entries(parser, "Benchmarks", "DisplayInfo", add_entry);
    if (parser->collector.added == before)
        read_tables(parser);
}
