#include "cli/remote.h"

#include "cli/secret.h"
#include "common/base/clock.h"
#include "common/base/interrupt.h"
#include "common/base/text.h"
#include "common/git/git.h"
#include "common/model/project_name.h"

enum { PATIENCE_MS = 5000, RETRY_MS = 250 };

void remote_init(struct remote *remote, bool needs_project)
{
    *remote = (struct remote){
        .server = getenv("TARE_SERVER"),
        .project = getenv("TARE_PROJECT"),
        .needs_project = needs_project,
        .patience_ms = PATIENCE_MS,
        .flags = {{"--server", "URL", FLAG_TEXT, &remote->server,
                   "the Tare server (default: TARE_SERVER)"},
                  {"--token-file", "FILE", FLAG_TEXT, &remote->token_file,
                   "read the token from this file (default: the token in TARE_TOKEN)"}}};
    if (needs_project)
        remote->flags[2] = (struct flag){"--project", "NAME", FLAG_TEXT, &remote->project,
                                         "the project on that server (default: TARE_PROJECT)"};
}

void remote_release(struct remote *remote)
{
    api_client_release(&remote->api);
}

/* The caller frees it. */
static char *read_token(const char *file, struct error *err)
{
    const char *given = getenv("TARE_TOKEN");
    char *token = NULL;
    if (file)
        token = secret_from_file(file, err);
    else if (given && *given)
        token = secret_from_text(given, "TARE_TOKEN", err);
    else
        error_set(err, ERROR_INPUT,
                  "no token: set TARE_TOKEN or give --token-file. `tare project add` and "
                  "`tare token add` print one");
    unsetenv("TARE_TOKEN");
    return token;
}

int remote_open(struct remote *remote, struct error *err)
{
    const char *server = remote->server;
    if (!server || !*server)
        return error_set(err, ERROR_INPUT, "no server: give --server URL or set TARE_SERVER");
    if (!text_starts_with(server, "http://") && !text_starts_with(server, "https://"))
        return error_set(err, ERROR_INPUT,
                         "the server \"%s\" must be a URL, such as http://127.0.0.1:8080", server);
    if (remote->needs_project && !remote->project)
        return error_set(err, ERROR_INPUT, "no project: give --project NAME or set TARE_PROJECT");
    if (remote->needs_project && project_name_check(remote->project, err))
        return -1;
    char *token = read_token(remote->token_file, err);
    if (!token)
        return -1;
    api_client_init(&remote->api, server, token);
    free(token);
    return 0;
}

json_t *remote_post(struct remote *remote, const char *route, json_t *body, struct error *err)
{
    char *path = str_format("/api/v1/projects/%s/%s", remote->project, route);
    json_t *reply = NULL;
    for (int64_t end_ms = clock_now_ms() + remote->patience_ms; !interrupt_check(err);) {
        reply = api_call(&remote->api, path, body, err);
        if (reply || err->kind != ERROR_SYSTEM || !api_is_away(&remote->api) ||
            clock_now_ms() > end_ms)
            break;
        clock_sleep_ms(RETRY_MS);
    }
    free(path);
    json_decref(body);
    return reply;
}

char *remote_default_branch(struct remote *remote)
{
    struct error ignored;
    char *path = str_format("/api/v1/projects/%s", remote->project);
    remote->api.timeout_ms = remote->patience_ms;
    json_t *project = api_call(&remote->api, path, NULL, &ignored);
    char *branch = str_copy(json_get_text(project, "branch"));
    json_decref(project);
    free(path);
    return branch;
}

char *remote_revision(const char *revision)
{
    char commit[GIT_HASH_SIZE];
    struct error ignored;
    size_t length = strcspn(revision, "~^");
    bool local = (length == 4 && text_starts_with(revision, "HEAD")) || revision[0] == '@';
    return str_copy(local && git_resolve(&(struct git){0}, revision, commit, &ignored) == 0
                        ? commit
                        : revision);
}
