#include "server/queue/recovery.h"

#include <inttypes.h>

#include "common/log.h"
#include "server/store/leases.h"
#include "server/store/results.h"

enum { MOST_LOST_RUNNERS = 3 };

static int recover(struct store *store, struct live *live, int64_t id, bool lost, struct error *err)
{
    struct buf log = {0};
    struct run failed = {0};
    live_log(live, id, &log);
    store_begin(store);
    if (queue_return(store, id, lost) >= MOST_LOST_RUNNERS) {
        error_fill(err, ERROR_SYSTEM,
                   "its runner died or fell silent %d times; see whether the build or a benchmark "
                   "exhausts the machine",
                   MOST_LOST_RUNNERS);
        run_fail(&failed, err);
        results_insert(store, id, &failed, buf_text(&log));
    }
    live_forget(live, id);
    int status = store_commit(store, err);
    if (!status)
        log_event("run %" PRId64 " lost its runner and %s", id,
                  failed.error ? "has failed" : "is queued again");
    run_release(&failed);
    buf_release(&log);
    return status;
}

int recover_embedded(struct store *store, struct live *live, bool lost, struct error *err)
{
    size_t count = 0;
    struct running_run *runs = queue_running(store, &count);
    int status = store_check(store, err);
    for (size_t i = 0; i < count && !status; i++)
        if (runs[i].embedded)
            status = recover(store, live, runs[i].id, lost, err);
    free(runs);
    return status;
}

int recover_silent(struct store *store, struct live *live, int64_t lease_ms, struct error *err)
{
    size_t count = 0;
    struct running_run *runs = queue_running(store, &count);
    int status = store_check(store, err);
    for (size_t i = 0; i < count && !status; i++)
        if (live_silence_ms(live, runs[i].id) > lease_ms)
            status = recover(store, live, runs[i].id, true, err);
    if (!status)
        live_forget_older(live, 2 * lease_ms);
    free(runs);
    return status;
}
