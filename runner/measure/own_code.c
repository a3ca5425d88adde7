#include "runner/measure/own_code.h"

#include <stdlib.h>

#include "common/base/file.h"
#include "common/base/text.h"
#include "runner/measure/input_hash.h"
#include "runner/measure/installed_copy.h"

// clang-format off
static const char *const code_names[] = {
    "*.so", "*.so.[0-9]*", "*.node", "*.wasm", "*.jar", "*.class", "*.dll", "*.beam", "*.py",
    "*.js", "*.[cm]js", "*.ts", "*.rb", "*.p[lm]", "*.php", "*.lua", "*.jl", "*.R", "*.sh", NULL};
/* Parts of a clone that hold tools and other people's packages, from its root. */
static const char *const tool_paths[] = {
    ".*", "*/.*", "node_modules/*", "*/node_modules/*", "*/site-packages/*", "vendor/*", NULL};
// clang-format on
static const char *const environment_marks[] = {"pyvenv.cfg", "conda-meta"};

/* Adds the files that a side read or ran, but for those that it or its service wrote: `code` gets
 * those that are programs, libraries or scripts, `all` every one. Python's bytecode counts as its
 * source. */
static void list_used(const struct trace *trace, struct strlist *all, struct strlist *code)
{
    for (const struct trace_file *file = trace->files; file < trace->files + trace->file_count;
         file++) {
        if (!S_ISREG(file->mode) || !(file->uses & (TRACE_READ | TRACE_EXECUTED)) ||
            (file->uses & (TRACE_WRITTEN | TRACE_APPENDED)) ||
            text_starts_with(file->path, SERVICE_DIR_PREFIX))
            continue;
        const char *path = file->real_path, *cached = strstr(path, "/__pycache__/");
        const char *module = cached ? cached + strlen("/__pycache__/") : NULL;
        char *source = cached ? str_format("%.*s/%.*s.py", (int)(cached - path), path,
                                           (int)strcspn(module, "."), module)
                              : str_copy(path);
        if ((file->uses & TRACE_EXECUTED) || text_matches_any(code_names, source))
            strlist_add(code, source);
        strlist_adopt(all, source);
    }
    strlist_sort_unique(all);
    strlist_sort_unique(code);
}

static bool is_compared(const struct measurement *measurement)
{
    return measurement->definitions[SIDE_BASE] && measurement->definitions[SIDE_HEAD];
}

/* Whether the two checkouts have the same at each of `names`. Whatever is in doubt differs. */
static bool sides_agree(const struct workspace *workspaces, char *const *names, size_t count)
{
    struct buf hashes[SIDE_COUNT] = {0};
    bool agree = true;
    for (int side = 0; side < SIDE_COUNT; side++) {
        const struct build *build = &workspaces[side].build;
        struct error ignored;
        struct strlist words = {0};
        ADD_WORDS(&words, build->checkout, build->key);
        for (size_t i = 0; i < count; i++)
            strlist_add(&words, names[i]);
        agree = agree && !helper_run(build->helper, input_hash_files,
                                     (const char *const *)words.items, &hashes[side], &ignored);
        strlist_release(&words);
    }
    agree = agree && text_equal(buf_text(&hashes[SIDE_BASE]), buf_text(&hashes[SIDE_HEAD]));
    for (int side = 0; side < SIDE_COUNT; side++)
        buf_release(&hashes[side]);
    return agree;
}

static bool is_linked(const struct build *build, const char *name)
{
    for (size_t i = 0; i < build->linked.count; i++)
        if (path_below(name, build->linked.items[i]))
            return true;
    return false;
}

static bool is_tool(const char *clone_dir, const char *name)
{
    bool tool = text_matches_any(tool_paths, name);
    for (const char *slash = name; !tool && (slash = strchr(slash + 1, '/'));) {
        for (size_t i = 0; i < COUNT_OF(environment_marks); i++) {
            char *mark = str_format("%s/%.*s/%s", clone_dir, (int)(slash - name), name,
                                    environment_marks[i]);
            tool |= file_exists(mark);
            free(mark);
        }
    }
    return tool;
}

/* Data that is the same on both sides may come from the clone. So may what `link` names, and the
 * tools that git ignores. */
static bool is_wrongly_from_clone(const struct measurement *measurement, const struct build *build,
                                  const char *path, bool is_code)
{
    const char *below = build->clone_dir ? path_below(path, build->clone_dir) : NULL;
    if (!below || !*below || path_below(path, build->cache_root) || path_below(below, ".git"))
        return false;
    if (is_linked(build, below))
        return false;
    char *name = str_copy(below), *own = str_format("%s/%s", build->checkout, name);
    char *real = realpath(own, NULL), *self = process_self();
    bool wrong = false;
    if (!real)
        wrong = is_code && !is_tool(build->clone_dir, name) && !text_equal(path, self);
    else if (path_below(real, build->checkout))
        wrong = (is_code && !is_tool(build->clone_dir, name)) ||
                (is_compared(measurement) && !sides_agree(measurement->workspaces, &name, 1));
    free(self);
    free(real);
    free(own);
    free(name);
    return wrong;
}

