/* A confidence interval and a test of non-inferiority, with a Bonferroni correction.
 *
 * A "loss" here is the log of the head's cost over the base's, so that above 0 is worse whichever
 * way the unit runs. With an estimated loss L and its standard error s:
 *
 *     interval     L +- s * t(0.005 * share / results)
 *     ruled out    L  + s * t(0.05 * share)
 *
 * where t(p) is the upper quantile of Student's t, `share` is this look's part of the risk (see
 * looks.h) and `results` is the number of noisy results in the run. A regression needs an interval
 * above 0 and an estimate past the threshold; "unchanged" needs the threshold ruled out.
 *
 * Example: six pairs give L = 0.100 and s = 0.0058 at the only look of the only result. Then
 * t(0.005) = 4.03, the interval is 0.077 to 0.123, and the head is 8 to 13% slower: a regression.
 */
#include "verdict/judge/decide.h"

#include <math.h>
#include <stdlib.h>

#include "verdict/judge/threshold.h"
#include "verdict/stats/allocate.h"

/* A whole run's chance of a false alarm is at most the sum of the first two, 0.75%. */
#define INTERVAL_RISK ((1 - DECIDE_CONFIDENCE / 100) / 2)
#define TAIL_RISK 0.0025
#define RULE_OUT_RISK 0.05

#define TAIL_LEAST_PAIRS 10
#define Z_NINE_IN_TEN 1.28
/* The standard errors that a threshold must span for a planned look to rule it out nine times in
 * ten. */
#define Z_TO_DECIDE (2.81 + Z_NINE_IN_TEN)

struct risks {
    double interval, tail, rule_out;
};

static double percent_lost(double loss, const struct rule *rule)
{
    return threshold_percent_lost(loss, rule->higher_is_better);
}

static bool reaches(double percent, const struct rule *rule)
{
    return threshold_reached(percent, rule->threshold);
}

static struct estimate as_loss(struct estimate estimate, const struct rule *rule)
{
    if (rule->higher_is_better)
        estimate.value = -estimate.value;
    return estimate;
}

static struct decision undecided(double base, double head)
{
    return (struct decision){VERDICT_INCONCLUSIVE,
                             false,
                             false,
                             false,
                             base,
                             head,
                             NAN,
                             NAN,
                             NAN,
                             NAN,
                             NAN,
                             NAN,
                             NAN,
                             NAN};
}

static struct decision describe(double base, const struct estimate *loss, double margin,
                                double rule_out_margin, const struct rule *rule)
{
    double error = estimate_error(loss);
    double head = base * exp(rule->higher_is_better ? -loss->value : loss->value);
    struct decision decision = undecided(base, head);
    decision.compare = 100 * exp(-loss->value);
    decision.low = 100 * exp(-loss->value - margin);
    decision.high = 100 * exp(-loss->value + margin);
    decision.ruled_out = percent_lost(loss->value + rule_out_margin, rule);
    decision.could_see = percent_lost(margin + Z_NINE_IN_TEN * error, rule);
    decision.noise = 100 * loss->spread;
    decision.error = 100 * error;
    decision.effort = pow(Z_TO_DECIDE * decision.error / rule->threshold, 2);

    double lost = percent_lost(loss->value, rule);
    double gain_ruled_out = -percent_lost(loss->value - rule_out_margin, rule);
    if (loss->value > margin && reaches(lost, rule))
        decision.verdict = VERDICT_REGRESSION;
    else if (loss->value < -margin && reaches(-lost, rule))
        decision.verdict = VERDICT_IMPROVEMENT;
    else if (!reaches(decision.ruled_out, rule))
        decision.verdict = VERDICT_UNCHANGED;
    /* "Not slower" would do for the gate, but stopping there would hide every gain. */
    decision.clear = decision.verdict == VERDICT_UNCHANGED
                         ? !reaches(gain_ruled_out, rule)
                         : decision.verdict != VERDICT_INCONCLUSIVE;
    return decision;
}

/* Pairs that all show the same difference have no scatter, yet a coarse timer gives them by chance:
 * each at most one time in four. */
static double margin_against_ties(const struct estimate *estimate, double risk)
{
    bool tied = estimate->by_cell.error < 1e-13 * fabs(estimate->value);
    if (tied && pow(0.25, estimate->by_cell.freedom + 1) > risk)
        return fabs(estimate->value);
    return estimate_margin(estimate, risk);
}

