/* Comparing plain commands in the current folder: no repository, no build and no tare.yml. */
#ifndef TARE_RUNNER_COMPARE_COMMANDS_H
#define TARE_RUNNER_COMPARE_COMMANDS_H

#include "runner/compare/compare.h"

/* One row of the table: the commands with a combination of parameters filled in. */
struct command_row {
    char *name, *family;
    struct param *params;
    size_t param_count;
    struct strlist commands; /* one for each column */
    struct strlist prepares; /* likewise, or none */
};

struct command_table {
    struct variants columns; /* only their names count */
    struct strlist written;  /* each column's command, before parameters were filled in */
    struct command_row *rows;
    size_t row_count;
    const char *format, *pattern; /* of the figures that they print; NULL: they are timed */
    int64_t timeout_ms;           /* 0: the default */
    const char *repeat;           /* the command line */
};

/* Like variants_run. Of the options it uses `measure` and `progress`. */
void commands_run(const struct compare_options *options, const struct command_table *commands,
                  struct variant_runs *table, struct runlog *log);
void command_table_release(struct command_table *commands);

#endif
