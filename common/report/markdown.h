/* The Markdown report with the choices that a comment needs. report_markdown is its usual form. */
#ifndef TARE_COMMON_REPORT_MARKDOWN_H
#define TARE_COMMON_REPORT_MARKDOWN_H

#include "common/base/buf.h"
#include "common/model/run.h"

struct markdown_options {
    const char *link;  /* the run's page, or NULL */
    const char *title; /* text to go before the headline, or NULL */
    const char *lead;  /* a paragraph of Markdown to go under the headline, or NULL */
    bool brief;        /* fold away all but the results that changed */
    /* To fit, the report drops results, the least notable first, and then shortens texts. It says
     * how many it dropped. Appends nothing if not even the headline and the commits fit. */
    size_t most_bytes;
    bool verbose, memory; /* as in struct report_options */
};

void markdown_report(struct buf *out, const struct run *run,
                     const struct markdown_options *options);
/* Whether a result is one that a brief report shows unfolded. */
bool markdown_is_change(const struct result *result);

#endif
