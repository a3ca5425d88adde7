/* The stacks that a count of allocations has recorded (runner/exec/heap_counts.h), with names. */
#ifndef TARE_RUNNER_PROFILE_HEAP_STACKS_H
#define TARE_RUNNER_PROFILE_HEAP_STACKS_H

#include "runner/exec/helper.h"

/* Its words: the library's path, and the number of an enum heap_figure. Replies with a line that
 * has the number of stacks taken and of calls made, and then a line "AMOUNT\tPLACE\tSTACK" a site.
 * The stack is folded, and ends in the function that asked for memory: what libc, a language's
 * library or an xmalloc does for it is left out. PLACE is its "file.c:12", or empty. */
helper_call heap_stacks_print;

#endif
