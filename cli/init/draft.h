/* The tare.yml that `tare init` is putting together. draft_write.h turns it into text. */
#ifndef TARE_CLI_INIT_DRAFT_H
#define TARE_CLI_INIT_DRAFT_H

#include "common/base/buf.h"
#include "common/base/strlist.h"

/* Where a harness is told to write its figures. */
#define RESULTS_FILE "results.tare"

/* A draft keeps the candidates of the best fitness that it has, and only lists the others. */
enum fitness {
    FITNESS_GOOD,
    FITNESS_FALLBACK, /* better than timing the tests */
    FITNESS_UNUSABLE,
};

/* A candidate. Its strings are literals or belong to the draft; all but `name` may be NULL. */
struct draft_benchmark {
    const char *name;
    const char *source; /* the file that it was found in */
    const char *build;  /* runs after the draft's setup */
    const char *run;
    const char *format, *pattern, *output; /* as in tare.yml */
    const char *functions; /* "a, b": `run` is repeated with each in place of {function} */
    size_t function_count;
    int clock_speed; /* or 0 */
    bool starts_threads;
    const char *comment;
    enum fitness fitness;
    const char *reason; /* for a fitness other than good */
};

struct draft {
    const char *kind;      /* "CMake"; NULL if no build system was recognised */
    struct strlist setup;  /* the commands that the build starts with */
    struct strlist links;  /* untracked paths of the clone that both sides need */
    const char *tests;     /* the command to time if there is no benchmark, or NULL */
    const char *build_all; /* what ends the build if there is no benchmark, or NULL */
    struct draft_benchmark *candidates;
    size_t candidate_count;
    struct strlist strings;
};

/* Strings that last as long as the draft. draft_keep takes over `text`, which may be NULL. */
const char *draft_keep(struct draft *draft, char *text);
const char *draft_format(struct draft *draft, const char *format, ...) PRINTF_LIKE(2, 3);
/* `word`, quoted if a shell needs that. */
const char *draft_quote(struct draft *draft, const char *word);
/* `command`, run in `folder`, which is empty or ends in "/". The second comes back afterwards. */
const char *draft_in_folder(struct draft *draft, const char *folder, const char *command);
const char *draft_in_subshell(struct draft *draft, const char *folder, const char *command);

/* These add nothing twice. */
void draft_setup(struct draft *draft, const char *command);
void draft_link(struct draft *draft, const char *path);

/* Gives each of the functions a process of its own; `run` must hold {function}. */
void draft_split(struct draft *draft, struct draft_benchmark *benchmark,
                 const struct strlist *functions);
/* A taken name gets a number. A candidate that would not read back from the file is unusable. */
void draft_add(struct draft *draft, struct draft_benchmark benchmark);
void draft_pass_over(struct draft *draft, const char *source, const char *reason);
bool draft_has_source(const struct draft *draft, const char *source);

/* FITNESS_UNUSABLE if it has no benchmark. */
enum fitness draft_fitness(const struct draft *draft);
bool draft_uses(const struct draft *draft, const struct draft_benchmark *candidate);
/* The benchmarks that it uses, with each of `functions` counted. */
size_t draft_count(const struct draft *draft);

/* The seconds to give each of a program's functions, so that one process measures for about 0.2 s.
 * Short processes give a verdict soonest, since each is one sample however long it runs. */
#define LEAST_FUNCTION_MS 10
double seconds_per_function(size_t function_count);

void draft_release(struct draft *draft);

#endif
