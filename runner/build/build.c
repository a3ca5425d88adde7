#include "runner/build/build.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/base/crypto.h"
#include "common/base/file.h"
#include "common/base/process.h"
#include "runner/build/compile_cache.h"
#include "runner/build/machine.h"
#include "runner/build/manifest.h"
#include "runner/build/snapshot.h"
#include "runner/build/variables.h"
#include "runner/exec/sandbox/home.h"
#include "runner/layouts/shims.h"

/* Another Tare may have filled the cache. Raise this with any change to what a checkout holds, to
 * the variables that a build is given, to what counts as its inputs, or to the files that are kept
 * with it, layouts and link records included. A change to the shims is noticed by itself. */
enum { CACHE_FORMAT = 2 };

static void hash_text(struct buf *text, char short_hash[BUILD_KEY_LENGTH + 1])
{
    char hash[CRYPTO_HEX_SIZE];
    crypto_sha256(buf_text(text), text->size, hash);
    snprintf(short_hash, BUILD_KEY_LENGTH + 1, "%.*s", BUILD_KEY_LENGTH, hash);
}

/* Builds share compiler output only within a project; sandboxed ones, also within one user. */
static void append_owner(struct buf *text, const struct build_options *options)
{
    const char *clone_dir = source_clone_dir(options->source);
    if (options->sandbox)
        buf_printf(text, "sandbox\n%d\n", (int)geteuid());
    else if (clone_dir)
        buf_printf(text, "%s\n", clone_dir);
    buf_printf(text, "%s\n", options->project ? options->project : "");
}

static void append_environment(struct buf *text, const struct build_options *options)
{
    const struct sandbox *sandbox = options->sandbox;
    machine_append_cpu(text);
    /* A build holds its own path, so it is of no use in a cache that was moved. */
    buf_printf(text, "%d\n%s\n", CACHE_FORMAT, options->cache->root);
    if (options->layouts)
        shims_describe(text);
    for (size_t i = 0; options->settings && i < options->settings->count; i++)
        buf_append(text, options->settings->items[i], strlen(options->settings->items[i]) + 1);
    if (!sandbox) {
        variables_append_stable(text);
        return;
    }
    buf_printf(text, "%d\n", sandbox->network);
    for (size_t i = 0; i < sandbox->environment.count; i++)
        buf_printf(text, "%s\n", sandbox->environment.items[i]);
    for (size_t i = 0; i < sandbox->home_links.count; i++)
        buf_printf(text, "%s\n", sandbox->home_links.items[i]);
}

/* What else the build depends on is known only once it has run: see inputs.h. */
void build_key(const struct build_options *options, char key[BUILD_KEY_LENGTH + 1])
{
    struct buf text = {0};
    buf_printf(&text, "%s\n%s\n%s\n", options->checkout->files_key, options->checkout->git_key,
               options->config->dir);
    append_owner(&text, options);
    append_environment(&text, options);
    if (options->config->build)
        buf_printf(&text, "%s\n", options->config->build);
    do {
        buf_putc(&text, '\n');
        hash_text(&text, key);
    } while (options->other && strcmp(key, options->other->key) == 0);
    buf_release(&text);
}

static void choose_folders(struct build *build, const struct build_options *options)
{
    const struct sandbox *sandbox = options->sandbox;
    /* Even the base of an untrusted run is built anew and thrown away, so that both sides are
     * built in the same way. */
    build->dir = str_format(
        "%s/builds/%s",
        sandbox && sandbox->untrusted ? options->cache->scratch : options->cache->root, build->key);
    build->side_dir = str_format("%s%s", build->dir, sandbox ? "/side" : "");
    build->checkout = str_format("%s/src", sandbox ? SANDBOX_SIDE : build->dir);
    build->work_dir = str_format("%s%s", build->checkout, options->config->dir);
    build->links = str_format("%s/links", sandbox ? SANDBOX_SIDE : build->dir);
    build->scratch =
        sandbox ? str_copy(SANDBOX_TMP) : str_format("%s/tmp", options->cache->scratch);
}

/* Makes `name` in `parent`, for a sandbox to write to; other users of this machine cannot reach it.
 * The caller frees the path, which is NULL on failure. */
