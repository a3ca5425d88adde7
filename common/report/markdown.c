/* The report for a pull request or a job summary, with the verdict first. */
#include "common/report/markdown.h"

#include <math.h>

#include "common/model/profile.h"
#include "common/report/facts.h"
#include "common/report/grid.h"
#include "common/report/inert.h"
#include "common/report/remarks.h"
#include "common/report/report.h"
#include "common/report/wording.h"

enum {
    OPEN_ROWS_MAX = 20, /* with more results than this, those that did not move are folded away */
    SUMMARY_BYTES = 1000 * 1000, /* GitHub drops a job summary of over 1 MiB */
    SHORTEST_ROW_BYTES = 24,
    SHORTEST_TEXT_BYTES = 64,
    SHORT_HASH = 10,
    FUNCTIONS_SHOWN = 5,
};

/* One attempt at fitting the report. */
struct page {
    struct buf text;
    const struct markdown_options *options;
    const struct run *run;
    struct run shown;  /* borrows from `run` the results and groups that there is room for */
    size_t text_bytes; /* the most of any one text of the user's */
};

enum rows { ROWS_ALL, ROWS_OPEN, ROWS_FOLDED };

static void put_text(struct page *page, const char *text)
{
    inert_markdown(&page->text, text, page->text_bytes);
}

/* Takes over the row. The change and its bounds share a cell. */
static void put_row(struct page *page, struct grid_row *row, const bool *shown, bool stress)
{
    for (enum grid_column column = 0; column < GRID_COLUMNS; column++) {
        bool joined = column == GRID_CHANGE_BOUNDS;
        if (!shown[column] || (joined && !row->cells[column].size))
            continue;
        const char *mark = stress && column == GRID_VERDICT ? "**" : "";
        buf_printf(&page->text, "%s%s", joined ? "" : "| ", mark);
        put_text(page, buf_text(&row->cells[column]));
        buf_printf(&page->text, "%s ", mark);
    }
    buf_puts(&page->text, "|\n");
    grid_row_release(row);
}

static bool is_quiet(const struct result *result)
{
    return result->verdict == VERDICT_UNCHANGED || result->verdict == VERDICT_IDENTICAL;
}

bool markdown_is_change(const struct result *result)
{
    return !is_quiet(result) && result->verdict != VERDICT_INCONCLUSIVE;
}

static bool is_folded(const struct page *page, const struct result *result)
{
    if (page->options->brief)
        return !markdown_is_change(result) && !wording_is_within_threshold(result);
    if (page->shown.result_count > OPEN_ROWS_MAX)
        return is_quiet(result) && !wording_is_within_threshold(result);
    return !page->options->verbose && wording_is_quiet_byproduct(&page->shown, result);
}

static void put_grid(struct page *page, enum rows rows)
{
    const struct run *run = &page->shown;
    const struct report_options wanted = {.verbose = page->options->verbose,
                                          .memory = page->options->memory};
    bool shown[GRID_COLUMNS];
    for (enum grid_column column = 0; column < GRID_COLUMNS; column++)
        shown[column] = grid_shows(run, column, &wanted);
    struct grid_row row;
    buf_putc(&page->text, '\n');
    grid_row_init_titles(&row, run);
    put_row(page, &row, shown, false);
    for (enum grid_column column = 0; column < GRID_COLUMNS; column++)
        if (shown[column] && column != GRID_CHANGE_BOUNDS)
            buf_puts(&page->text, grid_aligns_right(column) ? "|---:" : "|:---");
    buf_puts(&page->text, "|\n");
    for (size_t i = 0; i < run->result_count; i++) {
        const struct result *result = &run->results[i];
        if (rows != ROWS_ALL && is_folded(page, result) != (rows == ROWS_FOLDED))
            continue;
        grid_row_init_result(&row, result);
        put_row(page, &row, shown, result->verdict <= VERDICT_REGRESSION);
    }
    for (size_t i = 0;
         rows != (page->options->brief ? ROWS_OPEN : ROWS_FOLDED) && i < run->group_count; i++) {
        grid_row_init_group(&row, &run->groups[i]);
        put_row(page, &row, shown, false);
    }
}

static void put_results(struct page *page)
{
    const struct run *run = &page->shown;
    size_t folded = 0, undecided = 0;
    for (size_t i = 0; i < run->result_count; i++) {
        folded += is_folded(page, &run->results[i]);
        undecided += is_folded(page, &run->results[i]) && !is_quiet(&run->results[i]);
    }
    if (!folded) {
        put_grid(page, ROWS_ALL);
        return;
    }
    if (folded < run->result_count || (run->group_count && !page->options->brief))
        put_grid(page, ROWS_OPEN);
    buf_puts(&page->text, "\n<details><summary>");
    if (undecided)
        buf_printf(&page->text, "%zu inconclusive%s", undecided, undecided < folded ? ", " : "");
    if (undecided < folded)
        buf_printf(&page->text, "%zu unchanged or identical", folded - undecided);
    buf_puts(&page->text, "</summary>\n");
    put_grid(page, ROWS_FOLDED);
    buf_puts(&page->text, "\n</details>\n");
}

