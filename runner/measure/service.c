#include "runner/measure/service.h"

#include <fcntl.h>
#include <netinet/in.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/base/clock.h"
#include "common/base/cpus.h"
#include "common/base/crypto.h"
#include "runner/exec/descendants.h"
#include "runner/exec/file_calls.h"

/* Below the ports that the kernel gives to clients, one of which could take ours between starts. */
enum { FIRST_PORT = 20000, PORT_COUNT = 10000, PORT_TRIES = 200, READY_POLL_MS = 10 };
enum { NAME_BYTES = 6, TERMINATE_MS = 5000 };

struct service {
    const struct service_config *config;
    struct activity *activity;
    const struct build *build;
    char *dir;
    int port;
    struct strlist env;
    cpu_set_t cpus;
    struct spawner *spawner; /* while it is started */
    char spawner_pid[16];
    bool under_tool;
    int output_fd; /* what the latest start has printed */
};

static int call_try_port(struct helper_state *state, char *const *words, struct buf *reply,
                         struct error *err)
{
    (void)state, (void)reply;
    struct sockaddr_in address = {.sin_family = AF_INET,
                                  .sin_port = htons((uint16_t)strtol(words[1], NULL, 10)),
                                  .sin_addr = {htonl(INADDR_LOOPBACK)}};
    int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (fd < 0)
        return error_errno(err, "cannot make a socket");
    /* A listener that accepts nobody would keep us waiting for minutes. */
    setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &(struct timeval){.tv_sec = 1}, sizeof(struct timeval));
    int failed = strcmp(words[0], "connect") == 0
                     ? connect(fd, (struct sockaddr *)&address, sizeof address)
                     : bind(fd, (struct sockaddr *)&address, sizeof address);
    int status = failed ? error_errno(err, "cannot %s", words[0]) : 0;
    close(fd);
    return status;
}

static bool port_allows(const struct service *service, const char *call)
{
    char port[16];
    snprintf(port, sizeof port, "%d", service->port);
    return helper_succeeds(service->build->helper, call_try_port, WORDS(call, port));
}

static int call_make_folder(struct helper_state *state, char *const *words, struct buf *reply,
                            struct error *err)
{
    (void)state, (void)reply;
    /* Open to a server that runs as another user. */
    if (mkdir(words[0], 0700) || chmod(words[0], 0711))
        return error_errno(err, "cannot make a folder for its service in /tmp");
    return 0;
}

static int pick_port(struct service *service, enum side side, struct error *err)
{
    for (int tries = 0; tries < PORT_TRIES; tries++) {
        unsigned draw = 0;
        crypto_random(&draw, sizeof draw);
        service->port = FIRST_PORT + (int)(draw % (PORT_COUNT / 2)) * 2 + (int)side;
        if (port_allows(service, "bind"))
            return 0;
    }
    return error_set(err, ERROR_SYSTEM, "no port from %d up is free for its service", FIRST_PORT);
}

static struct job job_for(const struct service *service, const char *command, enum job_kind kind)
{
    return (struct job){.command = command,
                        .dir = service->build->work_dir,
                        .env = (const char *const *)service->env.items,
                        .kind = kind,
                        .cpus = &service->cpus,
                        .timeout_ms = service->config->timeout_ms,
                        .daemon_fd = service->output_fd};
}

static int blame_step(const char *step, struct error *err)
{
    return error_set(err, err->kind, "its service's %s step %s", step, err->message);
}

static int set_up(struct service *service, const struct workspace *workspace, struct error *err)
{
    enum side side = workspace->side;
    /* Short, for the sake of Unix sockets. */
    char name[2 * NAME_BYTES + 1];
    crypto_random_hex(name, NAME_BYTES);
    const char *dir = service->dir = str_format(SERVICE_DIR_PREFIX "%s", name);
    executor_remove_at_exit(service->build->executor, dir);
    if (helper_run(service->build->helper, call_make_folder, WORDS(dir), NULL, err))
        return -1;
    if (pick_port(service, side, err))
        return -1;
    strlist_add_all(&service->env, &workspace->env);
    strlist_adopt(&service->env, str_format("TARE_DIR=%s", dir));
    strlist_adopt(&service->env, str_format("TARE_PORT=%d", service->port));
    if (!service->config->setup)
        return 0;
    struct job_outcome outcome;
    struct job job = job_for(service, service->config->setup, JOB_ALONE);
    job.cpus = &workspace->cpus;
    job.log = workspace->activity->log;
    return spawner_run(workspace->spawner, &job, workspace->activity, &outcome, err)
               ? blame_step("setup", err)
               : 0;
}

struct service *service_new(const struct workspace *workspace, const struct benchmark *benchmark,
                            struct error *err)
{
    struct service *service = mem_new(1, sizeof *service);
    *service = (struct service){.config = benchmark->service,
                                .activity = workspace->activity,
                                .build = &workspace->build,
                                .output_fd = -1};
    cpus_measuring(&workspace->cpus, benchmark->cpus, &service->cpus);
    if (set_up(service, workspace, err) == 0)
        return service;
    service_free(service);
    return NULL;
}

void service_explain(const struct service *service, struct error *err)
{
    char end[2048];
    struct stat info;
    if (fstat(service->output_fd, &info))
        return;
    off_t from = info.st_size > (off_t)sizeof end ? info.st_size - (off_t)sizeof end : 0;
    ssize_t got = pread(service->output_fd, end, sizeof end, from);
    job_add_last_words(err, "\nthe service's", end, got > 0 ? (size_t)got : 0);
}

