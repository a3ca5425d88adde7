/* From a server's runs of one comparison to a report and an exit code. */
#include <inttypes.h>
#include <math.h>

#include "cli/output.h"
#include "cli/remote_run.h"
#include "common/model/run_json.h"
#include "common/report/gate_json.h"
#include "common/report/report.h"
#include "verdict/judge/gate.h"

struct judged_run {
    json_t *reply; /* the run as the server gave it */
    struct run run;
    struct variant_runs table; /* if it compares variants; `run` then has no results */
    struct gate_answer answer;
};

static void judged_release(struct judged_run *judged)
{
    json_decref(judged->reply);
    run_release(&judged->run);
    variant_runs_release(&judged->table);
    *judged = (struct judged_run){0};
}

/* The caller frees it. */
static char *labels_of(const struct judged_run *judged)
{
    const json_t *labels = json_object_get(judged->reply, "labels");
    struct buf text = {0};
    for (size_t i = 0; i < json_array_size(labels); i++)
        buf_printf(&text, "%s%s", i ? "," : "", json_string_value(json_array_get(labels, i)));
    return buf_take(&text);
}

/* "Accepted by NAME: REASON", which the caller frees; NULL if there was no such decision. */
static char *decision_of(const struct judged_run *judged, const char *key, const char *title)
{
    const json_t *decision = json_object_get(judged->reply, key);
    const char *who = json_get_text(decision, "by"), *reason = json_get_text(decision, "reason");
    return json_is_object(decision)
               ? str_format("%s%s%s%s%s", title, who ? " by " : "", who ? who : "",
                            reason ? ": " : "", reason ? reason : "")
               : NULL;
}

static int wait_for(struct remote_run *session, const json_t *id, bool samples,
                    struct judged_run *judged, struct error *err)
{
    judged_release(judged);
    judged->reply = remote_run_wait(session, json_integer_value(id), samples, err);
    if (!judged->reply)
        return -1;
    if (run_from_json(&judged->run, judged->reply, err) ||
        (json_object_get(judged->reply, "variants") &&
         variant_runs_from_json(&judged->table, judged->reply, err)))
        return error_set(err, ERROR_SYSTEM, "%s", err->message);
    if (!judged->run.error)
        judged->run.error = decision_of(judged, "cancelled", "the run was cancelled");
    for (size_t i = 0; i < judged->table.count; i++)
        if (!judged->table.runs[i].error)
            judged->table.runs[i].error = str_copy(judged->run.error);
    return 0;
}

/* Replaces the run by one of the same commits that is measured for the threshold `drop`. */
static int follow_up(struct remote_run *session, double drop, struct judged_run *judged,
                     struct error *err)
{
    const struct run *run = &judged->run;
    fprintf(stderr, "Run %" PRId64 " cannot decide a drop of %g%%; asking for one that can.\n",
            run->id, drop);
    json_t *body = remote_run_body(session);
    for (int side = 0; side < SIDE_COUNT; side++)
        json_object_set_new(body, side_names[side], json_string(run->sides[side].commit));
    json_object_set_new(body, "threshold", json_real(drop));
    json_object_set_new(body, "parent", json_integer(run->id));
    char *labels = labels_of(judged);
    if (*labels)
        json_object_set_new(body, "labels", json_text(labels));
    free(labels);
    json_t *ids = remote_run_ask(session, body, err);
    int status = ids ? wait_for(session, json_array_get(ids, 0),
                                run_output_wants_raw(&session->output), judged, err)
                     : -1;
    json_decref(ids);
    return status;
}

static int judge_run(struct remote_run *session, const json_t *id, double drop,
                     struct judged_run *judged, struct error *err)
{
    if (wait_for(session, id, !isnan(drop) || run_output_wants_raw(&session->output), judged,
                 err) ||
        (!isnan(drop) && !gate_apply_max_drop(&judged->run, drop) &&
         follow_up(session, drop, judged, err)))
        return -1;
    char *accepted = decision_of(judged, "accepted", "The regression was accepted");
    char *exceeded =
        decision_of(judged, "acceptance_exceeded", "The loss is larger than the one accepted");
    const json_t *listed = json_object_get(judged->reply, "accepted_losses");
    struct accepted_losses losses = {0};
    accepted_losses_from_json(&losses, listed);
    if (accepted && !listed) /* an older server accepts a run as a whole */
        accepted_losses_add(&losses, &judged->run);
    judged->answer = gate_judge(&judged->run, session->output.strict, &losses);
    accepted_losses_release(&losses);
    if (exceeded)
        strlist_adopt(&judged->run.notes, exceeded);
    if (accepted)
        strlist_adopt(&judged->run.notes, accepted);
    /* The server's answer is by the project's settings, and ours by the flags. */
    json_object_set_new(judged->reply, "gate", gate_to_json(judged->answer));
    return 0;
}

static void note_class(const struct judged_run *judged, struct strlist *notes)
{
    struct buf note = {0};
    char *labels = labels_of(judged);
    buf_printf(&note, "On %s (run %" PRId64 "): ", labels, judged->run.id);
    if (!judged->table.count)
        report_headline(&note, &judged->run);
    for (size_t i = 0; i < judged->table.count; i++) {
        const struct run *run = &judged->table.runs[i];
        buf_printf(&note, "%s%s %s", i ? ", " : "", run->variant, verdict_names[run->verdict]);
    }
    strlist_adopt(notes, buf_take(&note));
    free(labels);
}

static int print(struct remote_run *session, const struct judged_run *judged)
{
    char *url = remote_run_url(session, judged->run.id);
    session->output.more = judged->reply;
    int code = judged->table.count
                   ? run_output_print_variants(&session->output, &judged->table, url)
                   : run_output_print(&session->output, &judged->run, url);
    session->output.more = NULL;
    free(url);
    bool printed = code == (int)run_exit_code(&judged->run, session->output.strict);
    return printed ? (int)judged->answer.exit_code : code;
}

int remote_verdict_print(struct remote_run *session, const json_t *ids, double drop,
                         const char *heading)
{
    struct judged_run worst = {0}, next = {0};
    struct strlist notes = {0};
    struct error err;
    int status = 0;
    for (size_t i = 0; i < json_array_size(ids); i++) {
        if ((status = judge_run(session, json_array_get(ids, i), drop, &next, &err)))
            break;
        if (json_array_size(ids) > 1)
            note_class(&next, &notes);
        int worst_code = worst.answer.exit_code;
        if (!i || exit_code_worse(worst_code, next.answer.exit_code) != worst_code) {
            judged_release(&worst);
            worst = next;
            next = (struct judged_run){0};
        }
    }
    strlist_add_all(&worst.run.notes, &notes);
    for (size_t i = 0; i < worst.table.count; i++)
        strlist_add_all(&worst.table.runs[i].notes, &notes);
    if (!status && heading)
        fputs(heading, stdout);
    int code = status ? output_error(&err) : print(session, &worst);
    judged_release(&worst);
    judged_release(&next);
    strlist_release(&notes);
    return code;
}
