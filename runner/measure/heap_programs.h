/* Whether a count of allocations has seen what it should. A program that the preloaded library
 * cannot reach would otherwise read as 0, or as the count of whatever started it. */
#ifndef TARE_RUNNER_MEASURE_HEAP_PROGRAMS_H
#define TARE_RUNNER_MEASURE_HEAP_PROGRAMS_H

#include "runner/exec/helper.h"

/* Its words: the library's path, the checkout's, "complete" if the programs that follow are all
 * that ran, and those programs. Fails with an ERROR_INPUT if one of them, or one that was counted,
 * allocates unseen. Replies with the name of a runtime that also has a heap of its own, if any. */
helper_call heap_programs_check;

#endif
