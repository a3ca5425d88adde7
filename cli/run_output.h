/* The flags that choose how a run is printed, and printing it: shared by every command that ends in
 * a verdict. */
#ifndef TARE_CLI_RUN_OUTPUT_H
#define TARE_CLI_RUN_OUTPUT_H

#include "cli/args.h"
#include "common/base/json.h"
#include "common/model/variants.h"

struct run_output {
    bool json, markdown, csv, junit, plain, strict;
    bool verbose, memory;
    bool no_gate;         /* variants are only compared: no "regression", and no exit code for it */
    bool samples;         /* the JSON has the raw samples too */
    bool flames;          /* the run will have its profiles' stacks, so a file may be .svg */
    struct strlist files; /* --report: more copies, in the form that each name's ending says */
    struct strlist charts; /* --chart */
    json_t *more;          /* members for the JSON beyond the run's own, or NULL */
    struct flag flags[12]; /* for a command's usage */
};

void run_output_init(struct run_output *output);
void run_output_release(struct run_output *output);
/* After parsing and before the work: refuses two forms at once, or a file that cannot be made. */
int run_output_check(const struct run_output *output, struct error *err);
/* Before that check: refuses to write over `input`. */
int run_output_spare(const struct run_output *output, const char *input, struct error *err);
/* Whether --report or --chart was given. */
bool run_output_writes_files(const struct run_output *output);
/* Whether a file would keep a run's samples or draw its stacks, so that they are worth fetching. */
bool run_output_wants_raw(const struct run_output *output);
/* Whether a file asks for the flame graphs. */
bool run_output_wants_flames(const struct run_output *output);
/* Prints a finished run, with `link` (or NULL) to its page. Returns the command's exit code. */
int run_output_print(const struct run_output *output, const struct run *run, const char *link);
/* The same for several variants in one table. Returns the worst of their exit codes. */
int run_output_print_variants(const struct run_output *output, const struct variant_runs *table,
                              const char *link);

#endif
