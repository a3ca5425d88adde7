/* From pairs of samples to a verdict. docs/method.md gives the reasoning. */
#ifndef TARE_VERDICT_JUDGE_DECIDE_H
#define TARE_VERDICT_JUDGE_DECIDE_H

#include "verdict/judge/looks.h"
#include "verdict/stats/estimate.h"
#include "verdict/stats/outcome.h"

/* How surely, in percent, all the intervals of a run hold together. */
#define DECIDE_CONFIDENCE 99.0

struct rule {
    double threshold; /* percent */
    bool higher_is_better;
    size_t results; /* how many results share the run's allowance of false alarms */
};

/* Where a side is zero, all the ratios and percentages are NAN. */
struct decision {
    enum verdict verdict;
    bool clear;                /* more pairs are not needed */
    bool tail;                 /* only the plain means prove the loss, and the figures are theirs */
    bool tail_in_doubt;        /* the plain means are past the threshold, but prove nothing yet */
    double base, head;         /* a typical base, and that times the estimated ratio */
    double compare, low, high; /* percent; below 100 is worse */
    double ruled_out;          /* percent: a larger loss is excluded */
    double could_see;          /* percent: a loss that would have shown nine times in ten */
    double noise;              /* percent: the spread of one pair */
    double error;              /* percent: the estimate's standard error */
    double effort;             /* the multiple of these pairs that should decide it */
};

/* There is at least one pair, and no sample is negative. */
struct decision decide(const struct pair *pairs, size_t count, const struct rule *rule,
                       enum look look);
/* For an estimate of the log of the head's cost over the base's, at a look with this `share` of the
 * risk. The base is 1. */
struct decision decide_loss(const struct estimate *loss, double share, const struct rule *rule);
/* For a figure that has no noise. */
struct decision decide_exact(double base, double head, const struct rule *rule);

#endif
