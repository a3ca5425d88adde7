#include "common/report/standings.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/text.h"
#include "common/report/figures.h"
#include "common/report/wording.h"

enum { LEADERS_NAMED = 3, MOST_NAMED = 6, LONGEST_TITLE = 22, LONGEST_TITLE_OF_LINE = 40 };

void standings_init(struct standings *standings, const struct variant_runs *table)
{
    *standings = (struct standings){.table = table, .columns = table->count + 1};
    variant_rows_init(&standings->rows, table);
    for (size_t column = 0; column < standings->columns; column++)
        strlist_add(&standings->titles, standings_name(standings, column));
    standings->ranks = mem_new(standings->rows.count + 1, sizeof *standings->ranks);
    for (size_t i = 0; i < standings->rows.count; i++) {
        const struct variant_row *row = &standings->rows.items[i];
        ranking_of_row(row->results, table->count, standings->ranks[i]);
        if (standings_folds(standings, row))
            continue;
        standings->counted_rows++;
        for (size_t column = 0; column < standings->columns; column++)
            standings->counts[column][standings->ranks[i][column]]++;
    }
}

void standings_release(struct standings *standings)
{
    variant_rows_release(&standings->rows);
    free(standings->ranks);
    strlist_release(&standings->titles);
}

const char *standings_name(const struct standings *standings, size_t column)
{
    return column ? standings->table->runs[column - 1].variant : standings->table->baseline;
}

void standings_fit_titles(struct standings *standings, const struct page *page)
{
    bool fit = true;
    for (size_t column = 0; column < standings->columns; column++) {
        char *name = page_clean(page, standings_name(standings, column));
        fit &= page_width_of(name) <=
               (standings->rows.count == 1 ? LONGEST_TITLE_OF_LINE : LONGEST_TITLE);
        free(name);
    }
    if (fit)
        return;
    strlist_release(&standings->titles);
    for (size_t column = 0; column < standings->columns; column++)
        strlist_adopt(&standings->titles, str_format("[%zu]", column + 1));
}

bool standings_folds(const struct standings *standings, const struct variant_row *row)
{
    for (size_t i = 0; i < standings->table->count; i++) {
        const struct run *run = &standings->table->runs[i];
        if (row->results[i] ? !wording_is_quiet_byproduct(run, row->results[i]) : !run->error)
            return false;
    }
    return true;
}

const struct result *standings_base_of(const struct standings *standings,
                                       const struct variant_row *row)
{
    for (size_t i = 0; i < standings->table->count; i++)
        if (row->results[i] && isfinite(row->results[i]->base))
            return row->results[i];
    return NULL;
}

const char *standings_gap_word(const struct run *run, const struct result *result)
{
    if (!result)
        return run->state == RUN_FAILED ? "failed" : run->state == RUN_DONE ? "missing" : "not run";
    if (result->verdict == VERDICT_REMOVED)
        return "missing";
    return result_is_compared(result) ? NULL : verdict_names[result->verdict];
}

/* A command has spaces, and would run into the sentence. */
static void put_name(struct buf *out, const struct standings *standings, size_t column)
{
    const char *name = standings->titles.items[column];
    buf_printf(out, strchr(name, ' ') ? "\"%s\"" : "%s", name);
}

/* "a, b and c" between the two texts, if any column is chosen. Returns how many are. */
static size_t put_names(struct buf *out, const struct standings *standings, const bool *chosen,
                        const char *before, const char *after)
{
    size_t count = 0, put = 0;
    for (size_t column = 0; column < standings->columns; column++)
        count += chosen[column];
    if (count > MOST_NAMED) {
        buf_printf(out, "%s%zu variants%s", before, count, after);
        return count;
    }
    for (size_t column = 0; column < standings->columns; column++) {
        if (!chosen[column])
            continue;
        put++;
        buf_puts(out, put == 1 ? before : put == count ? " and " : ", ");
        put_name(out, standings, column);
    }
    buf_puts(out, count ? after : "");
    return count;
}

char *standings_error(const struct standings *standings, size_t column, const char *error)
{
    struct buf text = {0};
    while (*error) {
        int side = SIDE_BASE;
        while (side < SIDE_COUNT && !text_starts_with(error, side_full_titles[side]))
            side++;
        if (side == SIDE_COUNT) {
            buf_putc(&text, *error++);
        } else {
            put_name(&text, standings, side == SIDE_HEAD ? column : 0);
            error += strlen(side_full_titles[side]);
        }
    }
    return buf_take(&text);
}

static void put_verdicts(struct buf *out, const struct standings *standings, bool no_gate)
{
    bool stopped = false, failed[VARIANT_LIMIT] = {0}, flawed[VARIANT_LIMIT] = {0},
         regressed[VARIANT_LIMIT] = {0}, undecided[VARIANT_LIMIT] = {0}, ungated = false;
    for (size_t column = 1; column < standings->columns; column++) {
        const struct run *run = &standings->table->runs[column - 1];
        const size_t *counts = standings->counts[column];
        bool unfinished = run->state != RUN_DONE && run->state != RUN_FAILED;
        bool broken = !unfinished && (run->state == RUN_FAILED || run->verdict == VERDICT_FAILED);
        stopped |= unfinished || run->partial;
        failed[column] = broken && counts[RANK_UNMEASURED] == standings->counted_rows;
        flawed[column] = broken && !failed[column];
        undecided[column] = run->verdict == VERDICT_INCONCLUSIVE;
        ungated |= wording_has_verdict(run, VERDICT_REGRESSION);
        for (const struct result *own = run->results; own < run->results + run->result_count; own++)
            regressed[column] |= own->gate && own->verdict == VERDICT_REGRESSION;
    }
    size_t start = out->size;
    buf_puts(out,
             stopped ? "Partial, and no pass: not every variant was measured to its end. " : "");
    put_names(out, standings, failed, "Could not measure ", ". ");
    put_names(out, standings, flawed, "Could not measure all of ", ". ");
    if (no_gate)
        return;
    if (!put_names(out, standings, regressed, "Regression in ", ". "))
        put_names(out, standings, undecided, "A regression is not ruled out in ", ". ");
    if (out->size == start)
        buf_puts(out, ungated ? "No gated regression. " : "No regression. ");
}