static int await_ready(struct service *service, struct error *err)
{
    const struct service_config *config = service->config;
    /* With no step to try, a job that does nothing still brings news of the server's death. */
    struct job job = job_for(service, config->ready ? config->ready : ":", JOB_BESIDE);
    for (int64_t start_ms = clock_now_ms();; clock_sleep_ms(READY_POLL_MS)) {
        struct job_outcome outcome = {0};
        int failed = spawner_run(service->spawner, &job, service->activity, &outcome, err);
        if (outcome.daemon_status)
            return error_set(err, ERROR_SYSTEM, "its service's start step %s %d",
                             WIFEXITED(outcome.daemon_status) ? "exited with status"
                                                              : "was killed by signal",
                             WIFEXITED(outcome.daemon_status) ? WEXITSTATUS(outcome.daemon_status)
                                                              : WTERMSIG(outcome.daemon_status));
        if (!failed && (config->ready || port_allows(service, "connect")))
            return 0;
        if (activity_pulse(service->activity, err))
            return -1;
        if (clock_now_ms() - start_ms < config->timeout_ms)
            continue;
        if (failed)
            blame_step("ready", err);
        else
            error_set(err, ERROR_SYSTEM, "nothing listens on TARE_PORT");
        return error_wrap(err, "its service was not ready within %g s",
                          (double)config->timeout_ms / 1e3);
    }
}

static int start(struct service *service, const char *command, struct service_watch watch,
                 struct error *err)
{
    if (service->output_fd >= 0)
        close(service->output_fd);
    service->output_fd = memfd_create("service", MFD_CLOEXEC);
    if (service->output_fd < 0 || fcntl(service->output_fd, F_SETFL, O_APPEND))
        return error_errno(err, "cannot start its service");
    if (!(service->spawner = spawner_new(service->build->executor, err)))
        return -1;
    struct job_outcome outcome;
    struct job job = job_for(service, command, JOB_DAEMON);
    struct strlist env = {0};
    strlist_add_all(&env, &service->env);
    if (watch.env)
        strlist_add_all(&env, watch.env);
    job.env = (const char *const *)env.items;
    job.trace = watch.trace;
    int status = spawner_run(service->spawner, &job, service->activity, &outcome, err);
    strlist_release(&env);
    if (status)
        return blame_step("start", err);
    snprintf(service->spawner_pid, sizeof service->spawner_pid, "%d", (int)outcome.spawner);
    if (await_ready(service, err) == 0)
        return 0;
    service_explain(service, err);
    return -1;
}

int service_start(struct service *service, struct service_watch watch, struct error *err)
{
    service->under_tool = false;
    return start(service, service->config->start, watch, err);
}

int service_start_under(struct service *service, const char *tool, struct error *err)
{
    struct buf line = {0};
    buf_printf(&line, "exec %s", tool);
    job_append_wrapped(&line, service->config->start);
    service->under_tool = true;
    int status = start(service, line.data, (struct service_watch){0}, err);
    buf_release(&line);
    return status;
}

static int call_find_processes(struct helper_state *state, char *const *words, struct buf *reply,
                               struct error *err)
{
    (void)state, (void)err;
    struct strlist pids = {0};
    descendants_list((pid_t)strtol(words[0], NULL, 10), &pids);
    for (size_t i = 0; i < pids.count; i++)
        buf_printf(reply, "%s%s", i ? "," : "", pids.items[i]);
    strlist_release(&pids);
    return 0;
}

int service_list_processes(const struct service *service, struct buf *pids, struct error *err)
{
    return helper_run(service->build->helper, call_find_processes, WORDS(service->spawner_pid),
                      pids, err);
}

static int call_terminate(struct helper_state *state, char *const *words, struct buf *reply,
                          struct error *err)
{
    (void)state, (void)reply;
    for (int polls = 0; polls < TERMINATE_MS / READY_POLL_MS; polls++) {
        struct strlist pids = {0};
        descendants_list((pid_t)strtol(words[0], NULL, 10), &pids);
        size_t left = pids.count;
        for (size_t i = 0; i < left && polls == 0; i++)
            kill((pid_t)strtol(pids.items[i], NULL, 10), SIGTERM);
        strlist_release(&pids);
        if (!left)
            return 0;
        clock_sleep_ms(READY_POLL_MS);
    }
    return error_set(err, ERROR_SYSTEM, "its service does not end on SIGTERM");
}

int service_stop(struct service *service, struct error *err)
{
    int status = 0;
    if (service->spawner && service->config->stop) {
        struct job_outcome outcome;
        struct job job = job_for(service, service->config->stop, JOB_CLEAN_UP);
        if (spawner_run(service->spawner, &job, service->activity, &outcome, err))
            status = blame_step("stop", err);
    }
    /* Valgrind writes its file as the program ends, which SIGKILL would not let it. */
    if (service->spawner && service->under_tool && *service->spawner_pid)
        helper_succeeds(service->build->helper, call_terminate, WORDS(service->spawner_pid));
    *service->spawner_pid = '\0';
    spawner_free(service->spawner);
    service->spawner = NULL;
    return status;
}

void service_free(struct service *service)
{
    struct error ignored;
    if (!service)
        return;
    service_stop(service, &ignored);
    if (service->dir)
        helper_succeeds(service->build->helper, call_remove_tree, WORDS(service->dir));
    if (service->output_fd >= 0)
        close(service->output_fd);
    free(service->dir);
    strlist_release(&service->env);
    free(service);
}

pid_t service_spawner(const struct service *service)
{
    return (pid_t)strtol(service->spawner_pid, NULL, 10);
}

int service_output_fd(const struct service *service)
{
    return service->output_fd;
}

const struct strlist *service_env(const struct service *service)
{
    return &service->env;
}
