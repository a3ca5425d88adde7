/* The sampler that lets base and head take turns on the CPU (runner/exec/turns.h), and what it
 * keeps for one benchmark. */
#ifndef TARE_RUNNER_MEASURE_SLICED_H
#define TARE_RUNNER_MEASURE_SLICED_H

#include "runner/measure/preloaded_clock.h"

/* What stopping and continuing one more thread adds to a turn. */
#define SLICED_THREAD_NS 6000

/* Zeroed, it slices nothing. */
struct sliced_sampling {
    int64_t slice_ns;     /* 0: slicing is off, or has been set aside */
    int64_t patience_ns;  /* as in struct slicing */
    bool virtual_clock;   /* the benchmark times itself, by a clock that we can catch */
    bool real_clock;      /* it times itself by one that we cannot, over many slices */
    int64_t most_bias_ns; /* what the sides' turns may differ by in the cost of a switch */
    bool clock_is_proven; /* see struct slicing_review */
    double more_threads;  /* that the head has had, summed over the pairs */
    size_t pairs, waiting_pairs, sliced_batches, check_batches;
    size_t batches_in_doubt; /* in a row */
    bool in_doubt;           /* the next batch is a check */
    char *trouble;           /* why the last batch could not be sliced */

    struct spawner *spawners[SIDE_COUNT];
    struct preloaded_clock clocks[SIDE_COUNT]; /* unsliced samples use them for `clock_speed` */
};

/* Before a sliced batch starts its services: sets each side's clock to the real time. */
int sliced_prepare(struct sliced_sampling *sliced, const struct workspace *workspaces,
                   struct error *err);
/* Leaves it zeroed. */
void sliced_release(struct sliced_sampling *sliced, const struct workspace *workspaces);

#endif
