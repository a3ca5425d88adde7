/* What a person can say about a run: cancel it, let it run, accept its loss, or take that back. */
#include <inttypes.h>

#include "common/base/log.h"
#include "server/api/route.h"
#include "server/api/run_view.h"
#include "server/store/acceptances.h"
#include "server/store/runs.h"

enum { LONGEST_REASON = 2000 };

/* Returns NULL, or why the run's state does not allow it. */
typedef const char *decider(struct call *call, const struct run_record *record, const char *reason);

static void decide(struct call *call, decider *apply, const char *done)
{
    const char *reason = NULL;
    struct error err;
    if (member_text(call->body, "reason", LONGEST_REASON, &reason, &err)) {
        reply_failure(call->request, 400, &err);
        return;
    }
    struct run_record record = {0};
    store_begin(call->store);
    run_record_read(call->store, call->run_id, &record);
    const char *refusal = apply(call, &record, reason);
    if (refusal)
        reply_error(call->request, 409, "run %" PRId64 " %s", call->run_id, refusal);
    else
        reply_json(call->request, 200, run_view_summary(call, call->run_id));
    if (call_commit(call) && !refusal)
        log_event("%s: run %" PRId64 " was %s by %s", record.project, call->run_id, done,
                  call->who);
    run_record_release(&record);
}

static const char *cancel(struct call *call, const struct run_record *record, const char *reason)
{
    return queue_cancel(call->store, record->run.id, call->who, reason) ? NULL
                                                                        : "has already ended";
}

static const char *approve(struct call *call, const struct run_record *record, const char *reason)
{
    (void)reason;
    return queue_approve(call->store, record->run.id, call->who) ? NULL
                                                                 : "is not waiting for approval";
}

static const char *accept_regression(struct call *call, const struct run_record *record,
                                     const char *reason)
{
    enum gate_outcome outcome = gate_judge(&record->run, false, NULL).outcome;
    if (record->columns.count)
        return "compares variants and gates no change, so it has nothing to accept";
    if (outcome == GATE_PENDING)
        return "has not finished yet";
    if (outcome == GATE_PASSED)
        return "has no regression to accept";
    if (outcome != GATE_REGRESSION)
        return "could not be measured, and that cannot be accepted";
    if (acceptance_covers(call->store, record->run.id))
        return "has already been accepted";
    acceptance_give(call->store, record->run.id, call->who, reason);
    return NULL;
}

static const char *withdraw(struct call *call, const struct run_record *record, const char *reason)
{
    return acceptance_withdraw(call->store, record->run.id, call->who, reason)
               ? NULL
               : "has no acceptance to withdraw";
}

void post_withdraw(struct call *call)
{
    decide(call, withdraw, "cleared of its acceptance");
}

void post_cancel(struct call *call)
{
    decide(call, cancel, "cancelled");
}

void post_approve(struct call *call)
{
    decide(call, approve, "approved");
}

void post_accept(struct call *call)
{
    const char *reason = json_get_text(call->body, "reason");
    if (!reason || !reason[strspn(reason, " \t\r\n")])
        reply_error(call->request, 400, "say why the loss is acceptable, in \"reason\"");
    else
        decide(call, accept_regression, "accepted");
}
