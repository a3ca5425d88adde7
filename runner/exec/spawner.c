/* The owner's end of a spawner. */
#include "runner/exec/spawner.h"

#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/base/clock.h"
#include "common/base/text.h"
#include "runner/exec/protocol.h"
#include "runner/exec/tracer.h"

enum { POLL_MS = 250, GRACE_MS = 5000, PIPE_BYTES = 1 << 20, RECENT_BYTES = 4096 };

#define DAEMON_OUTPUT_BYTES ((off_t)64 << 20)

struct spawner {
    struct executor *executor;
    int socket;
    struct tracer *tracers; /* of jobs whose processes may still run */
};

/* A job that we are waiting for. */
struct watch {
    const struct job *job;
    struct spawner *spawner;
    int read_fds[2]; /* to close */
    bool sent;
    struct pollfd fds[3]; /* standard output, standard error, the spawner */
    struct buf recent;    /* the end of what went to the log */
};

struct spawner *spawner_new(struct executor *executor, struct error *err)
{
    int socket = executor_connect(executor, ROLE_SPAWNER, err);
    if (socket < 0)
        return NULL;
    struct spawner *spawner = mem_new(1, sizeof *spawner);
    *spawner = (struct spawner){.executor = executor, .socket = socket};
    return spawner;
}

void spawner_free(struct spawner *spawner)
{
    if (!spawner)
        return;
    /* Its end of the socket closes when it has ended the last of its descendants. */
    shutdown(spawner->socket, SHUT_WR);
    for (char byte; protocol_receive(spawner->socket, &byte, 1, NULL) == 0;)
        continue;
    close(spawner->socket);
    tracer_finish(spawner->tracers);
    free(spawner);
}

void job_append_wrapped(struct buf *line, const char *command)
{
    if (job_needs_shell(command)) {
        buf_puts(line, "/bin/sh -c ");
        text_append_quoted(line, command);
    } else {
        buf_append(line, command, strcspn(command, "\n"));
    }
}

static int send_job(struct spawner *spawner, const struct job *job, const int fds[2], int rival_fd)
{
    struct job_header header = {.kind = job->kind,
                                .counter = job->counter,
                                .cpus = *job->cpus,
                                .count_threads = job->count_threads,
                                .address_seed = job->address_seed,
                                .slicing = job->slicing};
    if (job->trace)
        header.trace = job->trace->with_lookups ? TRACE_LOOKUPS : TRACE_OPENS;
    struct buf message = {0};
    buf_append(&message, job->dir, strlen(job->dir) + 1);
    buf_append(&message, job->command, strlen(job->command) + 1);
    buf_printf(&message, "PWD=%s%c", job->dir, '\0');
    for (const char *const *change = job->env; change && *change; change++)
        buf_append(&message, *change, strlen(*change) + 1);
    header.text_bytes = (uint32_t)message.size;
    int status = protocol_send(spawner->socket, &header, sizeof header, fds) ||
                 protocol_send(spawner->socket, message.data, header.text_bytes,
                               rival_fd < 0 ? NULL : (int[]){rival_fd, rival_fd});
    buf_release(&message);
    return status;
}

static void keep_end(struct buf *text)
{
    if (text->size > RECENT_BYTES) {
        memmove(text->data, text->data + text->size - RECENT_BYTES, RECENT_BYTES);
        buf_truncate(text, RECENT_BYTES);
    }
}

/* Returns whether there was anything to read. */
static bool read_stream(struct watch *watch, int stream)
{
    char chunk[65536];
    ssize_t got = watch->fds[stream].fd < 0 ? 0 : read(watch->fds[stream].fd, chunk, sizeof chunk);
    if (got == 0)
        watch->fds[stream].fd = -1;
    if (got <= 0)
        return false;
    if (stream == 0 && watch->job->output) {
        if (watch->job->only_output_end && watch->job->output->size > sizeof chunk)
            keep_end(watch->job->output);
        buf_append(watch->job->output, chunk, (size_t)got);
        return !watch->job->output->overflowed;
    }
    if (watch->job->log)
        runlog_append(watch->job->log, chunk, (size_t)got);
    buf_append(&watch->recent, chunk, (size_t)got);
    keep_end(&watch->recent);
    return true;
}

static int check_output_limit(const struct job *job, struct error *err)
{
    if (job->output && job->output->overflowed)
        return error_set(err, ERROR_SYSTEM, "printed more than the limit of %g MiB",
                         (double)job->output->limit / MIB);
    return 0;
}

