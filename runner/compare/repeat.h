#ifndef TARE_RUNNER_COMPARE_REPEAT_H
#define TARE_RUNNER_COMPARE_REPEAT_H

#include "runner/compare/compare.h"
#include "runner/compare/variant_base.h"

/* The `tare compare` line that repeats a run whose sides are known; the caller frees it. */
char *repeat_command(const struct compare_options *options, const struct run *run,
                     bool uncommitted);
/* The same for a whole table of variants. */
char *repeat_variants(const struct compare_options *options, const struct variant_base *base,
                      int64_t seed);

#endif
