#include "runner/compare/session.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "common/base/clock.h"
#include "common/base/cpus.h"
#include "common/base/crypto.h"
#include "runner/build/machine.h"
#include "runner/build/variables.h"
#include "runner/compare/adoption.h"
#include "runner/compare/advice.h"
#include "runner/measure/preloads.h"
#include "runner/measure/schedule.h"
#include "runner/measure/summary.h"
#include "runner/profile/hot_code.h"

#define UNTRUSTED_TIME_MS ((int64_t)4 * 60 * 60 * 1000)

static char *now_as_text(void)
{
    char text[sizeof "2000-01-01T00:00:00Z"];
    time_t now = (time_t)(clock_unix_ms() / 1000);
    strftime(text, sizeof text, "%Y-%m-%dT%H:%M:%SZ", gmtime_r(&now, &(struct tm){0}));
    return str_copy(text);
}

void session_init(struct session *session, const struct compare_options *options, struct run *runs,
                  size_t count, struct runlog *log)
{
    *session = (struct session){.options = *options,
                                .items = mem_new(count, sizeof *session->items),
                                .count = count,
                                .activity = {.progress = options->progress,
                                             .context = options->progress_context,
                                             .log = log},
                                .builds.items = mem_new(SIDE_COUNT * count, sizeof(struct build)),
                                .spawners = mem_new(SIDE_COUNT * count, sizeof(struct spawner *))};
    if (!options->measure.has_seed) {
        uint32_t drawn = 0;
        crypto_random(&drawn, sizeof drawn);
        session->options.measure.seed = drawn % 1000000000;
    }
    session->options.source.untrusted = options->sandbox.untrusted;
    cpus_allowed(&session->cpus);
    for (size_t i = 0; i < count; i++) {
        struct comparison *comparison = &session->items[i];
        comparison->run = &runs[i];
        comparison->source = session->options.source;
        runs[i].seed = session->options.measure.seed;
        runs[i].measured_at = i ? str_copy(runs[0].measured_at) : now_as_text();
        machine_describe(&runs[i].machine);
        for (int side = 0; side < SIDE_COUNT; side++)
            comparison->workspaces[side] = (struct workspace){.side = side,
                                                              .all_builds = &session->builds,
                                                              .activity = &session->activity,
                                                              .cpus = session->cpus};
    }
}

/* An untrusted tare.yml could ask for any budget. */
static int64_t time_limit_ms(const struct sandbox_policy *policy)
{
    return policy->time_ms || !policy->untrusted ? policy->time_ms : UNTRUSTED_TIME_MS;
}

int session_open(struct session *session, struct error *err)
{
    const struct sandbox_policy *policy = &session->options.sandbox;
    if (cache_init(&session->cache, session->options.cache_dir, err))
        return -1;
    if (time_limit_ms(policy))
        session->activity.deadline_ms = clock_now_ms() + time_limit_ms(policy);
    if (!policy->on && !policy->untrusted)
        return 0;
    const char *const *hidden = WORDS(session->cache.root, session->options.source.repo_dir);
    if (sandbox_init(&session->sandbox, policy, hidden, err))
        return -1;
    session->sandboxed = true;
    for (size_t i = 0; i < session->count; i++)
        session->items[i].run->sandboxed = true;
    struct buf limits = {0};
    limits_describe(&session->sandbox.limits, &limits);
    runlog_note(session->activity.log, "each side has a sandbox, with at most %s", limits.data);
    buf_release(&limits);
    return 0;
}

struct build *session_new_build(struct session *session)
{
    return &session->builds.items[session->builds.count++];
}