/* It is kept in memory, and only its end is ever read. */
static void trim_daemon_output(const struct job *job)
{
    struct stat info;
    if (job->daemon_fd > 0 && fstat(job->daemon_fd, &info) == 0 &&
        info.st_blocks > DAEMON_OUTPUT_BYTES / 512)
        fallocate(job->daemon_fd, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, 0,
                  info.st_size - RECENT_BYTES);
}

/* Waits until every reply is there to read, or there is a reason to stop the jobs. */
static int await_replies(struct watch *watches, size_t count, struct activity *activity,
                         struct error *err)
{
    const struct job *job = watches->job;
    for (int64_t start_ms = clock_now_ms();;) {
        int64_t left_ms = job->timeout_ms - (clock_now_ms() - start_ms);
        if (left_ms <= 0)
            return error_set(err, ERROR_SYSTEM, "did not finish within its timeout of %g s",
                             (double)job->timeout_ms / 1e3);
        struct pollfd fds[2 * 3];
        for (size_t i = 0; i < count; i++)
            memcpy(fds + 3 * i, watches[i].fds, sizeof watches[i].fds);
        poll(fds, 3 * count, left_ms < POLL_MS ? (int)left_ms : POLL_MS);
        size_t replied = 0;
        for (size_t i = 0; i < count; i++) {
            if (fds[3 * i + 2].revents)
                watches[i].fds[2].fd = -1;
            replied += watches[i].fds[2].fd < 0;
        }
        if (replied == count)
            return 0;
        for (size_t i = 0; i < count; i++) {
            for (int stream = 0; stream < 2; stream++)
                if (fds[3 * i + stream].revents)
                    read_stream(&watches[i], stream);
            trim_daemon_output(watches[i].job);
            if (check_output_limit(watches[i].job, err) ||
                executor_check(watches[i].spawner->executor, err))
                return -1;
        }
        bool in_grace = job->kind == JOB_CLEAN_UP && clock_now_ms() - start_ms < GRACE_MS;
        if (!in_grace && activity_pulse(activity, err))
            return -1;
    }
}

static int check_exit(int wait_status, struct error *err)
{
    if (WIFSIGNALED(wait_status))
        return error_set(err, ERROR_SYSTEM, "was killed by signal %d (%s)", WTERMSIG(wait_status),
                         strsignal(WTERMSIG(wait_status)));
    if (WEXITSTATUS(wait_status))
        return error_set(err, ERROR_SYSTEM, "exited with status %d", WEXITSTATUS(wait_status));
    return 0;
}

void job_add_last_words(struct error *err, const char *lead_in, const char *printed, size_t size)
{
    if (!size || err->kind == ERROR_INTERRUPTED)
        return;
    struct buf tail = {0};
    text_append_tail(&tail, printed, size);
    error_set(err, err->kind, "%s%s output ends:%s", err->message, lead_in, buf_text(&tail));
    buf_release(&tail);
}

/* Fills `watch`, which the caller ends with watch_end either way. */
static int watch_start(struct watch *watch, struct spawner *spawner, const struct job *job,
                       int rival_fd, struct error *err)
{
    *watch =
        (struct watch){job,
                       spawner,
                       {-1, -1},
                       .fds = {{-1, POLLIN, 0}, {-1, POLLIN, 0}, {spawner->socket, POLLIN, 0}}};
    int pipes[2][2] = {{-1, -1}, {-1, -1}}, child_fds[2] = {job->daemon_fd, job->daemon_fd};
    int status = 0, streams = job->kind == JOB_DAEMON ? 0 : job->output ? 2 : 1;
    for (int stream = 0; stream < streams && !status; stream++) {
        if (pipe2(pipes[stream], O_CLOEXEC) || fcntl(pipes[stream][0], F_SETFL, O_NONBLOCK))
            status = error_errno(err, "could not be started");
        /* A sandbox may run as another user, who must be able to open /dev/stdout. */
        fchmod(pipes[stream][1], 0666);
        watch->fds[stream].fd = watch->read_fds[stream] = pipes[stream][0];
        child_fds[stream] = child_fds[1] = pipes[stream][1];
    }
    /* With room for its output, a benchmark does not wait for us to read. */
    if (!status && job->output)
        fcntl(pipes[0][0], F_SETPIPE_SZ, PIPE_BYTES);
    /* What a service takes would go unseen behind jobs that are all short. */
    trim_daemon_output(job);
    if (!status && job->kind != JOB_CLEAN_UP)
        status = executor_check(spawner->executor, err);
    if (!status && send_job(spawner, job, child_fds, rival_fd))
        status = error_errno(err, "could not be started");
    for (int stream = 0; stream < 2; stream++)
        if (pipes[stream][1] >= 0)
            close(pipes[stream][1]);
    if (!status && job->trace)
        spawner->tracers = tracer_start(spawner->tracers, spawner->socket, job->trace, job->cpus);
    watch->sent = !status;
    return status;
}

