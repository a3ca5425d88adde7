/* The tables in a report of several variants. */
#ifndef TARE_COMMON_REPORT_VARIANT_SHEETS_H
#define TARE_COMMON_REPORT_VARIANT_SHEETS_H

#include "common/report/page.h"
#include "common/report/standings.h"

/* A column a variant, with the key to its marks. One result alone gets a line a variant. */
void variant_sheets_results(const struct page *page, const struct standings *standings,
                            const struct report_options *options);
/* How often each variant was best, tied, behind and worse than the baseline. */
void variant_sheets_score(const struct page *page, const struct standings *standings,
                          const struct report_options *options);

#endif