int session_use_build(struct session *session, struct workspace *workspace,
                      const struct build *build, const struct variant *variant, struct error *err)
{
    struct spawner **spawner =
        &session->spawners[session->sandboxed ? build - session->builds.items : 0];
    if (!*spawner && !(*spawner = spawner_new(build->executor, err)))
        return -1;
    workspace->build = *build;
    workspace->spawner = *spawner;
    workspace->sandboxed = session->sandboxed;
    strlist_add_all(&workspace->env, &build->env);
    if (!variant)
        return 0;
    variables_add_settings(&workspace->env, &variant->run_env,
                           session->sandboxed ? &session->sandbox.environment : NULL);
    if (variant_setting(variant, "LD_PRELOAD") && preloads_settle(workspace, err))
        return error_wrap(err, "%s (%s)", variant->name, side_names[workspace->side]);
    return 0;
}

static void finish(struct session *session, struct comparison *comparison)
{
    const struct compare_options *options = &session->options;
    struct measurements *all = &comparison->measurements;
    struct run *run = comparison->run;
    struct error err;
    if (!run->partial && measurements_drop_unchosen(all, &err)) {
        session_fail_one(session, comparison, &err);
        return;
    }
    if (comparison->sides.adopting)
        adoption_mark_new(all, comparison->sides.config_path);
    hot_code_mark(all);
    summary_fill_run(run, all);
    if (run->partial)
        return;
    if (!options->measure.whole_budget)
        advice_for_run(&run->notes, run, options->measure.pairs);
    explain_run(run, &options->profile, all);
}

int session_measure(struct session *session, struct error *err)
{
    struct schedule_part *parts = mem_new(session->count, sizeof *parts);
    size_t count = 0;
    FOR_EACH_UNFINISHED (each, session)
        parts[count++] = (struct schedule_part){&each->measurements, each->run};
    int status = count ? schedule_measure(parts, count, &session->options.measure, err) : 0;
    free(parts);
    FOR_EACH_UNFINISHED (each, session) {
        each->run->partial = status != 0;
        finish(session, each);
    }
    return status;
}

void session_fail_one(struct session *session, struct comparison *comparison,
                      const struct error *err)
{
    struct run *run = comparison->run;
    if (run->variant)
        runlog_note(session->activity.log, "%s: %s", run->variant, err->message);
    else
        runlog_note(session->activity.log, "%s", err->message);
    run_fail(run, err);
    if (err->kind == ERROR_INTERRUPTED)
        run->state = RUN_CANCELLED;
}

void session_fail(struct session *session, struct error *err)
{
    if (session->activity.expired)
        error_set(err, ERROR_SYSTEM, "the run reached its time limit of %g s while %s",
                  (double)time_limit_ms(&session->options.sandbox) / 1e3, session->activity.text);
    for (struct comparison *each = session->items; each < session->items + session->count; each++)
        if (!run_is_finished(each->run) || each->run->partial)
            session_fail_one(session, each, err);
}

static void log_results(struct runlog *log, const struct run *run)
{
    for (size_t i = 0; i < run->result_count; i++)
        runlog_note(log, "%s%s%s: %s after %d pairs", run->variant ? run->variant : "",
                    run->variant ? ", " : "", run->results[i].name,
                    verdict_names[run->results[i].verdict], run->results[i].pairs);
}

void session_release(struct session *session)
{
    for (struct comparison *each = session->items; each < session->items + session->count; each++) {
        log_results(session->activity.log, each->run);
        measurements_release(&each->measurements);
        for (int side = 0; side < SIDE_COUNT; side++)
            strlist_release(&each->workspaces[side].env);
    }
    for (size_t i = 0; i < session->builds.count; i++)
        spawner_free(session->spawners[i]);
    for (size_t i = 0; i < session->builds.count; i++)
        build_release(&session->builds.items[i]);
    sandbox_release(&session->sandbox);
    for (size_t i = 0; i < session->count; i++)
        sides_release(&session->items[i].sides);
    if (session->source)
        source_free(session->source);
    cache_release(&session->cache);
    cpus_use(&session->cpus);
    free(session->spawners);
    free(session->builds.items);
    free(session->items);
}
