/* Reading runs. */
#include <inttypes.h>

#include "common/base/text.h"
#include "common/base/url.h"
#include "common/model/profile.h"
#include "common/model/run_json.h"
#include "common/report/report.h"
#include "server/api/route.h"
#include "server/api/run_view.h"
#include "server/queue/live.h"
#include "server/store/results.h"
#include "server/store/runs.h"
#include "server/store/thinning.h"

enum { USUAL_PAGE = 50, LARGEST_PAGE = 500 };

static json_t *next_page(const struct http_request *request, int64_t last_id)
{
    static const char *const kept[] = {"limit",  "state", "verdict", "branch", "parent",
                                       "origin", "head",  "request", "has"};
    struct buf path = {0};
    buf_printf(&path, "%s?", request->path);
    for (size_t i = 0; i < COUNT_OF(kept); i++) {
        const char *value = httpd_parameter(request, kept[i]);
        if (!value)
            continue;
        buf_printf(&path, "%s=", kept[i]);
        url_append_encoded(&path, value, "");
        buf_putc(&path, '&');
    }
    buf_printf(&path, "before=%" PRId64, last_id);
    json_t *next = json_text(path.data);
    buf_release(&path);
    return next;
}

static bool check_word(struct call *call, const char *name, const char *const *words, size_t count,
                       const char *word)
{
    const char *nearest = word ? text_nearest(word, words, count, sizeof *words) : NULL;
    if (text_equal(word, nearest))
        return true;
    reply_error(call->request, 400, "unknown %s \"%s\"; did you mean \"%s\"?", name, word, nearest);
    return false;
}

static bool check_origins(struct call *call, const char *list)
{
    struct strlist origins = {0};
    if (list)
        strlist_split(&origins, list, strlen(list), ',');
    bool known = origins.count || check_word(call, "origin", origin_names, ORIGIN_COUNT, list);
    for (size_t i = 0; known && i < origins.count; i++)
        known = check_word(call, "origin", origin_names, ORIGIN_COUNT, origins.items[i]);
    strlist_release(&origins);
    return known;
}

void get_runs(struct call *call)
{
    int64_t page = USUAL_PAGE;
    struct run_query query = {.project_id = call->project.id,
                              .state = httpd_parameter(call->request, "state"),
                              .verdict = httpd_parameter(call->request, "verdict"),
                              .origins = httpd_parameter(call->request, "origin"),
                              .branch = httpd_parameter(call->request, "branch"),
                              .head = httpd_parameter(call->request, "head"),
                              .has = httpd_parameter(call->request, "has")};
    query.finished = text_equal(query.state, "finished");
    if (query.finished)
        query.state = NULL;
    if (role_allows(call->grant.role, ROLE_READ)) {
        query.all_private = !call->grant.project_id;
        query.private_project_id = call->grant.project_id;
    }
    if (!call_number(call, "request", INT64_MAX, &query.pull_number) ||
        !check_origins(call, query.origins) || !call_number(call, "limit", LARGEST_PAGE, &page) ||
        !call_number(call, "before", INT64_MAX, &query.before_id) ||
        !call_number(call, "parent", INT64_MAX, &query.parent_id) ||
        !check_word(call, "state", run_state_names, RUN_STATE_COUNT, query.state) ||
        !check_word(call, "verdict", verdict_names, VERDICT_COUNT, query.has) ||
        !check_word(call, "verdict", verdict_names, VERDICT_COUNT, query.verdict))
        return;
    query.limit = page + 1;
    size_t count = 0;
    int64_t *ids = runs_find(call->store, &query, &count);
    json_t *runs = json_array();
    for (size_t i = 0; i < count && i < (size_t)page; i++)
        json_array_append_new(runs, run_view_summary(call, ids[i]));
    json_t *next = count > (size_t)page ? next_page(call->request, ids[page - 1]) : json_null();
    reply_json(call->request, 200, json_pack("{so so}", "runs", runs, "next", next));
    free(ids);
}

typedef void record_replier(struct call *call, struct run_record *record);

/* Replies about the call's run, or about the variant of it that the query names. */
static void reply_about_run(struct call *call, record_replier *reply)
{
    const char *variant = httpd_parameter(call->request, "variant");
    struct run_record record = {0};
    if (variant ? run_record_read_variant(call->store, call->run_id, variant, &record)
                : run_record_read(call->store, call->run_id, &record))
        reply(call, &record);
    else
        reply_error(call->request, 404,
                    "run %" PRId64 " compares no variant \"%s\" with a baseline", call->run_id,
                    variant ? variant : "");
    run_record_release(&record);
}