static int check_clone(const struct measurement *measurement, const struct build *build,
                       const struct strlist *all, const struct strlist *code, struct error *err)
{
    for (size_t i = 0; i < all->count; i++) {
        const char *path = all->items[i];
        if (path_below(path, build->clone_dir) &&
            is_wrongly_from_clone(measurement, build, path, strlist_has(code, path)))
            return error_set(
                err, ERROR_SYSTEM, "it used %s from your clone, not from its own checkout; %s",
                path,
                text_ends_with(path, ".py")
                    ? "an editable install leads there, so put the package's parent folder first, "
                      "as in `run: PYTHONPATH=src python ...`"
                    : "name it by a relative path, or if it is not the project's code, list it "
                      "under `link`");
    }
    for (size_t i = 0; i < build->inputs.count; i++) {
        const struct input *input = &build->inputs.items[i];
        if (input->kind == INPUT_READ &&
            is_wrongly_from_clone(measurement, build, input->name, false))
            return error_set(err, ERROR_SYSTEM,
                             "its build read %s from your clone, not from its own checkout; name "
                             "it by a relative path",
                             input->name);
    }
    return 0;
}

static int check_other_builds(const struct build *build, const struct strlist *all,
                              struct error *err)
{
    char *builds = str_format("%s/builds", build->cache_root);
    int status = 0;
    for (size_t i = 0; i < all->count && !status; i++)
        if (path_below(all->items[i], builds) && !path_below(all->items[i], build->dir))
            status = error_set(err, ERROR_SYSTEM,
                               "it used %s, which belongs to another version's checkout; a build "
                               "must not install or link itself into a place that both sides share",
                               all->items[i]);
    free(builds);
    return status;
}

static void index_outputs(struct strmap *by_path, const struct inputs *inputs)
{
    for (size_t i = 0; i < inputs->count; i++) {
        char *real =
            inputs->items[i].kind == INPUT_OUTPUT ? realpath(inputs->items[i].name, NULL) : NULL;
        if (real)
            strmap_put(by_path, real, i);
        free(real);
    }
}

/* An output that both builds left alike is harmless. So is one that only the first build had to
 * download. */
static int check_shared_outputs(const struct build *build, const struct build *other,
                                size_t build_count, const struct trace *trace,
                                const struct strlist *all, struct error *err)
{
    struct strmap ours = {0}, theirs = {0};
    index_outputs(&ours, &build->inputs);
    index_outputs(&theirs, &other->inputs);
    int status = 0;
    for (size_t i = 0, our = 0, their = 0; i < all->count && !status; i++) {
        const char *path = all->items[i];
        if (!strmap_get(&theirs, path, &their))
            continue;
        bool wrong = false;
        if (strmap_get(&ours, path, &our))
            wrong = !text_equal(build->inputs.items[our].digest, other->inputs.items[their].digest);
        else if (!inputs_find_kind(&other->inputs, INPUT_SERVER))
            for (size_t j = 0; j < trace->file_count; j++)
                wrong |= (trace->files[j].uses & TRACE_EXECUTED) &&
                         text_equal(trace->files[j].real_path, path);
        if (wrong)
            status = error_set(
                err, ERROR_SYSTEM,
                "it used %s, which %s build wrote; make `build` write "
                "inside the checkout%s",
                path, build_count > SIDE_COUNT ? "another variant's" : "the other side's",
                build_count > SIDE_COUNT ? "" : ", or to a path that has $TARE_SIDE in it");
    }
    strmap_release(&ours);
    strmap_release(&theirs);
    return status;
}

/* Fills the empty `reply` as installed_copy.h says. Returns whether it found any. */
static bool find_copies(const struct build *build, helper_call *call, const struct strlist *code,
                        struct buf *reply)
{
    struct error ignored;
    struct strlist words = {0};
    strlist_add(&words, build->checkout);
    strlist_add_all(&words, code);
    bool found =
        !helper_run(build->helper, call, (const char *const *)words.items, reply, &ignored) &&
        reply->size;
    strlist_release(&words);
    return found;
}

/* What a side's build has installed is its own, wherever it lies. What `link` gave it is not. */
static bool is_made_by(const struct build *build, const char *path)
{
    const char *name = path_below(path, build->checkout);
    if (name && is_linked(build, name))
        return false;
    for (size_t i = 0; i < build->inputs.count; i++)
        if (build->inputs.items[i].kind == INPUT_OUTPUT &&
            text_equal(build->inputs.items[i].name, path))
            return true;
    return name || (build->sandboxed && path_below(path, SANDBOX_SIDE));
}

