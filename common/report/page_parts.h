/* What the reports of one run and of several variants both have. */
#ifndef TARE_COMMON_REPORT_PAGE_PARTS_H
#define TARE_COMMON_REPORT_PAGE_PARTS_H

#include "common/report/page.h"

/* For each profile, the functions that gained most. */
void page_put_profiles(const struct page *page, const struct run *run);
/* The machine, compiler, build and date; the command that repeats it; and `link`, or NULL. */
void page_put_origin(const struct page *page, const struct run *runs, size_t count,
                     const char *link);

#endif