static char *make_sandbox_dir(const char *parent, const char *name, struct error *err)
{
    char *dir = str_format("%s/%s", parent, name);
    bool fresh = !file_exists(dir);
    if (dir_make(dir, err) ||
        (chmod(parent, 0700) && error_errno(err, "cannot make %s private", parent))) {
        free(dir);
        return NULL;
    }
    if (fresh)
        sandbox_chown(dir);
    return dir;
}

static struct executor *open_executor(const struct build *build,
                                      const struct build_options *options, struct sandbox_dirs dirs,
                                      struct error *err)
{
    if (!options->sandbox)
        return dir_make(build->scratch, err) ? NULL : executor_new(NULL, NULL, err);
    char *parent = str_format("%s/%s", options->cache->scratch, build->key);
    char *tmp_dir = make_sandbox_dir(parent, dirs.building ? "building" : "running", err);
    dirs.side_dir = build->side_dir;
    dirs.tmp_dir = tmp_dir;
    struct executor *executor = tmp_dir ? executor_new(options->sandbox, &dirs, err) : NULL;
    free(tmp_dir);
    free(parent);
    return executor;
}

/* The folder of the compiler and linker shims. The caller frees it. */
static char *shims_dir(const struct build_options *options, const char *side_dir)
{
    return str_format("%s/shims", options->sandbox ? side_dir : options->cache->root);
}

/* The variables that the build and the benchmarks have alike. They depend on what the checkout
 * holds. */
static void make_side_env(struct strlist *env, const struct build *build,
                          const struct build_options *options)
{
    strlist_release(env);
    strlist_adopt(env, str_format("TARE_SIDE=%s", side_names[options->side]));
    if (options->sandbox)
        strlist_adopt(env, str_format("PATH=%s", options->sandbox->search_path));
    else
        variables_redirect(env, build->clone_dir, build->checkout);
    if (options->settings)
        variables_add_settings(env, options->settings,
                               options->sandbox ? &options->sandbox->environment : NULL);
    if (!options->sandbox)
        compile_cache_share_go(env, build->checkout);
}

static struct input_scope scope_of(const struct build *build, struct helper *helper,
                                   const struct strlist *env)
{
    return (struct input_scope){helper, build->checkout,
                                build->sandboxed ? NULL : build->cache_root, env};
}

static void add_build_env(struct strlist *env, const struct build *build,
                          const struct build_options *options)
{
    const char *side_dir = options->sandbox ? SANDBOX_SIDE : build->dir;
    strlist_adopt(env, str_format("TMPDIR=%s", build->scratch));
    strlist_adopt(env, str_format("GIT_CEILING_DIRECTORIES=%s", side_dir));
    if (!options->layouts)
        return;
    char *shims = shims_dir(options, side_dir);
    shims_use(env, shims, build->checkout, build->links);
    free(shims);
}

/* One run of the build command. */
struct attempt {
    bool untraced, start_over;
    bool repeat; /* its outcome does not count; the two above are set for the next */
};

static int run_job(struct executor *executor, const struct build *build,
                   const struct build_options *options, const struct strlist *env,
                   struct trace *trace, struct activity *activity, struct error *err)
{
    struct job job = {.command = options->config->build,
                      .dir = build->work_dir,
                      .env = (const char *const *)env->items,
                      .cpus = options->cpus,
                      .timeout_ms = options->config->build_timeout_ms,
                      .log = activity->log,
                      .trace = trace};
    struct job_outcome outcome;
    struct spawner *spawner = spawner_new(executor, err);
    int status = spawner ? 0 : -1;
    if (spawner && spawner_run(spawner, &job, activity, &outcome, err))
        status = error_set(err, err->kind, "the build of %s failed: it %s", options->title,
                           err->message);
    spawner_free(spawner);
    return status;
}

