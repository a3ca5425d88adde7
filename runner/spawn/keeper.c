/* The first process of a site. It does nothing that could block, so it always sees its owner go.
 * In a sandbox it is process 1, which nothing inside can signal, and whose end is the end of all.
 */
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/file.h"
#include "runner/sandbox/confine.h"
#include "runner/spawn/clerk.h"
#include "runner/spawn/descendants.h"
#include "runner/spawn/protocol.h"

struct keeper {
    bool confined;
    int exits; /* a signalfd for SIGCHLD */
    struct strlist untidy;
};

static int take_terms(struct keeper *keeper)
{
    struct error err;
    struct keeper_terms terms;
    if (protocol_receive(OWNER, &terms, sizeof terms, NULL))
        return -1;
    keeper->confined = terms.confined;
    /* Whatever our own starter left open would be a way out. */
    if (terms.confined)
        closefrom(STDERR_FILENO + 1);
    int nothing = open("/dev/null", O_RDWR);
    dup2(nothing, STDOUT_FILENO);
    if (terms.confined && confine_self(&terms.limits, &err)) {
        fprintf(stderr, "%s\n", err.message);
        return -1;
    }
    dup2(nothing, STDERR_FILENO);
    if (nothing > STDERR_FILENO)
        close(nothing);
    if (!terms.confined)
        return protocol_send(OWNER, "", 1, NULL);
    int fds[2] = {open("/proc", O_PATH | O_CLOEXEC),
                  open(LIMITS_SHARED_MEMORY, O_PATH | O_CLOEXEC)};
    int status = protocol_send(OWNER, "", 1, fds);
    close(fds[0]);
    close(fds[1]);
    return status;
}

/* A fork holds none of the library pages that loading touched, which would otherwise count towards
 * every job's peak memory. */
static void start(const struct keeper *keeper, enum site_role role, const int fds[2])
{
    if (fork() == 0) {
        dup2(fds[0], OWNER);
        close(fds[0]);
        close(fds[1]);
        close(keeper->exits);
        prctl(PR_SET_CHILD_SUBREAPER, 1);
        if (role == ROLE_SPAWNER)
            spawner_serve();
        else
            clerk_serve();
        descendants_end();
        _exit(0);
    }
    close(fds[0]);
    close(fds[1]);
}

static int take_request(struct keeper *keeper)
{
    struct keeper_request request;
    int fds[2];
    if (protocol_receive(OWNER, &request, sizeof request, fds))
        return -1;
    if (*request.dir)
        strlist_add(&keeper->untidy, request.dir);
    else
        start(keeper, request.role, fds);
    return 0;
}

/* A spawner that a project's command has stopped would keep its owner waiting for ever. */
static void reap(const struct keeper *keeper)
{
    struct signalfd_siginfo info;
    int status = 0, options = WNOHANG | (keeper->confined ? WUNTRACED : 0);
    if (read(keeper->exits, &info, sizeof info) < 0)
        return;
    for (pid_t pid; (pid = waitpid(-1, &status, options)) > 0;)
        if (WIFSTOPPED(status))
            kill(pid, SIGKILL);
}

int keeper_serve(void)
{
    /* Only the owner's going ends us, so that we always get to clean up. */
    sigset_t blocked;
    sigfillset(&blocked);
    sigprocmask(SIG_SETMASK, &blocked, NULL);
    signal(SIGPIPE, SIG_DFL);
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    struct keeper keeper = {0};
    if (take_terms(&keeper))
        _exit(1);
    keeper.exits = descendants_watch();
    for (struct pollfd fds[2] = {{keeper.exits, POLLIN, 0}, {OWNER, POLLIN, 0}};;) {
        if (poll(fds, 2, -1) < 0)
            continue;
        if (fds[0].revents)
            reap(&keeper);
        if (fds[1].revents && take_request(&keeper))
            break;
    }
    /* The kernel ends the rest of a sandbox in one step, and its /tmp is in the cache. */
    if (keeper.confined)
        _exit(0);
    descendants_end();
    for (size_t i = 0; i < keeper.untidy.count; i++)
        dir_remove(keeper.untidy.items[i]);
    _exit(0);
}
