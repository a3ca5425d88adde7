/* The sentences that every form of a report shares. They hold the user's text as it came: a form
 * escapes them in its own way. */
#ifndef TARE_COMMON_REPORT_WORDING_H
#define TARE_COMMON_REPORT_WORDING_H

#include "common/base/buf.h"
#include "common/model/run.h"

/* Appends `text` as one line without control characters. */
void wording_line(struct buf *out, const char *text);

/* Whether any result, gated or not, has the verdict. */
bool wording_has_verdict(const struct run *run, enum verdict verdict);

/* What heads a side's column: its name, cut short, if that tells it from the other; else "base" or
 * "head". The caller frees it. web/lib/wording.js has the same rule, as for the next three. */
char *wording_side_title(const struct run *run, enum side side);
/* Whether a result is unchanged only because its proven loss is too small to count. */
bool wording_is_within_threshold(const struct result *result);
/* Whether one of the run's results is an unchanged by-product, which a report folds away: it is
 * not gated, and stands beside a gated figure of the same benchmark. */
bool wording_is_quiet_byproduct(const struct run *run, const struct result *result);
/* The size of an error's first line, without the words that lead in to a program's output. */
size_t wording_gist_size(const char *error);

/* Appends "regression", "within threshold, not gated" or the like. */
void wording_verdict(struct buf *out, const struct result *result);
/* Appends the sentence that stands in for `count` folded by-products. */
void wording_folded(struct buf *out, size_t count);
/* Appends what a side is: its short commit, subject, name, label and settings. */
void wording_side(struct buf *out, const struct run_side *side);
/* Appends what a profile is of, and what it found in all. */
void wording_profile(struct buf *out, const struct profile *profile);
/* Adds the paragraphs that say how to read the table and how it was measured. */
void wording_method(struct strlist *paragraphs, const struct run *run, bool no_gate);

#endif
