/* Several variants as one report: for a terminal or a mail with the verdict last, and as Markdown
 * with the verdict first. */
#include <stdlib.h>
#include <string.h>

#include "common/base/strmap.h"
#include "common/base/text.h"
#include "common/report/page_parts.h"
#include "common/report/remarks.h"
#include "common/report/variant_sheets.h"
#include "common/report/wording.h"

enum { MOST_INDENT = 24 };

static void put_side(const struct page *page, const char *title, int indent, const char *name,
                     const struct run_side *side)
{
    struct buf text = {0};
    struct run_side rest = *side; /* the label says its name already */
    rest.name = text_equal(side->name, name) ? NULL : side->name;
    if (!text_equal(title, name) && *side->commit)
        buf_printf(&text, "%s: ", name);
    if (*side->commit)
        wording_side(&text, &rest);
    else if (side->settings && !text_equal(side->settings, title))
        buf_puts(&text, side->settings);
    else if (!text_equal(title, name))
        buf_puts(&text, name);
    page_labelled(page, STYLE_NONE, title, text.size ? text.data : NULL, indent);
    buf_release(&text);
}

/* What each variant is, unless its name says it all. */
static void put_sides(const struct page *page, const struct standings *standings)
{
    char *const *titles = standings->titles.items;
    int indent = 4;
    for (size_t column = 0; column < standings->columns; column++) {
        int width = page_width_of(titles[column]) + 2;
        indent = width > indent && width <= MOST_INDENT ? width : indent;
    }
    const struct run *runs = standings->table->runs, *known = runs;
    for (const struct run *run = runs + standings->table->count; run-- > runs;)
        known = *run->sides[SIDE_BASE].commit ? run : known;
    for (size_t column = 0; column < standings->columns; column++)
        put_side(page, titles[column], indent, standings_name(standings, column),
                 column ? &runs[column - 1].sides[SIDE_HEAD] : &known->sides[SIDE_BASE]);
}

/* Texts that several runs have are said once. */
struct shared_texts {
    struct strmap known;
    struct shared_text {
        char *text;
        uint64_t runs; /* a bit each */
    } * items;
    size_t count;
};

/* Takes over `text`. */
static void share(struct shared_texts *texts, size_t run, char *text)
{
    size_t index = texts->count;
    if (texts->items && strmap_get(&texts->known, text, &index)) {
        free(text);
    } else {
        strmap_put(&texts->known, text, index);
        MEM_PUSH(texts->items, texts->count)->text = text;
    }
    texts->items[index].runs |= UINT64_C(1) << run;
}

enum text_kind { TEXT_ERROR, TEXT_NOTE, TEXT_METHOD };

/* Names the runs that have each text, unless all that were measured do. Releases `texts`. */
static void put_shared(const struct page *page, const struct standings *standings,
                       struct shared_texts *texts, enum text_kind kind)
{
    const struct variant_runs *table = standings->table;
    for (const struct shared_text *item = texts->items; item < texts->items + texts->count;
         item++) {
        struct buf who = {0}, line = {0};
        bool all = true;
        for (size_t i = 0; i < table->count; i++) {
            const char *title = standings->titles.items[i + 1];
            if (item->runs >> i & 1)
                buf_printf(&who, "%s%s", who.size ? ", " : "", title);
            else
                all &= kind != TEXT_ERROR && !table->runs[i].result_count;
        }
        if (kind == TEXT_ERROR) {
            page_error(page, all && table->count > 1 ? "Every variant" : who.data, item->text);
        } else {
            if (kind == TEXT_NOTE || !all)
                buf_printf(&line, "%s%s: ",
                           kind == TEXT_METHOD ? ""
                           : all               ? "Note"
                                               : "Note on ",
                           all ? "" : who.data);
            buf_puts(&line, item->text);
            page_paragraph(page, kind == TEXT_METHOD ? STYLE_FAINT : STYLE_NONE, line.data, 4);
        }
        buf_release(&who);
        buf_release(&line);
        free(item->text);
    }
    free(texts->items);
    strmap_release(&texts->known);
}

