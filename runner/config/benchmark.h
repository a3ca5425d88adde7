/* One entry of `benchmarks:`. */
#ifndef TARE_RUNNER_CONFIG_BENCHMARK_H
#define TARE_RUNNER_CONFIG_BENCHMARK_H

#include "runner/config/config.h"
#include "runner/config/fields.h"

/* Reads `defaults` (or NULL) and then `entry` into `benchmark`, with the current combination of
 * loading->params. The caller releases it either way. */
int benchmark_read(struct loading *loading, const struct node *defaults, const struct node *entry,
                   struct benchmark *benchmark);
/* Fails unless it is one line of printable text, and not too long. */
int benchmark_check_name(struct document *document, const char *name, int line);
void benchmark_release(struct benchmark *benchmark);

field_reader benchmark_read_slices; /* int64_t */

#endif
