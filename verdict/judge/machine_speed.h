/* Whether a result's ratio depends on how fast the machine was running.
 *
 * An interval covers the noise of its own run. But a machine has spells, as when a neighbour shares
 * its core, and a change may cost more in one kind than in the other. Two runs that meet different
 * spells then disagree by more than their intervals, and both are right.
 *
 * So the pairs are split by the machine's speed, and the two parts' estimates are compared. A
 * pair's speed is read from the pairs before and after it, since its own figures would tie the
 * split to the ratio. Example: 150 pairs at full speed give 90.3% +- 1.2, and 20 in slow
 * spells 97.0% +- 3.5. The gap is wider than the two margins together, so it is reported. */
#ifndef TARE_VERDICT_JUDGE_MACHINE_SPEED_H
#define TARE_VERDICT_JUDGE_MACHINE_SPEED_H

#include "common/model/run.h"

/* The result's `compare` at each speed. */
struct by_speed {
    double fast, slow;
};

/* Returns whether they are proven to differ, by at least half the result's threshold. */
bool machine_speed_matters(const struct result *result, struct by_speed *compare);

#endif
