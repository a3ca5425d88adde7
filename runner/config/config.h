/* tare.yml, read and checked, with parameters expanded and defaults filled in. */
#ifndef TARE_RUNNER_CONFIG_CONFIG_H
#define TARE_RUNNER_CONFIG_CONFIG_H

#include <stdint.h>

#include "common/model/run.h"

#define CONFIG_LIMIT_BYTES MIB
#define CONFIG_LIMIT_BENCHMARKS 10000
#define CONFIG_LIMIT_PERCENTILES 8
#define CONFIG_LAYOUTS_AUTO (-1) /* `layouts: off` is 1 */
#define CONFIG_SLICES_AUTO (-1)
#define CONFIG_SLICES_OFF (-2)
#define CONFIG_CPUS_ALL 1024

/* What a benchmark's figure is. METRIC_TIME is the default: whatever `format` gives. */
enum metric { METRIC_TIME, METRIC_INSTRUCTIONS, METRIC_CPU, METRIC_MEMORY, METRIC_ALLOCATIONS };
/* Ends in NULL. */
extern const char *const config_metric_names[];

/* How one result is judged. */
struct judging {
    double threshold;   /* percent; default 2 */
    enum better better; /* BETTER_UNKNOWN: the format or the unit says */
    bool gate, exact;
    bool gate_asked; /* a rule of `results:` set `gate`, which then holds for by-products too */
    bool threshold_asked; /* likewise `threshold` */
};

/* Each is above 0 and below 100. */
struct percentiles {
    double items[CONFIG_LIMIT_PERCENTILES];
    size_t count;
};

/* A server that a benchmark runs against. All steps are shell commands; only `start` is needed. */
struct service_config {
    char *setup; /* once a side, in a new private folder */
    char *start; /* may stay in the foreground or return */
    char *ready; /* tried until it succeeds; NULL: until the port accepts */
    char *stop;
    int restart_pairs;  /* `restart_every`: the pairs that one start serves; default 2 */
    int64_t timeout_ms; /* for each step; default 60 s */
};

struct benchmark {
    char *name;
    char *family; /* the name as written, before parameters were filled in */
    struct param *params;
    size_t param_count;
    char *run;
    char *prepare;        /* `tare time` only: runs untimed before each process; or NULL */
    bool share_addresses; /* likewise: the processes of a pair get the same; see addresses.h */
    char *format;         /* "time" (the default) or a name that format_read knows */
    char *pattern;        /* format regex only */
    char *output;         /* a file to read in place of standard output, or NULL */
    enum metric metric;
    bool also_cpu, also_memory; /* `also: [cpu, memory]`: more results, NAME/cpu and NAME/memory */
    bool also_allocations;      /* likewise; see runner/measure/allocations.h */
    bool is_optional; /* only the other side asks for it: if it cannot be counted, it is left out */
    struct percentiles percentiles; /* ask benchmark_percentiles */
    struct strlist inputs;
    struct service_config *service; /* or NULL */
    int64_t budget_ms;              /* default 10 s */
    int64_t timeout_ms;             /* of one process; default 5 min */
    int64_t slices_ms;              /* the length of a turn, or CONFIG_SLICES_AUTO or _OFF */
    int clock_speed;                /* above 1, the harness's clock runs so many times too fast */
    int min_pairs;                  /* at least 2; default 6 */
    int cpus;                       /* default 1 */
    struct judging judging;
    struct result_rule *rules; /* `results:`; ask benchmark_judging */
    size_t rule_count;
};

/* What a benchmark starts from. It owns nothing. */
extern const struct benchmark benchmark_defaults;

/* An entry of `groups:`. */
struct group_config {
    char *glob;
    double threshold; /* default: the top level's */
    bool gate;
};

struct config {
    char *build;              /* or NULL */
    int64_t build_timeout_ms; /* default 1 h */
    int layouts;
    struct strlist links; /* `link:`: paths below `dir`, with no "." or ".." and no final slash */
    char *dir; /* where commands start: "" or "/services/api", to follow a checkout's path */
    struct benchmark *benchmarks; /* at least one; names are unique */
    size_t benchmark_count;
    struct group_config *groups;
    size_t group_count;
};

/* Fills the zeroed `config`, which the caller releases either way. A fault is an ERROR_INPUT that
 * starts "NAME:LINE: ". */
int config_parse(struct config *config, const char *name, const char *text, size_t size,
                 struct error *err);
void config_release(struct config *config);

/* Reads `auto`, `off` or a time. */
int config_parse_slices(const char *text, int64_t *slices_ms, struct error *err);

/* Whether its figures are read from its output, rather than taken by Tare. */
bool benchmark_times_itself(const struct benchmark *benchmark);

/* The benchmark's own settings, then each matching rule of `results:` in order. `result` is the
 * name below the benchmark's: "passes" for "sort/4MB/passes", "" for the benchmark's own. */
struct judging benchmark_judging(const struct benchmark *benchmark, const char *result);
/* The same for a percentile of `figure`, to which that figure's rules apply too. */
struct judging benchmark_judging_of(const struct benchmark *benchmark, const char *result,
                                    const char *figure);
/* Those of the last rule that matches `figure` and sets any, which `by_rule` then says; else the
 * benchmark's. */
struct percentiles benchmark_percentiles(const struct benchmark *benchmark, const char *figure,
                                         bool *by_rule);
/* Whether its metric is a count, on which the places of code and of the stack have no bearing. */
bool benchmark_counts(const struct benchmark *benchmark);
const char *benchmark_rule_glob(const struct benchmark *benchmark, size_t index);
/* Replaces its metric, and forgets what tare.yml says of the old one's figures. */
void benchmark_set_metric(struct benchmark *benchmark, enum metric metric);
/* Adds the name and the value of each setting that says what is run and read, always in one order.
 * What only judges or budgets is left out. */
void benchmark_list_work(const struct benchmark *benchmark, struct strlist *work);

#endif
