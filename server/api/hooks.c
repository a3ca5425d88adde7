/* Webhooks: checked, stored and acknowledged. server/queue/pushes.c makes the runs. */
#include "common/log.h"
#include "server/api/route.h"
#include "server/store/deliveries.h"
#include "server/store/queue.h"

/* The last also takes what no header identifies. */
static const struct forge *const forges[] = {&forge_github};

static const struct forge *sender_of(const struct request *request)
{
    size_t i = 0;
    while (i + 1 < COUNT_OF(forges) && !httpd_header(request, forges[i]->event_header))
        i++;
    return forges[i];
}

static void accept_push(struct call *call, const struct push *push)
{
    struct error full;
    store_begin(call->store);
    bool room = queue_room(call->store, &call->project, &full) > 0;
    bool fresh = room && delivery_insert(call->store, call->project.id, &call->request->body, push);
    if (!call_commit(call))
        return;
    if (room)
        reply_json(call->request, 202,
                   json_pack("{ss}", "status", fresh ? "accepted" : "repeated"));
    else
        reply_failure(call->request, 429, &full);
}

static void post_hook(struct call *call)
{
    struct request *request = call->request;
    const struct forge *forge = sender_of(request);
    struct push push;
    struct error err;
    const char *ignored = NULL;
    if (!forge->is_authentic(request, call->project.secret, &err)) {
        log_event("%s: refused a webhook: %s", call->project.name, err.message);
        if (call_may_see(call, call->project.id))
            reply_error(request, 401, "%s", err.message);
        else
            call_reply_unknown(call, "project", call->project.name);
    } else if (forge->read(request, &push, &ignored, &err)) {
        reply_failure(request, 400, &err);
    } else if (ignored) {
        reply_json(request, 202, json_pack("{ss ss}", "status", "ignored", "reason", ignored));
    } else {
        accept_push(call, &push);
    }
}

const struct route hook_routes[] = {
    {"POST", "/hooks/:", post_hook, ROLE_NONE, LANE_WRITE, 25 * MIB}, {0}};
