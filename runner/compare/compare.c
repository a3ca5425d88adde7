#include "runner/compare/compare.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/clock.h"
#include "common/base/file.h"
#include "runner/build/machine.h"
#include "runner/build/variables.h"
#include "runner/compare/adoption.h"
#include "runner/compare/missing_files.h"
#include "runner/compare/repeat.h"
#include "runner/compare/session.h"
#include "runner/compare/variant_base.h"
#include "runner/measure/definitions.h"
#include "runner/measure/identical.h"
#include "runner/measure/summary.h"

static int open_source(struct session *session, struct error *err)
{
    const struct cache *cache = &session->cache;
    const char *repo_dir = session->options.source.repo_dir;
    char *scratch = str_format("%s/git", cache->scratch);
    bool untrusted = session->options.sandbox.untrusted;
    char *modules = str_format("%s/modules", untrusted ? cache->scratch : cache->root);
    if (dir_make(scratch, err) == 0)
        session->source = source_new(repo_dir ? repo_dir : ".", scratch, modules, err);
    if (session->source)
        source_set_credential(session->source, session->options.source.credential);
    free(scratch);
    free(modules);
    return session->source ? 0 : -1;
}

static int plan(struct session *session, struct comparison *comparison,
                const struct variant_base *table, struct error *err)
{
    struct sides *sides = &comparison->sides;
    struct run *run = comparison->run;
    struct compare_options options = session->options;
    if (sides_init(sides, &comparison->source, session->source, run, err))
        return -1;
    options.source.config_path = sides->config_path;
    run->command = table ? repeat_variants(&options, table, run->seed)
                         : repeat_command(&options, run, sides->uncommitted);
    runlog_note(session->activity.log, "%s", run->command);
    const struct config *configs[SIDE_COUNT] = {0};
    for (int side = 0; side < SIDE_COUNT; side++) {
        for (size_t i = 0; i < sides->configs[side].benchmark_count && options.measure.has_metric;
             i++)
            benchmark_set_metric(&sides->configs[side].benchmarks[i], options.measure.metric);
        if (side >= (int)session->first_side)
            configs[side] = &sides->configs[side];
        /* The same files are no sign of the same speed in another environment. */
        options.measure.no_skip |= table && variant_has_settings(comparison->source.variants[side]);
    }
    if (!table || (!comparison->source.variants[SIDE_BASE]->build &&
                   !comparison->source.variants[SIDE_HEAD]->build))
        definitions_note_builds(&run->notes, sides->configs);
    return measurements_plan(&comparison->measurements, configs, &options.measure,
                             comparison->workspaces, err);
}

/* One tree has one tare.yml, so if the trees are the same, all of it is. */
static void skip_same_trees(struct comparison *comparison)
{
    struct measurements *all = &comparison->measurements;
    if (strcmp(comparison->sides.trees[SIDE_BASE], comparison->sides.trees[SIDE_HEAD]) != 0 ||
        !all->items[0].may_skip)
        return;
    for (size_t i = 0; i < all->count; i++)
        all->items[i].identical = true;
    strlist_add(&comparison->run->notes,
                "The two sides are the same tree, so nothing was built or measured. Change "
                "something, name another base, or add --no-skip.");
    summary_fill_run(comparison->run, all);
}

/* The baseline is built once for all variants, and so are variants that differ only as they run. */
static const struct build *find_build(const struct session *session,
                                      const struct build_options *order)
{
    char key[BUILD_KEY_LENGTH + 1];
    build_key(order, key);
    for (size_t i = 0; i < session->builds.count; i++) {
        const struct build *build = &session->builds.items[i];
        if (build->pool && strcmp(build->key, key) == 0)
            return build;
    }
    return NULL;
}

/* `command_failed` is set if it is the project's build command that has failed. */
static int build_side(struct session *session, struct comparison *comparison, enum side side,
                      bool *command_failed, struct error *err)
{
    const struct compare_options *options = &session->options;
    const struct variant *variant = comparison->source.variants[side];
    /* With one seed, a function has the same alignment on both sides of a pair, which cancels most
     * of what layouts add. */
    bool apart = session->layouts_apart || options->measure.layout_seed;
    char *title = variant ? str_format("%s (%s)", variant->name, side_names[side])
                          : str_copy(side_full_titles[side]);
    struct build_options order = {
        .title = title,
        .checkout = &comparison->sides.checkouts[side],
        .side = side,
        .config = &comparison->sides.configs[side],
        .settings = variant ? &variant->env : NULL,
        .layouts = options->measure.layouts != 1,
        .other = side == SIDE_HEAD ? &comparison->workspaces[SIDE_BASE].build : NULL,
        .layout_seed = apart ? random_derive((uint64_t)options->measure.layout_seed, side) : 0,
        .cache = &session->cache,
        .source = session->source,
        .sandbox = session->sandboxed ? &session->sandbox : NULL,
        .project = options->sandbox.project,
        .cpus = &session->cpus};
    const struct build *build = find_build(session, &order);
    int status = 0;
    if (!build) {
        struct build *fresh = session_new_build(session);
        status = build_init(fresh, &order, &session->activity, err);
        *command_failed = fresh->command_failed;
        build = fresh;
    }
    free(title);
    if (status)
        return -1;
    /* A stranger's choice of program is not run outside the sandbox. */
    if (variant && variant_setting(variant, "CC") && !session->sandboxed)
        comparison->run->sides[side].compiler = machine_compiler(&build->env);
    return session_use_build(session, &comparison->workspaces[side], build, variant, err);
}

