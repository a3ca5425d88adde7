/* A spawner is a small process that runs a project's commands for us. It exists for three reasons:
 * a child's peak memory starts at its parent's, so the parent must be small; it sits on the
 * measuring CPU, so that we need not; and it ends all that it started when we go, even by kill -9.
 */
#ifndef TARE_RUNNER_EXEC_SPAWNER_H
#define TARE_RUNNER_EXEC_SPAWNER_H

#include <sched.h>
#include <stdint.h>

#include "common/base/buf.h"
#include "common/model/runlog.h"
#include "runner/exec/activity.h"
#include "runner/exec/executor.h"
#include "runner/exec/trace.h"

enum job_kind {
    JOB_ALONE,  /* whatever it leaves running is ended with it */
    JOB_BESIDE, /* what it leaves, and what was there before, runs on until the spawner is freed */
    JOB_DAEMON, /* like JOB_BESIDE, but nobody waits for it */
    JOB_CLEAN_UP, /* like JOB_BESIDE, and gets a few seconds even once the run is cancelled */
};

/* An event of perf_event_open(2), counted in user space over a job and its children. */
struct counter {
    bool on;
    uint32_t type;
    uint64_t event;
};

/* How a job takes turns with the other side's; see turns.h. */
struct slicing {
    int64_t slice_ns;    /* the mean length of a turn; 0: the job is not sliced */
    int64_t patience_ns; /* a longer wait is taken for a wait on the stopped side */
    double weight;       /* the sides' times stay in the ratio of their weights */
    uint64_t seed;
    pid_t service_spawner; /* all below it stops and goes with the job; or 0 */
    bool goes_first;
};

enum slicing_trouble { SLICING_FINE, SLICING_RIVAL_GONE, SLICING_BLOCKED, SLICING_LOST_TRACK };

struct slicing_outcome {
    enum slicing_trouble trouble;
    int64_t turns, thread_turns;    /* the second is the sum of its threads over its turns */
    int64_t waits, longest_wait_ns; /* how often a turn was made longer, and the most at a time */
    bool clock_was_read;            /* the virtual one */
};

struct job {
    const char *command; /* for /bin/sh; one without shell syntax is started directly */
    const char *dir;
    const char *const *env; /* changes, as in process_spec */
    enum job_kind kind;
    bool count_threads;    /* fill the outcome's `threads` */
    uint64_t address_seed; /* see addresses.h; 0: the kernel chooses */
    const cpu_set_t *cpus;
    struct counter counter;
    int64_t timeout_ms;
    struct slicing slicing; /* for spawner_run_sliced */

    /* Where its output goes: standard output to `output`, whose limit it must not pass, and the
     * rest to `log`; all to `log` if there is no `output`. A daemon's goes to `daemon_fd`, and
     * other jobs that are given it (0: none) keep it from growing without end. */
    struct buf *output;
    bool only_output_end; /* nobody parses `output`: it keeps just the end, and has no limit */
    struct runlog *log;
    int daemon_fd;

    /* If set, what its processes do is added: by spawner_run for JOB_ALONE, else by spawner_free.
     */
    struct trace *trace;
};

/* What a job's threads were found doing, at looks a few milliseconds apart. */
struct thread_census {
    double mean;          /* how many there were */
    int busy;             /* how many were ready to run at once, for half of the time */
    double waiting_share; /* of the looks that found none ready */
};

struct job_outcome {
    int wait_status;   /* as from waitpid */
    int daemon_status; /* the same for the last daemon; 0 while it runs */
    int64_t wall_ns, cpu_ns, peak_bytes;
    int64_t system_ns; /* the kernel's part of cpu_ns */
    pid_t spawner;     /* as its executor numbers it */
    int64_t count;     /* the counter's, or -1 if it could not be had */
    struct thread_census threads;
    struct slicing_outcome slicing; /* wall_ns then counts the job's own turns only */
};

struct spawner;

struct spawner *spawner_new(struct executor *executor, struct error *err);
/* Returns once everything that it started is dead. Takes NULL. */
void spawner_free(struct spawner *spawner);

/* Returns 0 if the job exited with 0. Otherwise -1, with a message that goes after the job's name:
 * "exited with status 2", "did not finish within 5 s", and the end of what it printed. */
int spawner_run(struct spawner *spawner, const struct job *job, struct activity *activity,
                struct job_outcome *outcome, struct error *err);

/* Runs two jobs at once, taking turns, each by a spawner of its own. The message of a failure is a
 * whole sentence. */
int spawner_run_sliced(struct spawner *const spawners[2], const struct job jobs[2],
                       struct activity *activity, struct job_outcome outcomes[2],
                       struct error *err);

/* The spawner's own main. Returns when its owner has gone. */
void spawner_serve(void);

/* Adds the last lines of `printed`, if there are any, to a message: after `lead_in`, which is like
 * "; its", comes " output ends:". */
void job_add_last_words(struct error *err, const char *lead_in, const char *printed, size_t size);
bool job_needs_shell(const char *command);
/* Appends `command` as the last words of a tool that runs it, such as Valgrind. A shell comes
 * between them only if need be, since its own work would blur a small program's. */
void job_append_wrapped(struct buf *line, const char *command);
/* Whether this machine lets us count the event. */
bool counter_works(struct counter counter);

#endif
