#include "server/api/run_view.h"

#include "common/base/text.h"
#include "common/base/url.h"
#include "server/api/inputs.h"
#include "server/forges/address.h"
#include "server/settings/settings.h"
#include "server/store/runs.h"

/* A renewal's answer is also how a runner learns that its run is cancelled. */
enum { RENEWALS_A_LEASE = 4, LONGEST_RENEW_MS = 1000 };

/* A bisection needs a profile only where it compares a commit with its parent. */
static bool wants_profile(const struct run_record *record)
{
    return !text_equal(record->origin, origin_names[ORIGIN_BISECT]) || record->against_parent;
}

/* The repository as its project was given it, with any login in the URL. */
static json_t *repo_as_given(const struct project *project)
{
    const char *host = strstr(project->repo, "://");
    if (!project->repo_login || !host)
        return json_text(project->repo);
    host += strlen("://");
    struct buf url = {0};
    buf_append(&url, project->repo, (size_t)(host - project->repo));
    url_append_encoded(&url, project->repo_login, ":");
    buf_printf(&url, "@%s", host);
    json_t *text = json_text(buf_text(&url));
    buf_release(&url);
    return text;
}

/* The runner gets the commits that the revisions meant when the run was queued. */
static void pin_variants(json_t *job, const struct run_record *record)
{
    for (size_t i = 0; i < record->columns.count; i++) {
        json_t *variant = json_array_get(json_object_get(job, "variants"), i);
        if (member_given(variant, "rev"))
            json_object_set_new(variant, "rev", json_string(record->columns.items[i].commit));
    }
}

/* Whether the job has a member that its runner would overlook, and so measure something else. */
static bool is_beyond_runner(const json_t *job, const json_t *application)
{
    static const char *const newer[] = {"config_path", "variants"};
    for (size_t i = 0; i < COUNT_OF(newer); i++)
        if (member_given(job, newer[i]) && !json_is_true(json_object_get(application, newer[i])))
            return true;
    return false;
}

json_t *job_view(struct call *call, int64_t id, const char *lease, bool old_runner)
{
    struct store *store = call->store;
    struct run_record record = {0};
    struct project project = {0};
    if (!run_record_read(store, id, &record) || !project_find(store, record.project, &project)) {
        run_record_release(&record);
        return json_null();
    }
    json_t *job =
        json_pack("{sI ss so so ss ss so so s[] s[] sn}", "id", (json_int_t)id, "lease", lease,
                  "project", json_text(project.name), "repo",
                  old_runner ? repo_as_given(&project) : json_text(project.repo), "base",
                  record.run.sides[SIDE_BASE].commit, "head", record.run.sides[SIDE_HEAD].commit,
                  "threshold", json_figure(record.threshold), "filters",
                  json_texts(&record.filters), "patches", "both", "config");
    json_object_set_new(job, "files", json_array());
    json_object_set_new(job, "config_path", json_text(setting_text(&project, "config-path")));
    json_object_set_new(job, "profile", json_boolean(wants_profile(&record)));
    json_object_set_new(job, "untrusted", json_boolean(record.untrusted));
    json_object_set_new(
        job, "sandbox",
        json_pack("{sb sb so so so}", "on", setting_flag(&project, "sandbox"), "network",
                  setting_flag(&project, "build-network"), "time_ms",
                  json_nonzero(setting_number(&project, "time-limit")), "memory_bytes",
                  json_nonzero(setting_number(&project, "memory-limit")), "processes",
                  json_nonzero(setting_number(&project, "process-limit"))));
    char *credential = forge_runner_credential(&project);
    json_object_set_new(job, "credential", json_text(credential));
    free(credential);
    int64_t renew_ms = call->api->options->lease_ms / RENEWALS_A_LEASE;
    json_object_set_new(job, "renew_ms",
                        json_integer(renew_ms < LONGEST_RENEW_MS ? renew_ms : LONGEST_RENEW_MS));
    const int64_t inputs_ids[] = {record.project_inputs_id, record.inputs_id};
    for (size_t i = 0; i < COUNT_OF(inputs_ids); i++) {
        struct buf json = {0};
        if (inputs_read(store, inputs_ids[i], &json))
            inputs_add_to_job(job, &json);
        buf_release(&json);
    }
    pin_variants(job, &record);
    /* Without a head, a runner fails the run and asks for the server's release. */
    if (is_beyond_runner(job, call->body))
        json_object_del(job, "head");
    project_release(&project);
    run_record_release(&record);
    return job;
}
