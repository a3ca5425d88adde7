/* Which server and project a command talks to, and with which token. */
#ifndef TARE_CLI_REMOTE_H
#define TARE_CLI_REMOTE_H

#include "cli/args.h"
#include "common/base/api_client.h"

struct remote {
    const char *server;     /* --server, else TARE_SERVER */
    const char *project;    /* --project, else TARE_PROJECT */
    const char *token_file; /* --token-file, else the token is TARE_TOKEN */
    struct flag flags[4];   /* for a command's usage */
    bool needs_project;
    int64_t patience_ms;   /* how long remote_post waits for a server that is away */
    struct api_client api; /* once open */
};

void remote_init(struct remote *remote, bool needs_project);
void remote_release(struct remote *remote);
/* After parsing. A missing or malformed server, project or token is an ERROR_INPUT. Takes the token
 * out of the environment, so that no child sees it. */
int remote_open(struct remote *remote, struct error *err);

/* POSTs `body` to the project's `route` ("runs", "imports") and drops the caller's reference to it.
 * Returns as api_call does. */
json_t *remote_post(struct remote *remote, const char *route, json_t *body, struct error *err);
/* The project's default branch, which the caller frees; NULL if the server does not say. */
char *remote_default_branch(struct remote *remote);
/* What to call `revision` on the server: HEAD and what is counted from it mean the local checkout's
 * commit, if there is a checkout. The caller frees it. */
char *remote_revision(const char *revision);

#endif
