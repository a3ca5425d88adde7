/* From the words of `tare time` to the columns and rows that it measures. */
#ifndef TARE_CLI_TIME_TABLE_H
#define TARE_CLI_TIME_TABLE_H

#include "cli/time_scan.h"
#include "runner/compare/commands.h"

/* Fills the columns and rows of `table`, which the caller releases either way. Each of `words` is
 * [NAME=]COMMAND. Several commands are the columns, and the parameters give the rows. One command's
 * parameters give the columns; with none, it is compared with itself. */
int time_table_fill(struct command_table *table, const struct strlist *words,
                    const struct strlist *prepares, const struct scan *scan, struct error *err);

#endif
