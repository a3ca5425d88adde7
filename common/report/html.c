/* The report as one page that opens from a file. It is the dashboard's own code: web/report.js and
 * the modules that it imports stand in an import map as data: URLs, beside the styles and the run.
 * Its policy lets it fetch nothing. Where scripts do not run, as in a mail's preview, the text
 * table shows instead. */
#include <stdlib.h>
#include <string.h>

#include "common/base/base64.h"
#include "common/base/embedded.h"
#include "common/base/text.h"
#include "common/model/profile.h"
#include "common/model/run_json.h"
#include "common/report/facts.h"
#include "common/report/report.h"
#include "common/report/variants_json.h"
#include "common/report/xml.h"

static const char entry[] = "web/report.js";

/* A relative import as a path in the source tree, which the caller frees. */
static char *resolve(const char *importer, const char *relative, size_t size)
{
    struct buf path = {0};
    buf_append(&path, importer, (size_t)(strrchr(importer, '/') - importer));
    const char *end = relative + size;
    for (; text_starts_with(relative, "../"); relative += strlen("../"))
        buf_truncate(&path, (size_t)(strrchr(path.data, '/') - path.data));
    relative += text_starts_with(relative, "./") ? strlen("./") : 0;
    buf_printf(&path, "/%.*s", (int)(end - relative), relative);
    return buf_take(&path);
}

/* A data: URL has no folder, so each import gets its module's name in the map. Those of JSDoc
 * comments, which end in no semicolon, are only types. */
static void add_module(json_t *imports, struct strlist *paths, const char *path)
{
    static const char opening[] = " from \".";
    struct buf source = {0}, url = {0};
    const char *rest = embedded_find(path)->bytes;
    for (const char *found; (found = strstr(rest, opening));) {
        const char *relative = found + strlen(opening) - 1;
        size_t size = strcspn(relative, "\"");
        buf_append(&source, rest, (size_t)(relative - rest));
        char *imported = resolve(path, relative, size);
        buf_puts(&source, imported);
        if (text_starts_with(relative + size, "\";") && !strlist_has(paths, imported))
            strlist_add(paths, imported);
        free(imported);
        rest = relative + size;
    }
    buf_puts(&source, rest);
    buf_puts(&url, "data:text/javascript;charset=utf-8;base64,");
    base64_encode(&url, source.data, source.size);
    json_object_set_new(imports, path, json_string(url.data));
    buf_release(&source);
    buf_release(&url);
}

static json_t *import_map(void)
{
    json_t *imports = json_object();
    struct strlist paths = {0};
    strlist_add(&paths, entry);
    for (size_t i = 0; i < paths.count; i++)
        add_module(imports, &paths, paths.items[i]);
    strlist_release(&paths);
    return json_pack("{so}", "imports", imports);
}

/* Takes over `value`. With no "<" left, no text in it can end the element or open a comment. */
static void put_script(struct buf *out, const char *attributes, json_t *value)
{
    struct buf text = {0};
    json_append(&text, value, false);
    buf_printf(out, "<script %s>", attributes);
    for (const char *at = text.data; *at; at++)
        buf_append(out, *at == '<' ? "\\u003c" : at, *at == '<' ? strlen("\\u003c") : 1);
    buf_puts(out, "</script>\n");
    buf_release(&text);
}

static json_t *facts_to_json(const struct run *runs, size_t count)
{
    json_t *list = json_array();
    struct facts facts;
    facts_init(&facts, runs, count);
    for (int fact = 0; fact < FACT_COUNT; fact++)
        json_array_append_new(list, json_pack("[s% o]", fact_labels[fact],
                                              strcspn(fact_labels[fact], ":"),
                                              json_text(facts.texts[fact])));
    facts_release(&facts);
    return list;
}

/* Takes over `report`, which is a Report of web/report.js. */
static void put_page(struct buf *out, json_t *report, const char *text_table)
{
    static const char *const styles[] = {"web/styles/theme.css", "web/styles/page.css",
                                         "web/styles/controls.css", "web/styles/tables.css",
                                         "web/styles/charts.css"};
    buf_puts(out, "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
                  "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
                  "script-src 'unsafe-inline' data:; style-src 'unsafe-inline'\">\n"
                  "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
                  "<meta name=\"color-scheme\" content=\"light dark\">\n<title>");
    xml_append_text(out, json_get_text(report, "headline"));
    buf_puts(out, "</title>\n<style>\n");
    for (size_t i = 0; i < COUNT_OF(styles); i++)
        buf_puts(out, embedded_find(styles[i])->bytes);
    buf_puts(out, "</style>\n<main aria-busy=\"true\"><pre style=\"max-height: none\">");
    xml_append_text(out, text_table);
    buf_puts(out, "</pre></main>\n<p id=\"announcer\" class=\"unseen\" role=\"status\"></p>\n");
    put_script(out, "type=\"application/json\" id=\"report\"", report);
    put_script(out, "type=\"importmap\"", import_map());
    buf_printf(out, "<script type=\"module\">import \"%s\";</script>\n</html>\n", entry);
}

/* The page draws the profile's stacks, but not the samples. */
static void add_stacks(json_t *object, const struct run *run)
{
    json_object_set_new(object, "profiles", profiles_to_json(run, true));
}

/* Adds where the runs were measured and what repeating them needs. Returns `report`. */
static json_t *with_origin(json_t *report, const struct run *runs, size_t count, const char *link)
{
    json_object_set_new(report, "facts", facts_to_json(runs, count));
    json_object_set_new(report, "repeat_condition", json_text(facts_repeat_condition(runs, count)));
    json_object_set_new(report, "url", json_text(link));
    return report;
}

void report_html(struct buf *out, const struct run *run, const struct report_options *options)
{
    struct buf headline = {0}, text = {0};
    report_headline(&headline, run);
    report_table(&text, run, &(struct report_options){.link = options->link});
    json_t *object = run_to_json(run, false);
    add_stacks(object, run);
    put_page(
        out,
        with_origin(json_pack("{so ss so}", "headline", json_text(headline.data), "status",
                              verdict_names[run->state == RUN_DONE ? run->verdict : VERDICT_FAILED],
                              "run", object),
                    run, 1, options->link),
        text.data);
    buf_release(&headline);
    buf_release(&text);
}

void report_variants_html(struct buf *out, const struct variant_runs *table,
                          const struct report_options *options)
{
    struct buf text = {0};
    report_variants_table(
        &text, table, &(struct report_options){.no_gate = options->no_gate, .link = options->link});
    json_t *object = variants_report_to_json(table, false, options->no_gate);
    enum verdict worst = VERDICT_UNCHANGED;
    for (size_t i = 0; i < table->count; i++) {
        const struct run *run = &table->runs[i];
        enum verdict own = run->state == RUN_DONE ? run->verdict : VERDICT_FAILED;
        if (own < worst && own <= (options->no_gate ? VERDICT_FAILED : VERDICT_INCONCLUSIVE))
            worst = own;
        add_stacks(json_array_get(json_object_get(object, "variants"), i), run);
    }
    put_page(out,
             with_origin(json_pack("{sO ss so}", "headline", json_object_get(object, "headline"),
                                   "status", verdict_names[worst], "table", object),
                         table->runs, table->count, options->link),
             text.data);
    buf_release(&text);
}