/* Returns -1 if no comparison can go on: the base is broken, or the run was stopped. */
static int build_sides(struct session *session, struct comparison *comparison, struct error *err)
{
    struct sides *sides = &comparison->sides;
    struct run *run = comparison->run;
    bool command_failed = false;
    int status = sides_plan_checkouts(sides, &comparison->source, session->source, run, err);
    if (!status && session->first_side == SIDE_BASE &&
        build_side(session, comparison, SIDE_BASE, &command_failed, err)) {
        if (!sides->adopting || err->kind == ERROR_INTERRUPTED || !command_failed)
            return -1;
        adoption_drop_base(&comparison->measurements, sides->config_path, err, run);
    }
    if (!status && build_side(session, comparison, SIDE_HEAD, &command_failed, err) == 0) {
        identical_mark(&comparison->measurements);
        return 0;
    }
    if (err->kind == ERROR_INTERRUPTED)
        return -1;
    session_fail_one(session, comparison, err);
    return 0;
}

static int build_all(struct session *session, struct error *err)
{
    int64_t start_ms = 0;
    int status = 0;
    FOR_EACH_UNFINISHED (each, session) {
        if (!session->cache.locked) {
            if (cache_lock(&session->cache, &session->activity, err))
                return -1;
            start_ms = clock_now_ms();
        }
        if (!session->options.measure.layouts)
            session->options.measure.layouts = each->sides.configs[SIDE_BASE].layouts;
        if ((status = build_sides(session, each, err)))
            break;
    }
    for (size_t i = 0; i < session->count && start_ms; i++)
        session->items[i].run->build_s = (double)(clock_now_ms() - start_ms) / 1e3;
    return status;
}

static int carry_out(struct session *session, struct variant_base *table, struct error *err)
{
    activity_begin(&session->activity, "checking out");
    if (session_open(session, err) || open_source(session, err) ||
        (table && variant_base_find(table, &session->options.source, session->source, err)))
        return -1;
    FOR_EACH_UNFINISHED (each, session) {
        if (table)
            variant_base_apply(table, (size_t)(each - session->items) + 1, &each->source,
                               each->run);
        if (plan(session, each, table, err) == 0)
            skip_same_trees(each);
        else if (err->kind != ERROR_INTERRUPTED)
            session_fail_one(session, each, err);
        else
            return -1;
    }
    return build_all(session, err) || session_measure(session, err) ? -1 : 0;
}

static void make_runs(struct session *session, struct variant_base *table)
{
    struct error err;
    if (carry_out(session, table, &err))
        session_fail(session, &err);
    for (struct comparison *each = session->items; each < session->items + session->count; each++)
        if (each->sides.checkouts[SIDE_HEAD].tree && each->run->state != RUN_CANCELLED)
            missing_files_explain(each->run, &each->sides, session->source);
    session_release(session);
}

void compare_run(const struct compare_options *options, struct run *run, struct runlog *log)
{
    struct session session;
    session_init(&session, options, run, 1, log);
    make_runs(&session, NULL);
}

void calibrate_run(const struct compare_options *options, struct run *run, struct runlog *log)
{
    struct session session;
    session_init(&session, options, run, 1, log);
    /* Shared layouts would flatter the machine, since the two sides are one program. */
    session.layouts_apart = true;
    session.items->source.head_twice = true;
    session.options.measure.no_skip = session.options.measure.whole_budget = true;
    make_runs(&session, NULL);
}

void check_run(const struct compare_options *options, struct run *run, struct runlog *log)
{
    struct session session;
    session_init(&session, options, run, 1, log);
    session.first_side = SIDE_HEAD;
    session.items->source.head_twice = true;
    make_runs(&session, NULL);
}

void variants_run(const struct compare_options *options, const struct variants *variants,
                  struct variant_runs *table, struct runlog *log)
{
    struct session session;
    struct variant_base base = {.variants = variants};
    variants_name_runs(variants, table);
    session_init(&session, options, table->runs, table->count, log);
    make_runs(&session, &base);
    variant_base_release(&base);
}
