/* --filter: globs that choose benchmarks, or single results of them, by any name that a report
 * shows. A glob that matches a benchmark's name or family chooses benchmarks. Any other chooses
 * results, whose names are known only once their benchmark has run. */
#ifndef TARE_RUNNER_MEASURE_FILTER_H
#define TARE_RUNNER_MEASURE_FILTER_H

#include "runner/config/config.h"

struct filters {
    struct filter {
        const char *given;
        char *glob;
        bool of_results, used;
    } * items;
    size_t count;
    struct strlist names; /* a few of what there is to choose from, for messages */
};

/* Fills the zeroed `filters`, which the caller releases either way. A glob that cannot match is an
 * ERROR_INPUT. The base's config may be NULL. */
int filters_init(struct filters *filters, const struct strlist *globs,
                 const struct config *const configs[SIDE_COUNT], struct error *err);
void filters_release(struct filters *filters);

/* Whether it must run: it is chosen, or one of its results may be. */
bool filters_want_benchmark(const struct filters *filters, const struct benchmark *benchmark);
/* `below` is the result's name below the benchmark's. */
bool filters_want_result(struct filters *filters, const struct benchmark *benchmark,
                         const char *below);
/* Whether the glob matches the benchmark, or may match one of its results. */
bool filter_may_match(const char *glob, const struct benchmark *benchmark);
/* Whether they choose all of the benchmark's results that `glob` matches. */
bool filters_cover(const struct filters *filters, const char *glob,
                   const struct benchmark *benchmark);
/* For a benchmark that failed or did not run: a glob that may have meant it is not mistyped. */
void filters_excuse(struct filters *filters, const struct benchmark *benchmark);
/* Once all have run: a glob that matched no result is an ERROR_INPUT. */
int filters_check_used(const struct filters *filters, struct error *err);

#endif
