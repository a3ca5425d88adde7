/* One benchmark's results while they are being measured: their readings so far, checked and paired.
 * `struct result_table table = {0}` is ready to use. */
#ifndef TARE_RUNNER_MEASURE_RESULT_TABLE_H
#define TARE_RUNNER_MEASURE_RESULT_TABLE_H

#include "common/base/strmap.h"
#include "runner/config/config.h"
#include "runner/formats/format.h"

/* What is known of a result beyond what it will show. */
struct result_state {
    bool counted;              /* by Tare: exact, unless the program itself varies */
    double slack;              /* the share by which an exact value may still move */
    double sampled_threshold;  /* if above 0, it takes the threshold's place once a count varies */
    bool is_tail;              /* a percentile other than the median */
    bool is_main;              /* no by-product, percentile or figure of `also` */
    bool is_asked;             /* more than a by-product */
    double first[SIDE_COUNT];  /* the warm-up's values */
    double latest[SIDE_COUNT]; /* those of the pair being taken; NAN until read */
};

struct result_table {
    struct result *results; /* in the unit that was first read */
    struct result_state *states;
    size_t count;
    struct strmap by_name; /* the name below the benchmark's; "" for its own */
};

/* Fills `result` with the name and the settings of the benchmark's figure `below`. */
void result_init_for(struct result *result, const struct benchmark *benchmark, const char *below,
                     const struct judging *judging);

struct judging result_judging(const struct benchmark *benchmark, const struct reading *reading);

/* In the warm-up: notes that `side` gives this reading. A result that both sides give is compared.
 */
void result_table_discover(struct result_table *table, const struct benchmark *benchmark,
                           enum side side, const struct reading *reading, bool counted);
/* Takes a side's readings as the latest values. One that cannot be used fails its result. */
void result_table_read(struct result_table *table, enum side side, const struct readings *readings);
/* Fails if these readings would fail a result that is still compared. Changes nothing. */
int result_table_check_readings(const struct result_table *table, enum side side,
                                const struct readings *readings, struct error *err);
/* Ends the warm-up, whose values are kept as each result's first. */
void result_table_keep_first(struct result_table *table);
/* Stores the latest values as pairs that are otherwise like `place`, or with NULL drops them. A
 * result fails if a value is missing or an exact one has moved. */
void result_table_close_pair(struct result_table *table, const struct pair *place);
/* Whether a percentile that matters is compared. The repetition that a switch between the sides
 * interrupts is slowed by it, so slicing would make a tail of its own, and hide the real one. */
bool result_table_has_tail(const struct result_table *table);
void result_table_release(struct result_table *table);

#endif
