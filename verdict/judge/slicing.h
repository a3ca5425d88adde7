/* When time-sliced pairs may be believed. Slicing removes most of a machine's noise, but the sides
 * then share caches and are alive at once, so unsliced "check pairs" keep testing it. These rules
 * say when the next check is due, and when slicing must be set aside. docs/slicing.md has the
 * reasons. */
#ifndef TARE_VERDICT_JUDGE_SLICING_H
#define TARE_VERDICT_JUDGE_SLICING_H

#include "verdict/judge/decide.h"

/* What the two processes of one pair cost. */
struct process_cost {
    double wall_ms[SIDE_COUNT], cpu_ms[SIDE_COUNT], system_ms[SIDE_COUNT], peak_bytes[SIDE_COUNT];
    double waiting_share[SIDE_COUNT]; /* of the looks at it that found no thread ready to run */
    bool sliced;
};

/* Why slicing may be misleading. */
enum slicing_doubt {
    DOUBT_NONE,
    DOUBT_LEVEL,   /* sliced figures are far from unsliced ones: a clock was not caught */
    DOUBT_WAITING, /* the sides wait for more or less when sliced */
    DOUBT_RATIO,   /* the check pairs give another ratio */
    DOUBT_NOISE,   /* under a real clock, sliced pairs scatter too much to be of use */
    DOUBT_SIZE,    /* the difference is so large that shared caches may have enlarged it */
};

struct slicing_review {
    enum slicing_doubt doubt;
    bool confirmed;       /* enough check pairs uphold it: slicing is set aside */
    bool clock_is_proven; /* the figure follows the CPU time, as one with stopped time cannot */
};

/* `costs` are those of the warm-up and then of each pair. With
 * `real_clock` the figures are expected to hold the other side's turns too. */
struct slicing_review slicing_review_result(const struct result *result,
                                            const struct process_cost *costs, size_t cost_count,
                                            bool real_clock);
/* For a benchmark whose processes do all the work, with no service. Slicing may move the
 * sides' waiting apart by `tolerance`, as a share of their time. */
struct slicing_review slicing_review_waiting(const struct process_cost *costs, size_t count,
                                             double tolerance);
/* Whether the next batch should be a check although nothing is in doubt. */
bool slicing_check_is_due(size_t sliced_batches, size_t check_batches);

/* Turns a decision on sliced pairs into the one that is shown: its level is that of the `checks`,
 * and its bounds allow for what slicing may do to the size of a difference. */
void slicing_adjust(struct decision *decision, const struct pair *checks, size_t check_count);
/* The second of those alone. */
void slicing_widen(struct decision *decision);

#endif
