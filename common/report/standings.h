/* A table of variants, ranked and counted: what its forms share. Column 0 is the baseline, and
 * column N is the run N - 1. */
#ifndef TARE_COMMON_REPORT_STANDINGS_H
#define TARE_COMMON_REPORT_STANDINGS_H

#include "common/report/page.h"
#include "verdict/judge/ranking.h"

struct standings {
    const struct variant_runs *table;
    struct variant_rows rows;
    size_t columns;
    enum rank (*ranks)[VARIANT_LIMIT];        /* by row and column */
    size_t counts[VARIANT_LIMIT][RANK_COUNT]; /* of each column's rows, without by-products */
    size_t counted_rows;
    struct strlist titles; /* what each column is called: at first, its name */
};

void standings_init(struct standings *standings, const struct variant_runs *table);
void standings_release(struct standings *standings);

const char *standings_name(const struct standings *standings, size_t column);
/* If any name is too long for the page, the titles become "[1]", "[2]" and so on. */
void standings_fit_titles(struct standings *standings, const struct page *page);
/* Whether the row is only a by-product that is unchanged in every column. */
bool standings_folds(const struct standings *standings, const struct variant_row *row);
/* The result that gives the row's figure for the baseline, or NULL if none has one. */
const struct result *standings_base_of(const struct standings *standings,
                                       const struct variant_row *row);
/* The word that stands in for a figure, or NULL if the result was compared. `result` may be NULL.
 */
const char *standings_gap_word(const struct run *run, const struct result *result);
/* An error of the column's run, with the columns' titles in place of "the old code (base)" and "the
 * new code (head)". The caller frees it. */
char *standings_error(const struct standings *standings, size_t column, const char *error);

/* What failed, what regressed unless there is `no_gate`, and which is best; with no newline. */
void standings_headline(struct buf *out, const struct standings *standings, bool no_gate);

#endif