static int collect(struct watch *watch, int status, struct job_outcome *outcome, struct error *err)
{
    struct spawner *spawner = watch->spawner;
    bool stopped = status != 0;
    if (stopped)
        protocol_send(spawner->socket, &(struct job_header){0}, sizeof(struct job_header), NULL);
    if (protocol_receive(spawner->socket, outcome, sizeof *outcome, NULL) && !status)
        status = error_set(err, ERROR_SYSTEM, "was lost: the process that started it has died");
    /* A pipe holds no more than this, and a process that was left running may never stop writing.
     */
    for (int stream = 0; stream < 2; stream++)
        for (int reads = 0; reads < PIPE_BYTES / 4096 && read_stream(watch, stream); reads++)
            continue;
    if (!status && (check_output_limit(watch->job, err) || check_exit(outcome->wait_status, err)))
        status = -1;
    const struct buf *printed = watch->recent.size ? &watch->recent : watch->job->output;
    if (status && printed)
        job_add_last_words(err, "; its", printed->data, printed->size);
    if (status && !stopped && outcome->wait_status)
        executor_explain(spawner->executor, outcome->wait_status == W_EXITCODE(127, 0), err);
    return status;
}

/* If `status` is a failure already, the job is cancelled. */
static int watch_end(struct watch *watch, int status, struct job_outcome *outcome,
                     struct error *err)
{
    if (watch->sent)
        status = collect(watch, status, outcome, err);
    if (watch->job->kind == JOB_ALONE) {
        tracer_finish(watch->spawner->tracers);
        watch->spawner->tracers = NULL;
    }
    for (int stream = 0; stream < 2; stream++)
        if (watch->read_fds[stream] >= 0)
            close(watch->read_fds[stream]);
    buf_release(&watch->recent);
    return status;
}

int spawner_run(struct spawner *spawner, const struct job *job, struct activity *activity,
                struct job_outcome *outcome, struct error *err)
{
    struct watch watch;
    bool failed =
        watch_start(&watch, spawner, job, -1, err) || await_replies(&watch, 1, activity, err);
    return watch_end(&watch, -failed, outcome, err);
}

static int explain_slicing(const struct job_outcome outcomes[2], const int statuses[2],
                           const struct error errors[2], struct error *err)
{
    static const char *const troubles[] = {
        [SLICING_BLOCKED] = "one side waited for the other, as for a lock or a port",
        [SLICING_LOST_TRACK] = "its threads cannot all be followed and stopped"};
    for (int i = 0; i < 2; i++)
        if (statuses[i] && errors[i].kind == ERROR_INTERRUPTED)
            return error_set(err, ERROR_INTERRUPTED, "%s", errors[i].message);
    for (int i = 0; i < 2; i++)
        if (outcomes[i].slicing.trouble == SLICING_BLOCKED ||
            outcomes[i].slicing.trouble == SLICING_LOST_TRACK)
            return error_set(err, ERROR_SYSTEM, "%s", troubles[outcomes[i].slicing.trouble]);
    /* The one that failed first took the other with it. */
    int first = !statuses[0] || (statuses[1] && outcomes[0].slicing.trouble);
    if (!statuses[first])
        return 0;
    return error_set(err, ERROR_SYSTEM, "beside the other side it %s", errors[first].message);
}

int spawner_run_sliced(struct spawner *const spawners[2], const struct job jobs[2],
                       struct activity *activity, struct job_outcome outcomes[2], struct error *err)
{
    int ends[2], statuses[2] = {0, 0};
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends))
        return error_errno(err, "cannot connect the two sides");
    struct watch watches[2];
    struct error errors[2];
    for (int i = 0; i < 2; i++) {
        statuses[i] = watch_start(&watches[i], spawners[i], &jobs[i], ends[i], &errors[i]);
        close(ends[i]);
    }
    if (!statuses[0] && !statuses[1] && await_replies(watches, 2, activity, &errors[0])) {
        statuses[0] = statuses[1] = -1;
        errors[1] = errors[0];
    }
    for (int i = 0; i < 2; i++)
        statuses[i] = watch_end(&watches[i], statuses[i], &outcomes[i], &errors[i]);
    return explain_slicing(outcomes, statuses, errors, err);
}