/* " is 3.1% slower than a (2.6 to 3.6%). " */
static void put_difference(struct buf *out, const struct standings *standings,
                           const struct result *result)
{
    double ratio = result->interval.compare / 100;
    buf_puts(out, " is ");
    figures_change(out, result);
    buf_puts(out, " than ");
    put_name(out, standings, 0);
    struct buf bounds = {0};
    figures_change_bounds(&bounds, result);
    buf_printf(out, "%s%s", bounds.size ? " " : "", buf_text(&bounds));
    buf_release(&bounds);
    if (ratio >= 2 || (ratio > 0 && ratio <= 0.5))
        buf_printf(out, ", a factor of %.1f", fmax(ratio, 1 / ratio));
    buf_puts(out, ". ");
}

static void put_only_row(struct buf *out, const struct standings *standings, size_t index)
{
    const struct variant_row *row = &standings->rows.items[index];
    bool tied[VARIANT_LIMIT] = {0};
    size_t best = SIZE_MAX, measured = 0, nearest = 0;
    for (size_t column = 0; column < standings->columns; column++) {
        enum rank rank = standings->ranks[index][column];
        tied[column] = rank == RANK_TIED;
        best = rank == RANK_BEST ? column : best;
        if (!column || rank == RANK_UNMEASURED)
            continue;
        if (!measured++ || row->results[column - 1]->interval.compare >
                               row->results[nearest - 1]->interval.compare)
            nearest = column;
    }
    if (!measured)
        return;
    const struct result *result = row->results[nearest - 1];
    bool names_best = best != SIZE_MAX && measured > 1;
    if (names_best) {
        put_name(out, standings, best);
        buf_puts(out, measured + 1 < standings->columns ? " is the best of the rest" : " is best");
    }
    bool ties = put_names(out, standings, tied, "", " cannot be told apart") > 0;
    if (tied[0] && measured == 1 && figures_change_range(NULL, result)) {
        buf_puts(out, ": ");
        put_name(out, standings, nearest);
        buf_puts(out, " is ");
        figures_change_range(out, result);
    }
    if (tied[0] || !isfinite(result->head - result->base)) {
        buf_puts(out, names_best || ties ? ". " : "");
    } else if (names_best && best == nearest) {
        buf_puts(out, ": it");
        put_difference(out, standings, result);
    } else {
        buf_puts(out, names_best || ties ? ". " : "");
        put_name(out, standings, nearest);
        put_difference(out, standings, result);
    }
}

static void put_leaders(struct buf *out, const struct standings *standings)
{
    size_t all = standings->counted_rows, named = 0, others = 0, tied = 0;
    bool put[VARIANT_LIMIT] = {0};
    for (;;) {
        size_t leader = 0, wins = 0;
        for (size_t column = 0; column < standings->columns; column++)
            if (!put[column] && standings->counts[column][RANK_BEST] > wins)
                wins = standings->counts[leader = column][RANK_BEST];
        if (!wins)
            break;
        put[leader] = true;
        if (named == LEADERS_NAMED) {
            others += wins;
            continue;
        }
        buf_puts(out, named ? ", " : "");
        put_name(out, standings, leader);
        if (named++)
            buf_printf(out, " in %zu", wins);
        else if (wins == all)
            buf_printf(out, " is best in all %zu results", all);
        else
            buf_printf(out, " is best in %zu of %zu results", wins, all);
    }
    if (others)
        buf_printf(out, ", others in %zu", others);
    for (size_t i = 0; i < standings->rows.count; i++) {
        bool any = false;
        for (size_t column = 0; column < standings->columns; column++)
            any |= standings->ranks[i][column] == RANK_TIED;
        tied += any && !standings_folds(standings, &standings->rows.items[i]);
    }
    if (tied && named)
        buf_printf(out, "; in %zu the leaders cannot be told apart", tied);
    else if (tied)
        buf_puts(out, "None is proven best: in every result the leaders cannot be told apart");
    buf_puts(out, tied || named ? ". " : "");
}

void standings_headline(struct buf *out, const struct standings *standings, bool no_gate)
{
    struct buf text = {0};
    put_verdicts(&text, standings, no_gate);
    if (standings->counted_rows > 1)
        put_leaders(&text, standings);
    for (size_t i = 0; standings->counted_rows == 1 && i < standings->rows.count; i++)
        if (!standings_folds(standings, &standings->rows.items[i]))
            put_only_row(&text, standings, i);
    if (!text.size)
        buf_puts(&text, "Nothing could be compared. ");
    buf_truncate(&text, text.size - 1);
    wording_line(out, buf_text(&text));
    buf_release(&text);
}