/* For what only a single variant has. For a whole table, makes the reply and returns false. */
static bool require_two_sides(struct call *call, const struct run_record *record)
{
    if (!run_record_is_table(record))
        return true;
    reply_error(call->request, 400,
                "run %" PRId64 " compares variants; name one with ?variant=", call->run_id);
    return false;
}

static void reply_run(struct call *call, struct run_record *record)
{
    bool raw = text_equal(httpd_parameter(call->request, "samples"), "1");
    reply_json(call->request, 200, run_view_whole(call, record, raw));
}

void get_run(struct call *call)
{
    reply_about_run(call, reply_run);
}

static const struct report_format {
    const char *name, *type;
    report_writer *write;
    variants_writer *write_variants;
} report_formats[] = {
    {"text", "text/plain; charset=utf-8", report_table, report_variants_table},
    {"markdown", "text/markdown; charset=utf-8", report_markdown, report_variants_markdown},
    {"csv", "text/csv; charset=utf-8", report_csv, report_variants_csv}};

static void write_report(struct call *call, struct run_record *record,
                         const struct report_format *format)
{
    struct buf link = {0}, *out = reply_text(call->request, 200, format->type);
    buf_printf(&link, "%s/runs/%" PRId64, call->api->options->public_url, call->run_id);
    if (record->run.variant) {
        buf_puts(&link, "?variant=");
        url_append_encoded(&link, record->run.variant, "");
    }
    struct report_options options = {.link = link.data};
    struct variant_runs table = {0};
    if (run_record_is_table(record)) {
        results_read_table(call->store, call->run_id, false, &table);
        format->write_variants(out, &table, &options);
    } else {
        results_read(call->store, &record->run, false);
        format->write(out, &record->run, &options);
    }
    variant_runs_release(&table);
    buf_release(&link);
}

static void reply_report(struct call *call, struct run_record *record)
{
    const char *name = httpd_parameter(call->request, "format");
    size_t i = 0;
    while (name && i < COUNT_OF(report_formats) && !text_equal(name, report_formats[i].name))
        i++;
    if (i == COUNT_OF(report_formats))
        reply_error(call->request, 400, "format must be text, markdown or csv");
    else if (!run_is_finished(&record->run))
        reply_error(call->request, 409, "run %" PRId64 " has not finished yet", call->run_id);
    else
        write_report(call, record, &report_formats[i]);
}

void get_report(struct call *call)
{
    reply_about_run(call, reply_report);
}

static void reply_profiles(struct call *call, struct run_record *record)
{
    if (!require_two_sides(call, record))
        return;
    results_read(call->store, &record->run, false);
    reply_json(call->request, 200,
               json_pack("{so}", "profiles", profiles_to_json(&record->run, true)));
}

void get_profiles(struct call *call)
{
    reply_about_run(call, reply_profiles);
}

void get_inputs(struct call *call)
{
    struct run_record record = {0};
    run_record_read(call->store, call->run_id, &record);
    struct buf *out = reply_text(call->request, 200, "application/json");
    if (!inputs_read(call->store, record.inputs_id, out))
        buf_puts(out, "{}");
    run_record_release(&record);
}

static void reply_config(struct call *call, struct run_record *record)
{
    results_read(call->store, &record->run, false);
    const char *config = record->run.sides[SIDE_HEAD].config;
    if (config)
        buf_puts(reply_text(call->request, 200, "text/plain; charset=utf-8"), config);
    else
        reply_error(call->request, 404, "run %" PRId64 " has not reported a configuration",
                    call->run_id);
}

void get_config(struct call *call)
{
    reply_about_run(call, reply_config);
}

void get_log(struct call *call)
{
    struct buf *out = reply_text(call->request, 200, "text/plain; charset=utf-8");
    if (!results_read_log(call->store, call->run_id, out))
        live_log(call->api->live, call->run_id, out);
}

static void reply_samples(struct call *call, struct run_record *record)
{
    const char *name = call_name(call);
    if (!name || !require_two_sides(call, record))
        return;
    struct run holder = {0};
    results_read_one(call->store, call->run_id,
                     results_position(call->store, call->run_id, record->run.variant, name), true,
                     &holder);
    if (holder.result_count && holder.results->pairs && !holder.results->sample_count &&
        thinning_read(call->store, call->run_id).samples_ms)
        reply_error(call->request, 410,
                    "these samples were removed for their age (the project's setting "
                    "keep-samples); the run still has the verdict and the figures");
    else if (holder.result_count)
        reply_json(call->request, 200, result_to_json(holder.results, true));
    else
        reply_error(call->request, 404, "run %" PRId64 " has no result \"%s\"", call->run_id, name);
    run_release(&holder);
}

void get_samples(struct call *call)
{
    reply_about_run(call, reply_samples);
}
