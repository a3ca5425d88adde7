/* What passes between a supervisor or a spawner and its owner, over a socket that is their standard
 * input. */
#ifndef TARE_RUNNER_EXEC_PROTOCOL_H
#define TARE_RUNNER_EXEC_PROTOCOL_H

#include <sched.h>

#include "runner/exec/spawner.h"
#include "runner/exec/trace_filter.h"

#define OWNER 0

/* A supervisor's first message. It answers with a byte, which in a sandbox comes with descriptors
 * for its /proc and its shared memory. */
struct supervisor_setup {
    bool confined;
    struct limits limits;
};

/* Its later ones: a folder to remove at the end, or else a process to start, with its socket twice.
 */
struct supervisor_command {
    char dir[64];
    enum executor_role role;
};

/* A spawner's. Comes with two descriptors, for standard output and error, and is followed by
 * `text_bytes` of NUL-terminated strings: the folder, the command, then the changes to the
 * environment. A header with no text cancels the running job, if there still is one. The reply is a
 * struct job_outcome.
 */
struct job_header {
    uint32_t text_bytes;
    enum job_kind kind;
    struct counter counter;
    enum trace_level trace; /* if on, trace_filter_install's message comes before the reply */
    cpu_set_t cpus;
    bool count_threads;
    uint64_t address_seed;
    struct slicing slicing; /* if so, the text comes with the socket to the other spawner, twice */
};

/* Returns 0, or -1 if the other end has gone. */
int protocol_send(int socket, const void *bytes, size_t size, const int fds[2]);
/* Fills `fds`, if given, with those that came, or -1. Returns 0, or -1 if the other end has gone.
 */
int protocol_receive(int socket, void *bytes, size_t size, int fds[2]);

#endif