static int run_in(struct executor *executor, struct build *build, struct compile_cache *shared,
                  struct attempt *attempt, struct activity *activity, struct error *err)
{
    const struct build_options *options = shared->options;
    struct strlist env = {0};
    struct trace trace = {.with_lookups = true, .incomplete = attempt->untraced};
    struct input_scope scope = scope_of(build, helper_new(executor, activity, err), &env);
    make_side_env(&env, build, options);
    int status =
        scope.helper ? compile_cache_open(shared, &scope, attempt->start_over, &env, err) : -1;
    if (!status) {
        struct error ignored;
        add_build_env(&env, build, options);
        status = run_job(executor, build, options, &env, attempt->untraced ? NULL : &trace,
                         activity, err);
        inputs_collect(&build->inputs, options->config->build, &trace, &shared->inputs, &scope,
                       &ignored);
        bool outdated = !compile_cache_close(shared, &scope, &build->inputs, !status);
        bool cancelled = status && err->kind == ERROR_INTERRUPTED;
        attempt->repeat = !cancelled && (trace.disturbed || (outdated && !attempt->start_over));
        attempt->untraced |= trace.disturbed;
        attempt->start_over |= outdated;
    }
    helper_free(scope.helper);
    trace_release(&trace);
    strlist_release(&env);
    return status;
}

/* The build has an executor to itself, since it may have the network and the benchmarks may not. */
static int run_command(struct build *build, const struct build_options *options,
                       struct attempt *attempt, struct activity *activity, struct error *err)
{
    struct buf owner = {0}, environment = {0};
    char owner_hash[BUILD_KEY_LENGTH + 1], environment_hash[BUILD_KEY_LENGTH + 1];
    append_owner(&owner, options);
    append_environment(&environment, options);
    hash_text(&owner, owner_hash);
    hash_text(&environment, environment_hash);
    struct compile_cache shared = {0};
    compile_cache_init(&shared, options, owner_hash, environment_hash);
    char *cache_dir = options->sandbox && shared.writable
                          ? make_sandbox_dir(shared.entry, "files", err)
                          : str_copy(shared.files_dir);
    struct sandbox_dirs dirs = {.cache_dir = cache_dir, .building = true};
    struct executor *executor = cache_dir ? open_executor(build, options, dirs, err) : NULL;
    int status = executor ? run_in(executor, build, &shared, attempt, activity, err) : -1;
    executor_free(executor);
    compile_cache_release(&shared);
    free(cache_dir);
    buf_release(&owner);
    buf_release(&environment);
    return status;
}

/* After this, only the side's helper opens its files; we only measure their size and remove them.
 */
static int check_out(const struct build *build, const struct build_options *options,
                     struct error *err)
{
    dir_remove(build->dir);
    if (file_exists(build->dir))
        return error_set(err, ERROR_SYSTEM, "cannot remove what an earlier build left in %s",
                         build->dir);
    char *src = str_format("%s/src", build->side_dir);
    char *links = str_format("%s/links", build->side_dir);
    char *home = str_format("%s/home", build->side_dir);
    char *shims = shims_dir(options, build->side_dir);
    char *self = options->sandbox ? str_copy(SANDBOX_SELF) : process_self();
    int status = dir_make(src, err) || dir_make(links, err) ? -1 : 0;
    if (!status && checkout_write(options->checkout, options->source, src, build->checkout, err))
        status = error_wrap(err, "cannot check out %s", options->title);
    if (!status && options->layouts && options->config->build)
        status = shims_write(shims, self, err);
    if (!status && options->sandbox) {
        status = chmod(build->dir, 0700) ? error_errno(err, "cannot make %s private", build->dir)
                                         : home_make(home, &options->sandbox->home_links, err);
        sandbox_chown(build->side_dir);
    }
    free(src);
    free(links);
    free(home);
    free(shims);
    free(self);
    return status;
}

static int make(struct build *build, const struct build_options *options, struct activity *activity,
                struct error *err)
{
    activity_begin(activity, "building %s", options->title);
    for (struct attempt attempt = {0};; attempt.repeat = false) {
        inputs_release(&build->inputs);
        if (check_out(build, options, err))
            return -1;
        int status =
            options->config->build ? run_command(build, options, &attempt, activity, err) : 0;
        build->command_failed = status != 0;
        if (!attempt.repeat)
            return status;
        runlog_note(activity->log, "building %s again, %s", options->title,
                    attempt.untraced
                        ? "untraced, since it runs a setuid program"
                        : "since a new file hides one that cached output was made from");
    }
}

static void close_executor(struct build *build)
{
    if (build->pool)
        pool_free(build->pool);
    helper_free(build->helper);
    executor_free(build->executor);
    build->pool = NULL;
    build->helper = NULL;
    build->executor = NULL;
}