static void put_remark(struct page *page, const char *subject, const char *text)
{
    buf_puts(&page->text, "\n**");
    put_text(page, subject);
    buf_puts(&page->text, *text ? "**: " : "**:");
    put_text(page, text);
    buf_putc(&page->text, '\n');
}

static void put_errors(struct page *page)
{
    for (size_t i = 0; i < page->shown.result_count; i++) {
        const struct result *result = &page->shown.results[i];
        if (result->error) {
            put_remark(page, result->name, "");
            inert_block(&page->text, result->error, page->text_bytes);
        }
    }
}

static bool has_gained(const struct profile *profile, size_t index)
{
    return index < profile->function_count && profile_gain(&profile->functions[index]) > 0;
}

/* Only gains beyond the noise: a name in a comment reads as an accusation. */
static void put_profile(struct page *page, const struct profile *profile)
{
    struct buf title = {0};
    size_t shown = 0;
    wording_profile(&title, profile);
    buf_putc(&page->text, '\n');
    put_text(page, title.data);
    buf_puts(&page->text, ".\n");
    for (size_t i = 0; has_gained(profile, i) && shown < FUNCTIONS_SHOWN; i++) {
        const struct profile_row *function = &profile->functions[i];
        if (!function->clear)
            continue;
        if (!shown++)
            buf_printf(&page->text, "\n| function | %s | %s | gain |\n|:---|---:|---:|---:|\n",
                       side_names[SIDE_HEAD], side_names[SIDE_BASE]);
        buf_puts(&page->text, "| ");
        put_text(page, function->name);
        buf_printf(&page->text, " | %.2f%% | %.2f%% | %+.2f |\n", function->cost[SIDE_HEAD],
                   function->cost[SIDE_BASE], profile_gain(function));
    }
    if (!shown)
        buf_puts(&page->text, "No function gained more than the profile's noise.\n");
    buf_release(&title);
}

static void put_profiles(struct page *page)
{
    for (size_t i = 0; i < page->shown.profile_count; i++)
        if (!page->shown.profiles[i].error)
            put_profile(page, &page->shown.profiles[i]);
}

static void put_profile_remarks(struct page *page)
{
    for (size_t i = 0; i < page->shown.profile_count; i++) {
        const struct profile *profile = &page->shown.profiles[i];
        char *subject = str_format("Profile of %s", profile->result);
        if (profile->error || profile->note)
            put_remark(page, subject, profile->error ? profile->error : profile->note);
        free(subject);
    }
}

static void put_remarks(struct page *page)
{
    const struct run *run = &page->shown;
    struct remarks remarks;
    remarks_init(&remarks, run);
    for (size_t i = 0; i < remarks.count; i++) {
        const struct remark *remark = &remarks.items[i];
        bool all_shown = remark->results > 1 && remark->results == run->result_count &&
                         run->result_count < page->run->result_count;
        put_remark(page, all_shown ? "Every result shown" : buf_text(&remark->subject),
                   remark->text);
    }
    remarks_release(&remarks);
    put_profile_remarks(page);
    for (size_t i = 0; i < run->notes.count; i++)
        put_remark(page, "Note", run->notes.items[i]);
}

static void put_method(struct page *page)
{
    struct strlist method = {0};
    wording_method(&method, page->run, false);
    for (size_t i = 0; i < method.count; i++) {
        buf_puts(&page->text, i ? "- " : "\n- ");
        put_text(page, method.items[i]);
        buf_putc(&page->text, '\n');
    }
    strlist_release(&method);
}

static void put_facts(struct page *page)
{
    struct facts facts;
    const char *gap = "\n";
    facts_init(&facts, page->run, 1);
    for (int fact = 0; fact < FACT_COUNT; fact++) {
        if (!facts.texts[fact])
            continue;
        buf_printf(&page->text, "%s- %s ", gap, fact_labels[fact]);
        put_text(page, facts.texts[fact]);
        buf_putc(&page->text, '\n');
        gap = "";
    }
    facts_release(&facts);
}

/* A comment folds all of this away, and a report the method. */
static void put_background(struct page *page)
{
    bool brief = page->options->brief;
    bool folds = page->run->result_count && !page->options->verbose;
    if (folds && brief)
        buf_puts(&page->text, "\n<details><summary>Notes and method</summary>\n");
    put_remarks(page);
    if (page->shown.result_count || !brief)
        put_facts(page);
    if (folds && !brief)
        buf_puts(&page->text, "\n<details><summary>Method</summary>\n");
    put_method(page);
    if (folds)
        buf_puts(&page->text, "\n</details>\n");
}

