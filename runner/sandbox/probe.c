#include "common/cpus.h"
#include "runner/sandbox/sandbox.h"
#include "runner/spawn/spawner.h"

enum { PROBE_TIMEOUT_MS = 30000 };

static int try_command(struct site *site, struct error *err)
{
    cpu_set_t cpus;
    cpus_allowed(&cpus);
    struct job job = {
        .command = "exit 0", .dir = "/", .cpus = &cpus, .timeout_ms = PROBE_TIMEOUT_MS};
    struct job_outcome outcome;
    struct activity activity = {0};
    struct spawner *spawner = spawner_new(site, err);
    int status = spawner ? 0 : -1;
    if (spawner && spawner_run(spawner, &job, &activity, &outcome, err))
        status = error_set(err, err->kind, "a shell in the sandbox %s", err->message);
    spawner_free(spawner);
    return status;
}

int sandbox_probe(struct error *err)
{
    struct sandbox sandbox = {0};
    struct site *site = NULL;
    if (sandbox_init(&sandbox, &(struct sandbox_policy){.on = true}, NULL, err) == 0)
        site = site_new(&sandbox, &(struct enclosure){0}, err);
    int status = site ? try_command(site, err) : -1;
    site_free(site);
    sandbox_release(&sandbox);
    return status;
}
