/* A run as text for people and for other programs. Each function appends to `out`. */
#ifndef TARE_COMMON_REPORT_REPORT_H
#define TARE_COMMON_REPORT_REPORT_H

#include "common/base/buf.h"
#include "common/model/variants.h"

struct report_options {
    bool colour;      /* the table may use terminal colours */
    bool plain;       /* the table is ASCII and fits a mail */
    bool verbose;     /* the method and unchanged by-products are shown too */
    bool memory;      /* peak memory stands beside each figure */
    bool no_gate;     /* variants are only compared: nothing is called a regression */
    const char *link; /* the run's page on a server, or NULL */
};

typedef void report_writer(struct buf *out, const struct run *run,
                           const struct report_options *options);

report_writer report_table, report_markdown, report_csv, report_junit, report_html;
/* Compare as an SVG picture. */
report_writer report_chart;
/* The profiles as an SVG picture; the run must have their stacks. */
report_writer report_flames;

typedef void variants_writer(struct buf *out, const struct variant_runs *table,
                             const struct report_options *options);

variants_writer report_variants_table, report_variants_markdown, report_variants_csv,
    report_variants_junit, report_variants_html, report_variants_chart, report_variants_flames;

/* The verdict in one line, with no newline. */
void report_headline(struct buf *out, const struct run *run);

#endif
