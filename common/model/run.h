/* A run and its results, as every part of Tare sees them. A figure that does not apply is NAN, and
 * a text that does not apply is NULL. A run owns all that it points to. */
#ifndef TARE_COMMON_MODEL_RUN_H
#define TARE_COMMON_MODEL_RUN_H

#include <stdbool.h>
#include <stdint.h>

#include "common/base/strlist.h"
#include "common/git/git.h"
#include "common/model/unit.h"

enum side { SIDE_BASE, SIDE_HEAD, SIDE_COUNT };

enum run_state { RUN_QUEUED, RUN_RUNNING, RUN_DONE, RUN_FAILED, RUN_CANCELLED, RUN_STATE_COUNT };

/* Worst first. */
enum verdict {
    VERDICT_FAILED,
    VERDICT_REGRESSION,
    VERDICT_INCONCLUSIVE,
    VERDICT_REMOVED,
    VERDICT_NEW,
    VERDICT_IMPROVEMENT,
    VERDICT_UNCHANGED,
    VERDICT_IDENTICAL,
    VERDICT_COUNT
};

enum exit_code {
    EXIT_PASSED = 0,
    EXIT_REGRESSION = 1,
    EXIT_BAD_INPUT = 2,
    EXIT_UNMEASURED = 3,
    EXIT_UNDECIDED = 4,
};

/* Two raw samples taken back to back, in the result's unit. A side that lacks the result has NAN.
 */
struct pair {
    double base, head;
    uint32_t cell; /* pairs of one cell share a layout or a started service */
    uint32_t set;  /* the balanced set of layouts that the cell belongs to */
    bool head_first;
    bool as_built; /* taken beside the layouts, from the binaries as built; not in the estimate */
    bool sliced;   /* the two took turns. A result counts its sliced pairs or its unsliced ones. */
};

/* The head as a percentage of the base, turned so that below 100 is worse, and its bounds. */
struct interval {
    double compare, low, high;
};

struct param {
    char *name, *value;
};

struct result {
    char *name;
    char *benchmark; /* the benchmark that gave it, which is what --filter takes */
    char *family;    /* the name before `params` were filled in, as "fifo/{size}" */
    struct param *params;
    size_t param_count;
    char *unit;
    enum better better;
    enum verdict verdict;
    bool gate, exact;
    double threshold; /* percent */

    double base, head; /* head is base times the estimated ratio */
    double change;     /* head / base - 1, in percent */
    struct interval interval;
    double ruled_out;      /* a loss larger than this, in percent, is excluded at one-sided 95% */
    double standard_error; /* of the estimate, in percent */
    double noise;          /* the spread of one pair's ratio, in percent */
    bool tail;             /* only some processes are slower: the figures are plain means */
    bool sliced;     /* the ratio is from time-sliced pairs, and the level from unsliced ones */
    bool incomplete; /* part of its comparison could not run, so it is never found unchanged */
    int pairs, layouts;
    double seconds; /* measuring time of its benchmark */

    struct interval as_built;
    bool layout_effect; /* the binaries as built differ, but the average over layouts does not */
    bool same_hot_code; /* it has one layout, in which the hot functions moved but did not change */
    double could_see;   /* the smallest loss, in percent, that these pairs would have shown */
    double budget_needed_s; /* inconclusive: the budget that should decide it */

    double cpu_ms[SIDE_COUNT], peak_bytes[SIDE_COUNT]; /* medians over its processes */
    char *error; /* failed: which side broke and why; may have several lines */
    char *note;  /* anything else that a reader should know about this result */

    /* The geometric mean of other results (verdict/judge/geomean.h) has no samples of its own. */
    bool is_group;
    struct strlist members; /* the names of those that were measured */
    int identical_members;  /* how many more were skipped */

    struct pair *samples;
    size_t sample_count;
};

/* The geometric mean of the results of one family or one leading name. */
struct group {
    char *name;
    int results;
    struct interval interval;
};

/* How the label of a side with uncommitted changes starts. */
#define RUN_WORKING_TREE "working tree"

struct run_side {
    char commit[GIT_HASH_SIZE];
    char *subject;
    char *name;     /* its branch, tag or patch's subject, where that is known */
    char *label;    /* what it has beyond the commit: "working tree", "+ fix.patch" */
    char *config;   /* the tare.yml that it ran by */
    char *build;    /* the command that built it; for `tare time`, NULL */
    char *compiler; /* where a variant's CC names one; else it is the machine's toolchain */
    char *settings; /* what a variant sets, as "CC=clang"; for `tare time`, the command */
};

struct machine {
    char *id; /* a short hash of the class: cpu, cores and toolchain */
    char *cpu, *kernel, *toolchain;
    int cores;
};

struct run {
    int64_t id; /* 0 unless a server keeps it */
    enum run_state state;
    enum verdict verdict; /* meaningful once done or failed */
    int64_t seed;
    struct run_side sides[SIDE_COUNT];
    struct machine machine;
    bool sandboxed;
    char *command;     /* the `tare compare` line that repeats it */
    char *measured_at; /* when it began, as 2026-01-31T12:00:00Z */

    char *variant;      /* the head's name, if the run is one column of a table; see variants.h */
    int shared_results; /* then the noisy results of all columns, which share one allowance */

    char *error;    /* RUN_FAILED: why nothing was measured */
    bool partial;   /* it was stopped early; its results are those that were finished by then */
    bool bad_input; /* what failed did so because of a revision, a patch or tare.yml */

    struct result *results;
    size_t result_count;
    struct group *groups;
    size_t group_count;
    struct strlist notes;
    struct profile *profiles; /* common/model/profile.h */
    size_t profile_count;

    double confidence; /* percent: how surely all of the run's intervals hold together */
    double build_s, layout_s, measure_s;
};

/* The words of the JSON and the schema. */
extern const char *const side_names[SIDE_COUNT];
extern const char *const run_state_names[RUN_STATE_COUNT];
extern const char *const verdict_names[VERDICT_COUNT];
/* For sentences: "the base" and "the head". */
extern const char *const side_titles[SIDE_COUNT];
/* For errors. In every release they end in "(base)" and "(head)", by which the server tells the
 * side at fault. */
extern const char *const side_full_titles[SIDE_COUNT];

/* Appends a result whose figures are all NAN. The pointer lasts until the next call. */
struct result *run_add_result(struct run *run, const char *name);
/* Ends the run as failed, for the reason in `err`. */
void run_fail(struct run *run, const struct error *err);
bool run_is_finished(const struct run *run);
void run_release(struct run *run);

/* Takes over `name`. The figures are all NAN. */
void result_init(struct result *result, char *name);
void result_release(struct result *result);
/* Takes over `error`, and drops the figures and samples. */
void result_fail(struct result *result, char *error);
/* Adds a sentence to its note. */
void result_add_note(struct result *result, const char *format, ...) PRINTF_LIKE(2, 3);
/* Whether both sides give it and it has not failed. */
bool result_is_compared(const struct result *result);
/* `change`, turned so that a positive figure is a loss. The threshold applies to this. */
double result_loss(const struct result *result);

#endif
