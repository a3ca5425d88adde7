#ifndef TARE_RUNNER_SPAWN_DESCENDANTS_H
#define TARE_RUNNER_SPAWN_DESCENDANTS_H

/* Kills and reaps every descendant of the caller, which is a subreaper: that way it inherits even
 * those that left their process group. Costs one system call if there are none. */
void descendants_end(void);
/* A signalfd that tells of children's ends. The caller has SIGCHLD blocked. */
int descendants_watch(void);

#endif
