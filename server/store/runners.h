/* The runners that the server has heard from. One is known by its name and its token's project. */
#ifndef TARE_SERVER_STORE_RUNNERS_H
#define TARE_SERVER_STORE_RUNNERS_H

#include "common/model/run.h"
#include "server/store/store.h"

/* What a runner says of itself when it asks for work. It owns nothing. */
struct runner_offer {
    const char *name, *labels, *version;
    int64_t project_id; /* of its token; 0: every project */
    bool embedded, sandbox;
    bool variants; /* it can measure a table of them */
};

/* Returns its id, or 0 if it is new; `*outdated` says whether runner_write is due. */
int64_t runner_find(struct store *store, const struct runner_offer *offer, bool *outdated);
/* Inside a transaction, as are the other writes. Returns its id. */
int64_t runner_write(struct store *store, const struct runner_offer *offer);
/* Counts run `id`, with its machine and its noise, for the runner that last leased it. `runs` is
 * what came of it: one, or one for each variant. */
void runner_count_run(struct store *store, int64_t id, const struct run *runs, size_t run_count);

struct runner_entry {
    int64_t id, seen_ms, finished;
    struct runner_offer offer;
    int64_t run_id; /* that it holds, or 0 */
    double noise;
    const char *machine, *cpu, *kernel, *toolchain;
    int64_t cores;
};

/* By name. An entry's texts last for the visit. */
typedef void runner_visitor(const struct runner_entry *entry, void *context);
void runners_visit(struct store *store, runner_visitor *visit, void *context);

#define NOISE_RUNS 20

struct noise_point {
    double noise;
    int64_t finished_ms;
};

/* Of its latest runs, newest first. Returns their number. */
size_t runner_noise_history(struct store *store, int64_t id, struct noise_point points[NOISE_RUNS]);

#endif
