/* A measurement is one benchmark's part of a run: its two definitions, and all that it has
 * gathered. */
#ifndef TARE_RUNNER_MEASURE_MEASUREMENT_H
#define TARE_RUNNER_MEASURE_MEASUREMENT_H

#include "runner/measure/filter.h"
#include "runner/measure/layout_order.h"
#include "runner/measure/options.h"
#include "runner/measure/result_table.h"
#include "runner/measure/service.h"
#include "runner/measure/sliced.h"
#include "verdict/judge/slicing.h"
#include "verdict/judge/stopping.h"
#include "verdict/stats/random.h"

struct measurement {
    struct sampling sampling; /* first, so that the stopping rule's choice leads back here */
    const struct benchmark *definitions[SIDE_COUNT]; /* NULL on a side that lacks it */
    const struct benchmark *benchmark; /* the one that judges: the base's, if there is one */
    struct workspace *workspaces;      /* one a side */
    struct filters *filters;
    /* Where the definitions differ, the next measurement runs both sides by the base's. */
    bool by_base;
    char *difference; /* between the definitions, in words, on both of those; else NULL */
    bool may_skip;    /* both sides define it alike, and the options allow skipping */
    bool identical;   /* and it is skipped */
    char *error;      /* it failed as a whole */
    bool bad_config;  /* and tare.yml is what must change */
    struct buf note;

    struct thread_census threads[SIDE_COUNT]; /* in the warm-up */
    bool real_clock;                          /* its harness has one, by the warm-up's format */
    struct result_table table;
    struct process_cost *costs;
    size_t cost_count;
    int64_t cpu_ns; /* of all its processes */

    struct service *services[SIDE_COUNT];
    struct binaries binaries[SIDE_COUNT];   /* those that it runs and that can have layouts */
    struct binaries one_layout[SIDE_COUNT]; /* those that it runs and that cannot */
    struct trace traces[SIDE_COUNT];        /* of the warm-up, with its service */
    struct layout_order order;
    struct sliced_sampling sliced;
    struct random random; /* for what must merely vary, such as the stack's offset */
};

struct measurements {
    struct measurement *items;
    size_t count;
    struct filters filters;
    struct benchmark **counting; /* the definitions that allocations_plan has made */
    size_t counting_count;
    struct grouping *groups; /* see grouping.h */
    size_t group_count;
    size_t noisy_results; /* once measured: how many shared the chance of a false alarm */
};

/* Matches the two sides' benchmarks by name, and keeps those that the filters ask for. The base's
 * config is NULL if only the head is to run. */
int measurements_plan(struct measurements *all, const struct config *const configs[SIDE_COUNT],
                      const struct measure_options *options, struct workspace *workspaces,
                      struct error *err);
/* After measuring: drops the benchmarks that ran only to see whether a filter names one of their
 * results, and have none. Fails if a filter has matched nothing. */
int measurements_drop_unchosen(struct measurements *all, struct error *err);
void measurements_release(struct measurements *all);

/* Adds a sentence to what is said beside its results. */
void measurement_note(struct measurement *measurement, const char *format, ...) PRINTF_LIKE(2, 3);
/* A second cause is added to the first. */
void measurement_fail(struct measurement *measurement, const struct error *err);
/* Ends its services and its spawners. */
void measurement_end_processes(struct measurement *measurement);

#endif