static int refuse_copy(const char *copy, const char *own, struct error *err)
{
    return error_set(err, ERROR_SYSTEM,
                     "it used the installed %s in place of the checkout's %s; name the checkout's "
                     "own in `run`, or put its folder first on the search path",
                     copy, own);
}

static int check_packages(const struct build *build, const struct strlist *code, struct error *err)
{
    struct buf reply = {0};
    struct strlist pairs = {0};
    int status = 0;
    if (find_copies(build, installed_copy_find_packages, code, &reply))
        strlist_split(&pairs, reply.data, reply.size, '\0');
    for (size_t i = 0; i + 1 < pairs.count && !status; i += 2)
        if (!is_made_by(build, pairs.items[i]))
            status = refuse_copy(pairs.items[i], pairs.items[i + 1], err);
    strlist_release(&pairs);
    buf_release(&reply);
    return status;
}

int own_code_check(const struct measurement *measurement, enum side side, struct error *err)
{
    const struct build *build = &measurement->workspaces[side].build;
    const struct builds *builds = measurement->workspaces[side].all_builds;
    const struct trace *trace = &measurement->traces[side];
    struct strlist all = {0}, code = {0};
    list_used(trace, &all, &code);
    if (trace->incomplete)
        runlog_note(measurement->workspaces->activity->log,
                    "%s could not be traced in full, so Tare cannot tell whose code it runs",
                    measurement->benchmark->name);
    /* A sandbox sees neither the clone nor anything that the other side can write. */
    bool failed = !build->sandboxed &&
                  (check_other_builds(build, &all, err) ||
                   (build->clone_dir && check_clone(measurement, build, &all, &code, err)));
    for (size_t i = 0; i < builds->count && !build->sandboxed && !failed; i++)
        failed = !text_equal(builds->items[i].key, build->key) &&
                 check_shared_outputs(build, &builds->items[i], builds->count, trace, &all, err);
    failed = failed || check_packages(build, &code, err);
    strlist_release(&all);
    strlist_release(&code);
    return failed ? -1 : 0;
}

static int check_binaries(const struct workspace *workspaces, const struct strlist *code,
                          struct error *err)
{
    struct buf reply = {0};
    struct strlist pairs = {0};
    int status = 0;
    if (find_copies(&workspaces[SIDE_HEAD].build, installed_copy_find_binaries, code, &reply))
        strlist_split(&pairs, reply.data, reply.size, '\0');
    for (size_t i = 0; i + 1 < pairs.count && !status; i += 2)
        if (!sides_agree(workspaces, &pairs.items[i + 1], 1))
            status = refuse_copy(pairs.items[i], pairs.items[i + 1], err);
    strlist_release(&pairs);
    buf_release(&reply);
    return status;
}

/* Adds the names of the checkout's files. Returns false if the side used a file that its build
 * wrote elsewhere, which is not compared. */
static bool list_own(const struct build *build, const struct strlist *all, struct strlist *names)
{
    struct strmap outputs = {0};
    bool only_own = true;
    if (!build->sandboxed)
        index_outputs(&outputs, &build->inputs);
    for (size_t i = 0; i < all->count; i++) {
        const char *name = path_below(all->items[i], build->checkout);
        if (name)
            strlist_add(names, name);
        else if (strmap_get(&outputs, all->items[i], NULL) ||
                 (build->sandboxed && path_below(all->items[i], SANDBOX_SIDE)))
            only_own = false;
    }
    strmap_release(&outputs);
    return only_own;
}

int own_code_check_pair(struct measurement *measurement, struct error *err)
{
    const struct workspace *workspaces = measurement->workspaces;
    const struct service_config *service = measurement->benchmark->service;
    /* A set-up step is not traced, and may have copied anything into the service's folder. */
    if (!is_compared(measurement) || (service && service->setup) ||
        text_equal(workspaces[SIDE_BASE].build.tree, workspaces[SIDE_HEAD].build.tree) ||
        (measurement->difference && !measurement->by_base))
        return 0;
    struct strlist names = {0}, code = {0};
    bool known = true;
    for (int side = 0; side < SIDE_COUNT; side++) {
        struct strlist all = {0};
        strlist_release(&code);
        list_used(&measurement->traces[side], &all, &code);
        known &= list_own(&workspaces[side].build, &all, &names) &&
                 !measurement->traces[side].incomplete;
        strlist_release(&all);
    }
    strlist_sort_unique(&names);
    int status = 0;
    if (known && sides_agree(workspaces, names.items, names.count) &&
        !(status = check_binaries(workspaces, &code, err)))
        measurement_note(measurement,
                         names.count
                             ? "both sides ran identical files, although their sources differ"
                             : "both sides ran identical files: it uses none from its checkout");
    strlist_release(&names);
    strlist_release(&code);
    return status;
}
