/* What the commands that measure on this machine share: their flags, and making a run of them. */
#ifndef TARE_CLI_LOCAL_H
#define TARE_CLI_LOCAL_H

#include "cli/args.h"
#include "cli/run_output.h"
#include "runner/compare/compare.h"

struct local {
    run_maker *make_run;
    struct compare_options options;
    struct flag choosing_flags[13]; /* what to build and run, and where */
    struct flag judging_flags[9];   /* how long and how strictly */

    struct strlist patch_files, both_files, exposed;
    const char *layouts, *slices, *cpus, *metric, *log_file, *memory_limit;
    int64_t pairs;
    struct buf config, file_flags;
    struct runlog log; /* of all the command's runs */
    char *log_path;    /* log_file in full */
};

void local_init(struct local *local, run_maker *make_run);
void local_release(struct local *local);
/* After parsing: checks the flags and reads the files that they name. */
int local_prepare(struct local *local, struct error *err);
/* Fills the zeroed `run` under a progress bar. Returns -1 if it was interrupted. */
int local_run(struct local *local, const struct compare_options *options, struct run *run,
              struct error *err);
/* Prints a table of variants, as far as it got, and releases it. Returns the exit code. */
int local_print_table(const struct run_output *output, struct variant_runs *table);
/* For a command whose one word is the revision: parses, prepares and runs, and prints why if the
 * run failed. Returns ARGS_GO_ON if there is a run to show, else the exit code. */
int local_measure_alone(struct local *local, const struct usage *usage, int argc, char **argv,
                        struct run *run);

#endif
