/* Address randomisation by a seed of ours, so that the two processes of a pair draw the same luck.
 *
 * Where the kernel puts a program's libraries changes its speed by a few percent. With
 * randomisation simply off, every run would have the same luck, and no number of pairs would
 * average it out. But the libraries then lie just below the room that is kept for the stack, so a
 * seeded stack limit moves them by any number of pages. That limit is also the size of each new
 * thread's stack, so this is only for programs that have one thread. */
#ifndef TARE_RUNNER_EXEC_ADDRESSES_H
#define TARE_RUNNER_EXEC_ADDRESSES_H

#include <stdint.h>

/* For this process's next exec, and its children's. Does nothing where the system forbids it. Safe
 * between vfork and exec. */
void addresses_place(uint64_t seed);

#endif