static void put_remarks(const struct page *page, const struct standings *standings)
{
    struct shared_texts errors = {0}, notes = {0};
    bool named = standings->rows.count > 1;
    for (size_t column = 0; column < standings->table->count; column++) {
        const struct run *run = &standings->table->runs[column];
        if (run->error)
            share(&errors, column, standings_error(standings, column + 1, run->error));
        for (const struct result *own = run->results; own < run->results + run->result_count;
             own++) {
            if (!own->error)
                continue;
            char *error = standings_error(standings, column + 1, own->error);
            share(&errors, column,
                  named ? str_format("%s: %s", own->name, error) : str_copy(error));
            free(error);
        }
        struct remarks remarks;
        remarks_init(&remarks, run);
        for (const struct remark *own = remarks.items; own < remarks.items + remarks.count; own++)
            share(&notes, column,
                  named ? str_format("%s: %s", buf_text(&own->subject), own->text)
                        : str_copy(own->text));
        remarks_release(&remarks);
        for (size_t i = 0; i < run->notes.count; i++)
            share(&notes, column, str_copy(run->notes.items[i]));
    }
    page_gap(page);
    put_shared(page, standings, &errors, TEXT_ERROR);
    put_shared(page, standings, &notes, TEXT_NOTE);
}

static void put_method(const struct page *page, const struct standings *standings,
                       const struct report_options *options)
{
    struct shared_texts texts = {0};
    for (size_t column = 0; column < standings->table->count; column++) {
        struct strlist method = {0};
        wording_method(&method, &standings->table->runs[column], options->no_gate);
        for (size_t i = 0; i < method.count; i++)
            share(&texts, column, str_copy(method.items[i]));
        strlist_release(&method);
    }
    page_gap(page);
    page_paragraph(page, STYLE_FAINT,
                   "One variant is proven better than another where their intervals do not "
                   "overlap. The confidence is for all intervals of the table at once.",
                   4);
    put_shared(page, standings, &texts, TEXT_METHOD);
}

static void put_body(const struct page *page, const struct standings *standings,
                     const struct report_options *options)
{
    const struct variant_runs *table = standings->table;
    put_sides(page, standings);
    variant_sheets_results(page, standings, options);
    put_remarks(page, standings);
    for (const struct run *run = table->runs; run < table->runs + table->count; run++)
        page_put_profiles(page, run);
    if (options->verbose)
        put_method(page, standings, options);
    page_put_origin(page, table->runs, table->count, options->link);
}

void report_variants_table(struct buf *out, const struct variant_runs *table,
                           const struct report_options *options)
{
    struct page page = page_for_text(out, options);
    struct standings standings;
    struct buf headline = {0};
    standings_init(&standings, table);
    standings_fit_titles(&standings, &page);
    put_body(&page, &standings, options);
    variant_sheets_score(&page, &standings, options);
    standings_headline(&headline, &standings, options->no_gate);
    enum exit_code code = variants_exit_code(table, false);
    page_gap(&page);
    page_paragraph(&page,
                   code > EXIT_REGRESSION                         ? STYLE_FAILED
                   : code == EXIT_REGRESSION && !options->no_gate ? STYLE_BAD
                                                                  : STYLE_BOLD,
                   headline.data, 4);
    buf_release(&headline);
    standings_release(&standings);
}

void report_variants_markdown(struct buf *out, const struct variant_runs *table,
                              const struct report_options *options)
{
    struct page page = page_for_markdown(out);
    struct standings standings;
    struct buf headline = {0};
    standings_init(&standings, table);
    standings_fit_titles(&standings, &page);
    standings_headline(&headline, &standings, options->no_gate);
    buf_puts(out, "### ");
    page_put(&page, STYLE_NONE, headline.data);
    buf_putc(out, '\n');
    variant_sheets_score(&page, &standings, options);
    page_gap(&page);
    put_body(&page, &standings, options);
    buf_release(&headline);
    standings_release(&standings);
}
