#include "server/api/outcome.h"

#include "common/base/text.h"
#include "common/model/run_json.h"
#include "common/model/runlog.h"
#include "server/store/variants.h"
#include "verdict/judge/gate.h"

static int settle_verdict(struct run *run, struct error *err)
{
    if (run->state != RUN_DONE && run->state != RUN_FAILED)
        return error_set(err, ERROR_INPUT, "only a run that is done or failed can be uploaded");
    run->verdict = run->state == RUN_DONE ? run_worst_verdict(run) : VERDICT_FAILED;
    return 0;
}

/* A table may fail as a whole, but nothing that was measured as two sides can stand for it. */
static int read_run(struct run *run, const json_t *object, bool of_table, struct error *err)
{
    if (run_from_json(run, object, err) || settle_verdict(run, err))
        return -1;
    if (of_table && (run->state != RUN_FAILED || run->result_count))
        return error_set(err, ERROR_INPUT,
                         "this run compares variants, so its results belong in \"variants\"; use "
                         "the same release of Tare for the runner and the server");
    return 0;
}

static int read_table(struct variant_runs *table, const json_t *body,
                      const struct table_columns *columns, struct error *err)
{
    if (variant_runs_from_json(table, body, err))
        return -1;
    bool same =
        columns->count == table->count + 1 && text_equal(columns->items->name, table->baseline);
    for (size_t i = 0; same && i < table->count; i++) {
        if (settle_verdict(&table->runs[i], err))
            return -1;
        same = text_equal(columns->items[i + 1].name, table->runs[i].variant);
    }
    return same ? 0 : error_set(err, ERROR_INPUT, "these are not the variants of this run");
}

static void read_log(struct buf *log, const char *text)
{
    struct runlog cut = {0};
    if (text)
        runlog_append(&cut, text, strlen(text));
    /* A log that the runner has already shortened says how much is missing, so it is kept as it
     * is. */
    if (text && cut.total_bytes == strlen(text) && cut.total_bytes <= RUNLOG_LIMIT)
        buf_puts(log, text);
    else
        runlog_text(&cut, log);
    runlog_release(&cut);
}

int outcome_read(struct outcome *outcome, const struct call *call, struct error *err)
{
    const json_t *body = call->body;
    struct table_columns columns = {0};
    table_columns_read(call->store, call->run_id, &columns);
    int status = member_given(body, "variants") && !member_given(body, "run")
                     ? read_table(&outcome->table, body, &columns, err)
                     : read_run(&outcome->run, json_object_get(body, "run"), columns.count, err);
    table_columns_release(&columns);
    read_log(&outcome->log, json_get_text(body, "log"));
    return status;
}

void outcome_release(struct outcome *outcome)
{
    variant_runs_release(&outcome->table);
    run_release(&outcome->run);
    buf_release(&outcome->log);
}
