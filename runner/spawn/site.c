/* The owner's end of a keeper. */
#include "runner/spawn/site.h"

#include <assert.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

#include "common/process.h"
#include "common/text.h"
#include "runner/spawn/protocol.h"

struct site {
    pid_t pid;
    int socket;
    bool confined, network;
    struct meter meter; /* if confined */
};

/* Secrets, and what would tie a project's commands to the make or the git that started us. */
static const char *const withheld[] = {
    "TARE_TOKEN", "TARE_TOKEN_FILE", "MAKEFLAGS",     "MFLAGS", "MAKELEVEL",
    "GIT_DIR",    "GIT_INDEX_FILE",  "GIT_WORK_TREE", "OLDPWD", NULL};

static pid_t start_plainly(int input_fd, int errors_fd, struct error *err)
{
    char *self = process_self();
    struct process_spec spec = {.argv = (const char *[]){self, SPAWNER_COMMAND, NULL},
                                .env = withheld};
    pid_t pid = process_start(&spec, (int[]){input_fd, -1, errors_fd}, 0, err);
    free(self);
    return pid;
}

static void explain_death(const struct sandbox *sandbox, int errors_fd, struct error *err)
{
    char said[1024];
    ssize_t got = pread(errors_fd, said, sizeof said, 0);
    struct buf words = {0};
    text_append_tail(&words, said, got > 0 ? (size_t)got : 0);
    if (sandbox)
        error_set(err, ERROR_SYSTEM,
                  "the sandbox does not start here:%s\nIt needs bubblewrap 0.8 or later, and leave "
                  "to make namespaces, which containers and some systems' settings refuse; see "
                  "docs/sandbox.md.",
                  buf_text(&words));
    else
        error_set(err, ERROR_SYSTEM, "the process that runs commands did not start%s",
                  buf_text(&words));
    buf_release(&words);
}

static int greet(struct site *site, const struct sandbox *sandbox,
                 const struct enclosure *enclosure)
{
    struct keeper_terms terms = {.confined = sandbox != NULL};
    if (sandbox)
        terms.limits = sandbox->limits;
    char ready = 0;
    int fds[2];
    if (protocol_send(site->socket, &terms, sizeof terms, NULL) ||
        protocol_receive(site->socket, &ready, sizeof ready, fds))
        return -1;
    if (sandbox) {
        site->confined = true;
        site->network = sandbox->network && enclosure->building;
        meter_init(&site->meter, &sandbox->limits, fds[0], fds[1], enclosure->side_dir);
    }
    return 0;
}

struct site *site_new(const struct sandbox *sandbox, const struct enclosure *enclosure,
                      struct error *err)
{
    int ends[2], errors_fd = memfd_create("keeper", MFD_CLOEXEC);
    if (errors_fd < 0 || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends)) {
        error_errno(err, "cannot start a spawner");
        close(errors_fd);
        return NULL;
    }
    struct site *site = mem_new(1, sizeof *site);
    site->socket = ends[0];
    site->pid = sandbox
                    ? sandbox_start(sandbox, enclosure, SPAWNER_COMMAND, ends[1], errors_fd, err)
                    : start_plainly(ends[1], errors_fd, err);
    close(ends[1]);
    bool started = site->pid > 0;
    if (!started || greet(site, sandbox, enclosure)) {
        site_free(site);
        site = NULL;
    }
    if (started && !site)
        explain_death(sandbox, errors_fd, err);
    close(errors_fd);
    return site;
}

void site_free(struct site *site)
{
    if (!site)
        return;
    close(site->socket);
    if (site->confined)
        meter_release(&site->meter);
    if (site->pid > 0)
        process_wait(site->pid);
    free(site);
}

int site_connect(struct site *site, enum site_role role, struct error *err)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
        return error_errno(err, "cannot start a spawner");
    struct keeper_request request = {.role = role};
    int failed = protocol_send(site->socket, &request, sizeof request, (int[]){ends[1], ends[1]});
    close(ends[1]);
    if (!failed)
        return ends[0];
    close(ends[0]);
    return error_set(err, ERROR_SYSTEM, "the process that runs commands has died");
}

void site_tidy_later(struct site *site, const char *dir)
{
    struct keeper_request request = {0};
    assert(strlen(dir) < sizeof request.dir);
    memcpy(request.dir, dir, strlen(dir));
    protocol_send(site->socket, &request, sizeof request, NULL);
}

int site_check(struct site *site, struct error *err)
{
    return site->confined ? meter_check(&site->meter, err) : 0;
}

void site_explain(const struct site *site, bool not_found, struct error *err)
{
    if (!site->confined)
        return;
    struct buf limits = {0};
    limits_describe(&site->meter.limits, &limits);
    error_set(err, err->kind, "%s\n(It ran in the sandbox, with %sat most %s.%s)", err->message,
              site->network ? "" : "no network and ", limits.data,
              not_found ? " Programs outside the system's folders are seen there only if "
                          "--expose names their folder."
                        : "");
    buf_release(&limits);
}
