#include "runner/agent/upload.h"

#include <inttypes.h>

#include "common/base/clock.h"
#include "common/base/file.h"
#include "common/base/interrupt.h"
#include "common/base/log.h"
#include "common/base/text.h"
#include "common/model/run_json.h"

enum {
    FIRST_PAUSE_MS = 50,
    LONGEST_PAUSE_MS = 1000,
    UPLOAD_TIMEOUT_MS = 5 * 60 * 1000,
    LAST_TRY_TIMEOUT_MS = 3000,
    MOST_SAMPLES = 1000000, /* at under 80 bytes each, they fit the server's limit */
    SHRINK_FACTOR = 16,
};

void upload_backoff(int64_t *pause_ms)
{
    int64_t longer_ms = *pause_ms ? *pause_ms * 11 / 10 : FIRST_PAUSE_MS;
    *pause_ms = longer_ms < LONGEST_PAUSE_MS ? longer_ms : LONGEST_PAUSE_MS;
    clock_sleep_ms(*pause_ms);
}

bool upload_may_retry(const struct api_client *api)
{
    return api_is_away(api) || api->status == 408 || api->status == 429 || api->status > 504;
}

static size_t count_samples(const struct variant_runs *outcome, size_t most_each)
{
    size_t total = 0;
    for (const struct run *run = outcome->runs; run < outcome->runs + outcome->count; run++)
        for (size_t i = 0; i < run->result_count; i++)
            total +=
                run->results[i].sample_count < most_each ? run->results[i].sample_count : most_each;
    return total;
}

static void cut_samples(struct run *run, size_t most_each)
{
    static const char note[] = "Not all samples are kept, since they were too many to send. The "
                               "verdict and the figures are from all of them.";
    for (size_t i = 0; i < run->result_count; i++) {
        if (run->results[i].sample_count <= most_each)
            continue;
        run->results[i].sample_count = most_each;
        if (!strlist_has(&run->notes, note))
            strlist_add(&run->notes, note);
    }
}

/* Cuts the longest lists first. */
static void keep_samples(struct variant_runs *outcome, size_t most)
{
    if (count_samples(outcome, SIZE_MAX) <= most)
        return;
    size_t each = 0;
    for (size_t too_many = most + 1; each + 1 < too_many;) {
        size_t middle = (each + too_many) / 2;
        *(count_samples(outcome, middle) <= most ? &each : &too_many) = middle;
    }
    for (size_t i = 0; i < outcome->count; i++)
        cut_samples(&outcome->runs[i], each);
}

json_t *upload_body(struct variant_runs *outcome)
{
    keep_samples(outcome, MOST_SAMPLES);
    return outcome->baseline ? variant_runs_to_json(outcome, true)
                             : json_pack("{so}", "run", run_to_json(outcome->runs, true));
}

static bool shrink_samples(json_t *body)
{
    struct variant_runs outcome = {0};
    struct error ignored;
    const json_t *run = json_object_get(body, "run");
    int status = run ? run_from_json(MEM_PUSH(outcome.runs, outcome.count), run, &ignored)
                     : variant_runs_from_json(&outcome, body, &ignored);
    size_t samples = status ? 0 : count_samples(&outcome, SIZE_MAX);
    if (samples) {
        keep_samples(&outcome, samples / SHRINK_FACTOR);
        json_object_update_new(body, upload_body(&outcome));
    }
    variant_runs_release(&outcome);
    return samples > 0;
}

static bool clear_profiles(json_t *run)
{
    json_t *profiles = json_object_get(run, "profiles");
    return json_array_size(profiles) && json_array_clear(profiles) == 0;
}

/* Makes a refused result smaller by what is least missed: most of its samples, then its profiles,
 * then its log. Returns false if none of them is left. */
static bool shrink(json_t *body)
{
    if (shrink_samples(body))
        return true;
    const json_t *variants = json_object_get(body, "variants");
    bool cleared = clear_profiles(json_object_get(body, "run"));
    for (size_t i = 0; i < json_array_size(variants); i++)
        cleared |= clear_profiles(json_array_get(variants, i));
    return cleared || json_object_del(body, "log") == 0;
}

static int post(struct api_client *api, const struct spool_entry *entry, bool keep_trying,
                struct error *err)
{
    char *path = str_format("/api/v1/runs/%" PRId64 "/%s", entry->run_id,
                            json_get_text(entry->call, "route"));
    json_t *body = json_object_get(entry->call, "body"), *reply = NULL;
    json_object_set_new(body, "lease", json_text(entry->lease));
    for (int64_t pause_ms = 0;; upload_backoff(&pause_ms)) {
        api->despite_signal = interrupt_signal();
        api->timeout_ms = api->despite_signal ? LAST_TRY_TIMEOUT_MS : UPLOAD_TIMEOUT_MS;
        reply = api_call(api, path, body, err);
        if (reply || !upload_may_retry(api) || api->despite_signal || !keep_trying)
            break;
        if (!pause_ms)
            log_event("runner: holding run %" PRId64 " for the server: %s", entry->run_id,
                      err->message);
    }
    int status = reply ? 0 : -1;
    json_decref(reply);
    free(path);
    return status;
}

/* Measuring again would end the same way, so the run fails with the server's message. */
static void replace_with_refusal(struct spool_entry *entry, struct error *err)
{
    struct run refused = {0};
    json_t *body = json_object_get(entry->call, "body");
    error_prepend(err, "the server refused the result");
    err->kind = ERROR_SYSTEM;
    run_fail(&refused, err);
    json_object_del(body, "variants");
    json_object_set_new(body, "run", run_to_json(&refused, true));
    run_release(&refused);
}

static bool is_refused(const struct api_client *api, const struct spool_entry *entry)
{
    return (api->status == 400 || api->status == 413) &&
           text_equal(json_get_text(entry->call, "route"), "result");
}

int upload_entry(struct api_client *api, struct spool_entry *entry, bool keep_trying,
                 struct error *err)
{
    if (!entry->call)
        entry->call = json_pack("{ss s{sb}}", "route", "release", "body", "lost", true);
    int status = post(api, entry, keep_trying, err);
    json_t *body = json_object_get(entry->call, "body");
    json_t *log = json_incref(json_object_get(body, "log"));
    while (status && is_refused(api, entry) && shrink(body))
        status = post(api, entry, keep_trying, err);
    if (status && is_refused(api, entry)) {
        replace_with_refusal(entry, err);
        json_object_set(body, "log", log);
        status = post(api, entry, keep_trying, err);
    }
    /* A proxy's limit on bodies may be below the log's size. */
    if (status && is_refused(api, entry) && shrink(body))
        status = post(api, entry, keep_trying, err);
    json_decref(log);
    if (status && api->status == 409) {
        log_event("runner: %s", err->message);
        status = 0;
    }
    if (status)
        error_prepend(err, "run %" PRId64 " was not handed in%s%s", entry->run_id,
                      entry->path ? ", and waits in " : "", entry->path ? entry->path : "");
    spool_entry_release(entry, !status);
    return status;
}

void upload_leftovers(struct api_client *api, const char *spool, bool keep_trying)
{
    struct strlist names = {0};
    dir_list(spool, &names);
    for (size_t i = 0; i < names.count && !interrupt_signal(); i++) {
        struct spool_entry entry;
        struct error err;
        if (!spool_entry_adopt(&entry, spool, names.items[i]))
            continue;
        log_event("runner: handing in what was left of run %" PRId64, entry.run_id);
        if (upload_entry(api, &entry, keep_trying, &err))
            log_event("runner: %s", err.message);
    }
    strlist_release(&names);
}