/* The two hashes are the only references that the forge is meant to follow. */
static void put_side(struct page *page, enum side side)
{
    struct buf text = {0};
    const struct run_side *run_side = &page->run->sides[side];
    size_t hash_bytes = strspn(run_side->commit, "0123456789abcdef");
    wording_side(&text, run_side);
    hash_bytes = hash_bytes < SHORT_HASH ? hash_bytes : SHORT_HASH;
    buf_printf(&page->text, "- %s: %.*s", side_names[side], (int)hash_bytes, text.data);
    put_text(page, text.data + hash_bytes);
    buf_putc(&page->text, '\n');
    buf_release(&text);
}

static void put_heading(struct page *page)
{
    const struct markdown_options *options = page->options;
    struct buf headline = {0};
    if (options->title)
        buf_printf(&headline, "%s: ", options->title);
    report_headline(&headline, page->run);
    buf_puts(&page->text, "### ");
    put_text(page, headline.data);
    buf_puts(&page->text, "\n\n");
    if (options->lead)
        buf_printf(&page->text, "%s\n\n", options->lead);
    put_side(page, SIDE_HEAD);
    put_side(page, SIDE_BASE);
    buf_release(&headline);
}

static void put_page(struct page *page)
{
    const struct run *run = page->run;
    size_t dropped = run->result_count - page->shown.result_count;
    put_heading(page);
    if (run->error)
        inert_block(&page->text, run->error, page->text_bytes);
    if (page->shown.result_count)
        put_results(page);
    if (dropped)
        buf_printf(&page->text, "\nThere is no room here for %zu more result%s.\n", dropped,
                   dropped == 1 ? "" : "s");
    put_errors(page);
    put_profiles(page);
    put_background(page);
    /* A command that was cut short would measure something else. */
    if (run->command && strlen(run->command) <= page->text_bytes) {
        buf_printf(&page->text, "\nTo repeat it%s:\n", facts_repeat_condition(run, 1));
        inert_block(&page->text, run->command, page->text_bytes);
    }
    if (page->options->link) {
        buf_putc(&page->text, '\n');
        inert_link(&page->text, "Charts and log", page->options->link);
        buf_putc(&page->text, '\n');
    }
}

static int notability(const struct result *result)
{
    bool fails = result->verdict == VERDICT_FAILED ||
                 (result->verdict == VERDICT_REGRESSION && result->gate);
    return fails ? 3 : markdown_is_change(result) ? 2 : !is_quiet(result);
}

static int by_notability(const void *left_item, const void *right_item)
{
    const struct result *left = left_item, *right = right_item;
    if (notability(left) != notability(right))
        return notability(right) - notability(left);
    if (left->verdict != right->verdict)
        return (int)left->verdict - (int)right->verdict;
    double left_size = fmax(fabs(left->change), 0), right_size = fmax(fabs(right->change), 0);
    if (left_size != right_size)
        return left_size < right_size ? 1 : -1;
    return strcmp(left->name, right->name);
}

static bool fits(struct page *page)
{
    buf_truncate(&page->text, 0);
    put_page(page);
    return !page->text.overflowed;
}

static size_t at_most(size_t value, size_t most)
{
    return value < most ? value : most;
}

/* Returns false once there is nothing left to give up. */
static bool shrink(struct page *page)
{
    struct run *shown = &page->shown;
    size_t rows = at_most(shown->result_count, page->options->most_bytes / SHORTEST_ROW_BYTES);
    if (page->text_bytes > page->options->most_bytes / 16)
        page->text_bytes = page->options->most_bytes / 16;
    else if (shown->group_count > OPEN_ROWS_MAX)
        shown->group_count = OPEN_ROWS_MAX;
    else if (shown->notes.count > OPEN_ROWS_MAX)
        shown->notes.count = OPEN_ROWS_MAX;
    else if (rows > 1)
        shown->result_count = rows * 4 / 5;
    else if (shown->profile_count)
        shown->profile_count--;
    else if (page->text_bytes / 2 >= SHORTEST_TEXT_BYTES)
        page->text_bytes /= 2;
    else if (shown->result_count || shown->notes.count)
        shown->result_count = shown->notes.count = 0;
    else
        return false;
    return true;
}

void markdown_report(struct buf *out, const struct run *run, const struct markdown_options *options)
{
    struct page page = {.text = {.limit = options->most_bytes},
                        .options = options,
                        .run = run,
                        .shown = *run,
                        .text_bytes = SIZE_MAX};
    struct result *sorted = NULL;
    bool done = fits(&page);
    if (!done) {
        page.shown.results = sorted = mem_new(run->result_count + 1, sizeof *sorted);
        for (size_t i = 0; i < run->result_count; i++)
            sorted[i] = run->results[i];
        qsort(sorted, run->result_count, sizeof *sorted, by_notability);
    }
    while (!done && shrink(&page))
        done = fits(&page);
    if (done)
        buf_append(out, page.text.data, page.text.size);
    free(sorted);
    buf_release(&page.text);
}

void report_markdown(struct buf *out, const struct run *run, const struct report_options *options)
{
    markdown_report(out, run,
                    &(struct markdown_options){.link = options->link,
                                               .most_bytes = SUMMARY_BYTES,
                                               .verbose = options->verbose,
                                               .memory = options->memory});
}