static struct decision weigh(double base, const struct estimate *loss, double risk,
                             const struct risks *risks, const struct rule *rule)
{
    return describe(base, loss, margin_against_ties(loss, risk),
                    margin_against_ties(loss, risks->rule_out), rule);
}

static struct decision by_difference(double base, double head, double loss, double margin)
{
    struct decision decision = undecided(base, head);
    if (fabs(loss) > margin)
        decision.verdict = loss > 0 ? VERDICT_REGRESSION : VERDICT_IMPROVEMENT;
    else if (loss + margin <= 0)
        decision.verdict = VERDICT_UNCHANGED;
    decision.clear = decision.verdict != VERDICT_INCONCLUSIVE;
    return decision;
}

/* A zero has no logarithm, so these go by the means, or by the difference if a mean is zero. */
static struct decision with_zeros(const struct pair *pairs, size_t count, const struct risks *risks,
                                  const struct rule *rule)
{
    double base = 0, head = 0;
    for (size_t i = 0; i < count; i++) {
        base += pairs[i].base / (double)count;
        head += pairs[i].head / (double)count;
    }
    if (base > 0 && head > 0) {
        struct estimate loss = as_loss(estimate_mean(pairs, count, false), rule);
        return weigh(base, &loss, risks->interval, risks, rule);
    }
    struct estimate loss = as_loss(estimate_difference(pairs, count), rule);
    return by_difference(base, head, loss.value, margin_against_ties(&loss, risks->interval));
}

static double typical_base(const struct pair *pairs, size_t count)
{
    double *values = allocate(count, sizeof *values);
    for (size_t i = 0; i < count; i++)
        values[i] = pairs[i].base;
    double median = median_of(values, count);
    free(values);
    return median;
}

/* The robust estimate overlooks a change that slows only some processes; the plain means do not. */
static void check_tails(struct decision *decision, const struct pair *pairs, size_t count,
                        const struct risks *risks, const struct rule *rule)
{
    struct estimate loss = estimate_mean(pairs, count, rule->higher_is_better);
    if (!reaches(percent_lost(loss.value, rule), rule))
        return;
    struct decision means = weigh(decision->base, &loss, risks->tail, risks, rule);
    if (means.verdict == VERDICT_REGRESSION) {
        means.tail = true;
        *decision = means;
        return;
    }
    if (loss.value > estimate_margin(&loss, 0.01)) {
        *decision = means;
        decision->verdict = VERDICT_INCONCLUSIVE;
    }
    decision->clear = false;
    decision->tail_in_doubt = true;
}

static struct risks risks_of(double share, const struct rule *rule)
{
    double results = rule->results ? (double)rule->results : 1;
    return (struct risks){INTERVAL_RISK * share / results, TAIL_RISK * share / results,
                          RULE_OUT_RISK * share};
}

struct decision decide_loss(const struct estimate *loss, double share, const struct rule *rule)
{
    struct risks risks = risks_of(share, rule);
    return weigh(1, loss, risks.interval, &risks, rule);
}

struct decision decide(const struct pair *pairs, size_t count, const struct rule *rule,
                       enum look look)
{
    struct risks risks = risks_of(look_share(look, count), rule);
    if (!count)
        return undecided(NAN, NAN);
    for (size_t i = 0; i < count; i++)
        if (pairs[i].base <= 0 || pairs[i].head <= 0)
            return with_zeros(pairs, count, &risks, rule);

    struct estimate loss = as_loss(estimate_robust(pairs, count), rule);
    struct decision decision =
        weigh(typical_base(pairs, count), &loss, risks.interval, &risks, rule);
    if (decision.verdict != VERDICT_REGRESSION && count >= TAIL_LEAST_PAIRS)
        check_tails(&decision, pairs, count, &risks, rule);
    return decision;
}

struct decision decide_exact(double base, double head, const struct rule *rule)
{
    if (base <= 0 || head <= 0)
        return by_difference(base, head, rule->higher_is_better ? base - head : head - base, 0);
    struct estimate loss = as_loss((struct estimate){.value = log(head / base)}, rule);
    struct decision decision = describe(base, &loss, 0, 0, rule);
    decision.head = head;
    return decision;
}