static int open_build(struct build *build, const struct build_options *options, bool is_new,
                      struct activity *activity, struct error *err)
{
    build->executor = open_executor(build, options, (struct sandbox_dirs){0}, err);
    if (!build->executor || !(build->helper = helper_new(build->executor, activity, err)) ||
        (is_new && pool_locate_binaries(build->helper, build->links, build->checkout, err)))
        return -1;
    build->pool = pool_new(build->helper, build->links, build->checkout, options->layout_seed, err);
    return build->pool ? 0 : -1;
}

static const char *side_dir_inside(const struct build *build)
{
    return build->sandboxed ? SANDBOX_SIDE : build->side_dir;
}

/* Returns whether the cache has the build, and it is now as a new one would be. */
static bool reuse(struct build *build, const struct build_options *options, const char *inputs_path,
                  struct activity *activity)
{
    struct error reason;
    if (!manifest_consume(build->dir, build->side_dir) || !inputs_load(&build->inputs, inputs_path))
        return false;
    bool good =
        open_build(build, options, false, activity, &reason) == 0 &&
        !helper_run(build->helper, snapshot_restore, WORDS(side_dir_inside(build)), NULL, &reason);
    if (good) {
        struct input_scope scope = scope_of(build, build->helper, &build->env);
        make_side_env(&build->env, build, options);
        good = inputs_check(&build->inputs, &scope, &reason) == 0;
    }
    if (good) {
        runlog_note(activity->log, "%s is already built, in %s", options->title, build->checkout);
    } else {
        runlog_note(activity->log, "the cached build of %s is not used: %s", options->title,
                    reason.message);
        close_executor(build);
    }
    return good;
}

static int build_anew(struct build *build, const struct build_options *options,
                      const char *inputs_path, struct activity *activity, struct error *err)
{
    struct error ignored;
    if (make(build, options, activity, err) || open_build(build, options, true, activity, err))
        return -1;
    make_side_env(&build->env, build, options);
    /* Without these two it is merely not used again. */
    if (!(options->sandbox && options->sandbox->untrusted) &&
        helper_succeeds(build->helper, snapshot_take, WORDS(side_dir_inside(build))))
        inputs_save(&build->inputs, inputs_path, &ignored);
    return 0;
}

int build_init(struct build *build, const struct build_options *options, struct activity *activity,
               struct error *err)
{
    build->tree = str_copy(options->checkout->tree);
    build->cache_root = str_copy(options->cache->root);
    build->clone_dir = str_copy(source_clone_dir(options->source));
    if (options->checkout->linked)
        strlist_add_all(&build->linked, &options->checkout->linked->paths);
    build->sandboxed = options->sandbox != NULL;
    build_key(options, build->key);
    choose_folders(build, options);
    char *inputs_path = str_format("%s/inputs", build->dir);
    int status = reuse(build, options, inputs_path, activity)
                     ? 0
                     : build_anew(build, options, inputs_path, activity, err);
    if (status) {
        close_executor(build);
        dir_remove(build->dir);
    }
    free(inputs_path);
    return status;
}

int build_init_here(struct build *build, const struct cache *cache, struct activity *activity,
                    struct error *err)
{
    if (!(build->work_dir = realpath(".", NULL)))
        return error_errno(err, "cannot find the current folder");
    build->cache_root = str_copy(cache->root);
    build->checkout = str_format("%s/empty", cache->scratch);
    build->links = str_copy(build->checkout);
    build->scratch = str_copy(build->checkout);
    return open_build(build, &(struct build_options){0}, false, activity, err);
}

void build_release(struct build *build)
{
    bool is_cached = build->pool && build->dir;
    close_executor(build);
    if (is_cached) {
        manifest_write(build->dir, build->side_dir);
        cache_note_use(build->dir);
    }
    free(build->dir);
    free(build->side_dir);
    free(build->checkout);
    free(build->work_dir);
    free(build->links);
    free(build->scratch);
    free(build->tree);
    free(build->cache_root);
    free(build->clone_dir);
    inputs_release(&build->inputs);
    strlist_release(&build->env);
    strlist_release(&build->linked);
    *build = (struct build){0};
}
