/* The order in which the queued runs will start if no more arrive, and what each waits for. It
 * is exact for one runner that can take them all. Runs that no connected runner can take come
 * last. Positions are computed on demand. */
#ifndef TARE_SERVER_QUEUE_FORECAST_H
#define TARE_SERVER_QUEUE_FORECAST_H

#include "server/base/options.h"
#include "server/queue/live.h"
#include "server/store/runners.h"
#include "server/store/subqueues.h"

/* What a run waits for, from the furthest from starting to the nearest. */
enum wait {
    WAIT_RUNNER,
    WAIT_LABELS,
    WAIT_UPGRADE,
    WAIT_SANDBOX,
    WAIT_TURN,
    WAIT_SLURM,
    WAIT_COUNT
};

/* WAIT_TURN if the runner can take the runs of the subqueue, or else why not. */
enum wait wait_with(const struct runner_offer *runner, const struct subqueue *subqueue);

struct forecast_step {
    int64_t run_id;
    const struct subqueue *subqueue; /* lasts as long as the forecast */
    enum wait wait;
};

/* Use it within one transaction. */
struct forecast *forecast_new(struct store *store, struct live *live,
                              const struct server_options *options);
void forecast_free(struct forecast *forecast);

/* Fills `step` for a position, from 1. Returns false past the last. */
bool forecast_at(struct forecast *forecast, int64_t position, struct forecast_step *step);
/* 0 if the run is held, or not queued. */
int64_t forecast_position(struct forecast *forecast, int64_t run_id);
/* How many of a project's runs no present runner can take. */
int64_t forecast_count_stuck(struct forecast *forecast, int64_t project_id);

/* When a runner last called, in milliseconds since 1970, and whether it counts as connected. */
int64_t runner_seen_ms(struct live *live, const struct runner_entry *runner);
bool runner_is_present(struct live *live, const struct runner_entry *runner, int64_t lease_ms);

#endif
