/* Reading projects. */
#include "server/api/route.h"
#include "server/api/run_view.h"
#include "server/forges/address.h"
#include "server/settings/settings.h"
#include "server/store/runs.h"

static json_t *project_to_json(struct call *call, const struct project *project)
{
    struct store *store = call->store;
    struct forge_address address = {0};
    forge_address_init(&address, store, project);
    json_t *commit_url = json_text(address.commit_url);
    forge_address_release(&address);
    return json_pack("{so so sb sI sI sI so so so}", "name", json_text(project->name), "branch",
                     json_text(project->branch), "private", setting_flag(project, "private"),
                     "queued", (json_int_t)queue_count(store, project->id, RUN_QUEUED), "running",
                     (json_int_t)queue_count(store, project->id, RUN_RUNNING), "held",
                     (json_int_t)queue_count_held(store, project->id), "commit_url", commit_url,
                     "error", json_text(project->error), "latest",
                     run_view_summary(call, runs_latest(store, project->id)));
}

void get_project(struct call *call)
{
    reply_json(call->request, 200, project_to_json(call, &call->project));
}

static void add_project(struct call *call, const struct project *project, void *projects)
{
    json_array_append_new(projects, project_to_json(call, project));
}

void get_projects(struct call *call)
{
    json_t *projects = json_array();
    call_each_project(call, add_project, projects);
    reply_json(call->request, 200, json_pack("{so}", "projects", projects));
}
