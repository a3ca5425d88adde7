/* The files and variables that give one side's processes the clock of runner/exec/virtual_clock.h.
 */
#ifndef TARE_RUNNER_MEASURE_PRELOADED_CLOCK_H
#define TARE_RUNNER_MEASURE_PRELOADED_CLOCK_H

#include "runner/exec/virtual_clock.h"
#include "runner/measure/workspace.h"

/* Starts zeroed. */
struct preloaded_clock {
    char *dir;
    struct strlist env; /* what a process needs to get it */
};

/* Writes its files, with the clock set to the real time. */
int preloaded_clock_reset(struct preloaded_clock *clock, const struct workspace *workspace,
                          struct error *err);
/* Whether a process has been given a sped-up time since the reset. */
bool preloaded_clock_was_sped_up(const struct preloaded_clock *clock,
                                 const struct workspace *workspace);
/* Removes the files, and leaves it zeroed. */
void preloaded_clock_release(struct preloaded_clock *clock, const struct workspace *workspace);

#endif
