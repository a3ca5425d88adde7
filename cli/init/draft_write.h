/* A draft as the text of a tare.yml. */
#ifndef TARE_CLI_INIT_DRAFT_WRITE_H
#define TARE_CLI_INIT_DRAFT_WRITE_H

#include "cli/init/draft.h"

/* Appends the file. `folder` leads from the file to the project: empty, or ending in "/". */
void draft_write(struct draft *draft, const char *folder, struct buf *out);
/* Appends the candidates that the file leaves out, if any, with `prefix` before each line. */
void draft_write_passed_over(const struct draft *draft, const char *prefix, struct buf *out);
/* Names and arguments come from the project's files, and may hold what a tare.yml cannot. */
bool draft_can_write(const struct draft_benchmark *benchmark);

#endif
