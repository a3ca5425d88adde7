/* Time slicing, as one side's spawner does it. The two spawners pass a token to and fro; the one
 * that holds it lets its side run, and stops it again before passing the token on. Both sit on the
 * measuring CPU, since waking another costs more than the switch itself.
 *
 * - A turn lasts until the side has had a little more time in all than the other, by weight.
 * - A turn never ends while the side waits. Its sleep or I/O would go on in the other's turn, and
 *   count for half.
 * - Time that the host or another program took out of a turn is not counted.
 * - A side that has finished keeps its turns until the other has too, so that the slower one's
 *   last part is sliced like the rest. */
#ifndef TARE_RUNNER_EXEC_TURNS_H
#define TARE_RUNNER_EXEC_TURNS_H

#include "runner/exec/process_tree.h"
#include "runner/exec/spawner.h"
#include "runner/exec/virtual_clock.h"
#include "verdict/stats/random.h"

struct turns {
    struct slicing plan;
    int rival_fd; /* a socket to the other spawner */
    struct process_tree tree;
    struct virtual_clock *clock; /* or NULL */
    struct random random;
    bool rival_done, one_cpu;
    struct tree_thread runner; /* the thread that was running when the last turn ended */
    int64_t own_ns, rival_ns;  /* of each side's finished turns; the rival's over its weight */
    int64_t switched_ns;       /* when the side was last stopped or continued */
    int64_t waiting_since_ns;  /* 0 unless it was waiting when its turn should have ended */
    int64_t due_ns;            /* when to call turns_switch next */
    struct slicing_outcome outcome;
};

/* Stops the side's service and waits for its first turn. `clock_path` may be NULL. */
void turns_begin(struct turns *turns, const struct slicing *plan, int rival_fd,
                 const char *clock_path);
/* Ends the side's turn unless it is waiting, and returns when its next one has begun. Returns false
 * if the pair cannot go on, with the reason in `outcome`. */
bool turns_switch(struct turns *turns);
/* Once the job has exited: returns its time, when the other side is done too or at once if it has
 * `failed`. Nothing is left stopped. */
int64_t turns_end(struct turns *turns, bool failed);
/* How much of the time that a turn lost is sure to lie after the side's last reading of its clock,
 * which is 0 if there was none. The rest may have passed before a timed part began, and taking it
 * off the clock would erase real work. */
int64_t turns_lost_after(int64_t read_ns, int64_t started_ns, int64_t lost_ns);

#endif
