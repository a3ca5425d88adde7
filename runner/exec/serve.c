/* The spawner itself: start a job, time it, report, and leave nothing behind. */
#include <fcntl.h>
#include <linux/perf_event.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/base/clock.h"
#include "common/base/cpus.h"
#include "common/base/process.h"
#include "common/base/text.h"
#include "runner/exec/addresses.h"
#include "runner/exec/descendants.h"
#include "runner/exec/protocol.h"
#include "runner/exec/turns.h"

#define STACK_BYTES (256 * KIB)
#define SHELL_SYNTAX "|&;<>()$`\\\"'*?[]#~{}!\n\t"

enum { LOOK_NS = 3000000, MOST_BUSY_THREADS = 64, LEAST_LOOKS = 4 };

struct server {
    int exits; /* a signalfd for SIGCHLD */
    int nothing;
    char *stack; /* a child's, until its exec */
    cpu_set_t cpus;
    pid_t daemon;
    int daemon_status;
};

struct launch {
    const char *dir;
    char *command;
    struct strlist words; /* empty if the command needs a shell */
    struct strlist env;
    int fds[3];
    enum trace_level trace;
    uint64_t address_seed;
    int rival_fds[2]; /* of a sliced job */
};

static int open_counter(struct counter counter)
{
    /* Our own count stays off; a child inherits it, turns it on at exec, and hands it back at exit.
     */
    struct perf_event_attr attr = {.size = sizeof attr,
                                   .type = counter.type,
                                   .config = counter.event,
                                   .disabled = 1,
                                   .inherit = 1,
                                   .enable_on_exec = 1,
                                   .exclude_kernel = 1,
                                   .exclude_hv = 1};
    return (int)syscall(SYS_perf_event_open, &attr, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
}

bool counter_works(struct counter counter)
{
    int fd = open_counter(counter);
    return fd >= 0 && close(fd) == 0;
}

bool job_needs_shell(const char *command)
{
    const char *syntax = command + strcspn(command, SHELL_SYNTAX);
    bool assigns = command[strcspn(command, "= ")] == '=';
    return assigns || syntax[strspn(syntax, "\n")] != '\0';
}

static void launch_init(struct launch *launch, char *text, size_t text_bytes)
{
    launch->dir = text;
    launch->command = text + strlen(text) + 1;
    size_t length = strlen(launch->command);
    const char *changes_start = launch->command + length + 1;
    struct strlist changes = {0};
    strlist_split(&changes, changes_start, text_bytes - (size_t)(changes_start - text), '\0');
    process_environment(&launch->env, (const char *const *)changes.items);
    strlist_release(&changes);
    /* A shell would add a millisecond of its own to every timing. */
    if (!job_needs_shell(launch->command))
        strlist_split(&launch->words, launch->command, strcspn(launch->command, "\n"), ' ');
}

/* Runs in our memory until exec, and never returns to undo a sanitizer's marks on its stack. */
__attribute__((no_sanitize_address)) static int become(void *context)
{
    const struct launch *launch = context;
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    setpgid(0, 0);
    if (launch->address_seed)
        addresses_place(launch->address_seed);
    if (launch->trace)
        trace_filter_install(launch->trace, OWNER);
    for (int i = 0; i < 3; i++)
        dup2(launch->fds[i], i);
    if (chdir(launch->dir))
        _exit(126);
    if (launch->words.count)
        execvpe(launch->words.items[0], launch->words.items, launch->env.items);
    /* The word may be one of the shell's own; if not, the shell says what is wrong with it. */
    execve("/bin/sh", (char *[]){"sh", "-c", launch->command, NULL}, launch->env.items);
    _exit(127);
}

/* Sharing our memory until exec spares the copying of page tables, which would be timed. */
static pid_t start(const struct server *server, struct launch *launch)
{
    /* execvpe searches the PATH of `environ`, and not the one that it passes on. */
    char **own = environ;
    environ = launch->env.items;
    pid_t pid =
        clone(become, server->stack + STACK_BYTES, CLONE_VM | CLONE_VFORK | SIGCHLD, launch);
    environ = own;
    return pid;
}

static int64_t nanoseconds(struct timeval time)
{
    return time.tv_sec * 1000000000 + time.tv_usec * 1000;
}

/* Collects whatever has exited. Returns whether `pid` was among it. */
static bool reap(struct server *server, pid_t pid, struct job_outcome *outcome)
{
    int status = 0;
    struct rusage usage;
    for (pid_t dead; (dead = wait4(-1, &status, WNOHANG, &usage)) > 0;) {
        if (dead == server->daemon)
            server->daemon_status = status;
        if (dead == pid) {
            outcome->wait_status = status;
            outcome->cpu_ns = nanoseconds(usage.ru_utime) + nanoseconds(usage.ru_stime);
            outcome->system_ns = nanoseconds(usage.ru_stime);
            outcome->peak_bytes = usage.ru_maxrss * 1024;
            return true;
        }
    }
    return false;
}

static void kill_job(pid_t pid)
{
    kill(-pid, SIGKILL);
    kill(pid, SIGKILL);
}

/* Waits for the job to exit, until `due_ns` if that is not 0. Returns whether it has. */
static bool await_exit(struct server *server, pid_t pid, int64_t due_ns,
                       struct job_outcome *outcome)
{
    struct pollfd fds[2] = {{server->exits, POLLIN, 0}, {OWNER, POLLIN, 0}};
    for (;;) {
        struct signalfd_siginfo info;
        int64_t left_ns = due_ns ? due_ns - clock_now_ns() : 0;
        struct timespec left = {left_ns / 1000000000, left_ns % 1000000000};
        if (left_ns < 0)
            left = (struct timespec){0};
        if (ppoll(fds, 2, due_ns ? &left : NULL, NULL) == 0)
            return false;
        /* The owner cancels or has gone; the main loop reads which. */
        if (fds[1].revents) {
            kill_job(pid);
            fds[1].fd = -1;
            due_ns = 0;
        }
        if (fds[0].revents && read(server->exits, &info, sizeof info) > 0 &&
            reap(server, pid, outcome))
            return true;
    }
}

static void count_threads(struct server *server, struct process_tree *tree, pid_t pid,
                          struct job_outcome *outcome)
{
    struct thread_census *census = &outcome->threads;
    int looks_with[MOST_BUSY_THREADS + 1] = {0}, looks = 0;
    while (!await_exit(server, pid, clock_now_ns() + LOOK_NS, outcome)) {
        process_tree_update(tree);
        looks_with[process_tree_runnable(tree, MOST_BUSY_THREADS)]++;
        census->mean += ((double)tree->count - census->mean) / ++looks;
    }
    census->waiting_share =
        looks_with[0] ? (looks_with[0] - 1.0) / looks : 0; /* one may see it end */
    for (int fewer = looks_with[0]; looks >= LEAST_LOOKS && 2 * fewer <= looks;)
        fewer += looks_with[++census->busy];
}

static void run_whole(struct server *server, const struct job_header *header, struct launch *launch,
                      struct job_outcome *outcome)
{
    struct process_tree tree;
    if (header->count_threads)
        process_tree_init(&tree, 0);
    int64_t start_ns = clock_now_ns();
    launch->trace = header->trace;
    pid_t pid = start(server, launch);
    if (pid < 0 && launch->trace)
        trace_filter_install(TRACE_OFF, OWNER);
    if (pid > 0 && header->kind == JOB_DAEMON) {
        server->daemon = pid;
        server->daemon_status = outcome->wait_status = 0;
    } else if (pid > 0 && header->count_threads) {
        count_threads(server, &tree, pid, outcome);
    } else if (pid > 0) {
        await_exit(server, pid, 0, outcome);
    }
    outcome->wall_ns = clock_now_ns() - start_ns;
    if (header->count_threads)
        process_tree_release(&tree);
}

static const char *clock_path(const struct strlist *env)
{
    for (size_t i = 0; i < env->count; i++)
        if (text_starts_with(env->items[i], VIRTUAL_CLOCK_VARIABLE "="))
            return strchr(env->items[i], '=') + 1;
    return NULL;
}

static void run_sliced(struct server *server, const struct job_header *header,
                       struct launch *launch, struct job_outcome *outcome)
{
    struct turns turns;
    turns_begin(&turns, &header->slicing, launch->rival_fds[0], clock_path(&launch->env));
    pid_t pid = start(server, launch);
    bool exited = pid <= 0;
    while (!exited && !(exited = await_exit(server, pid, turns.due_ns, outcome))) {
        if (!turns_switch(&turns)) {
            kill_job(pid);
            exited = await_exit(server, pid, 0, outcome);
        }
    }
    outcome->wall_ns = turns_end(&turns, outcome->wait_status != 0);
    outcome->slicing = turns.outcome;
    for (int i = 0; i < 2; i++)
        close(launch->rival_fds[i]);
}

static struct job_outcome run(struct server *server, const struct job_header *header,
                              struct launch *launch)
{
    struct job_outcome outcome = {
        .wait_status = W_EXITCODE(126, 0), .spawner = getpid(), .count = -1};
    if (!CPU_EQUAL(&server->cpus, &header->cpus)) {
        server->cpus = header->cpus;
        cpus_use(&server->cpus);
    }
    int counter = header->counter.on ? open_counter(header->counter) : -1;
    if (header->slicing.slice_ns)
        run_sliced(server, header, launch, &outcome);
    else
        run_whole(server, header, launch, &outcome);
    if (counter >= 0) {
        if (read(counter, &outcome.count, sizeof outcome.count) < 0)
            outcome.count = -1;
        close(counter);
    }
    if (header->kind == JOB_ALONE)
        descendants_end();
    reap(server, -1, &outcome);
    outcome.daemon_status = server->daemon_status;
    return outcome;
}

static int serve_one(struct server *server)
{
    struct job_header header;
    struct launch launch = {.fds = {server->nothing}};
    if (protocol_receive(OWNER, &header, sizeof header, launch.fds + 1))
        return -1;
    if (!header.text_bytes)
        return 0;
    char *text = mem_new(header.text_bytes + 2, 1);
    struct job_outcome outcome = {0};
    int status = protocol_receive(OWNER, text, header.text_bytes, launch.rival_fds);
    if (!status) {
        launch_init(&launch, text, header.text_bytes);
        launch.address_seed = header.address_seed;
        outcome = run(server, &header, &launch);
    }
    close(launch.fds[1]);
    close(launch.fds[2]);
    strlist_release(&launch.words);
    strlist_release(&launch.env);
    free(text);
    return status ? -1 : protocol_send(OWNER, &outcome, sizeof outcome, NULL);
}

void spawner_serve(void)
{
    struct server server = {.exits = descendants_watch(),
                            .nothing = open("/dev/null", O_RDONLY | O_CLOEXEC),
                            .stack = mem_new(STACK_BYTES, 1)};
    /* A sliced job is stopped and continued all the time, which is no news. */
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL, .sa_flags = SA_NOCLDSTOP}, NULL);
    while (server.exits >= 0 && serve_one(&server) == 0)
        continue;
    free(server.stack);
}
