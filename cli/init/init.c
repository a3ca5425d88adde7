/* `tare init`: a first tare.yml, from what the project's build files say. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "cli/args.h"
#include "cli/commands.h"
#include "cli/init/draft_write.h"
#include "cli/init/kinds.h"
#include "cli/output.h"
#include "common/base/file.h"
#include "common/base/text.h"
#include "common/git/git.h"

#define PYTHON_MARKS "pyproject\\.toml|setup\\.(py|cfg)"

/* Where a project has several, the first with the best benchmarks wins. A Makefile comes late
 * because it often only wraps one of the others. */
static const struct build_system {
    const char *name, *mark;
    build_system_planner *plan;
} build_systems[] = {
    {"Cargo", "^Cargo\\.toml$", cargo_plan},
    {"Go", "^go\\.mod$", go_plan},
    {"CMake", "^CMakeLists\\.txt$", cmake_plan},
    {"Meson", "^meson\\.build$", meson_plan},
    {"Maven", "^pom\\.xml$", maven_plan},
    {"Gradle", "^(build|settings)\\.gradle(\\.kts)?$", gradle_plan},
    {"Python", "^(" PYTHON_MARKS "|pytest\\.ini|requirements\\.txt)$", python_plan},
    {"Node.js", "^package\\.json$", node_plan},
    {"make", "^(GNUmakefile|[Mm]akefile|configure|configure\\.ac)$", make_plan},
    {"Python", "^[^/]+(/[^/]+)?/(" PYTHON_MARKS ")$", python_plan},
};

/* Files that look like benchmarks, and why no build system may have taken them. */
static const struct {
    const char *path, *text, *reason;
} leftovers[] = {
    {"(" BENCHMARK_WORD "|" STRESS_WORD ").*(c|cc|cpp|cxx)$", "\\bmain *\\(|BENCHMARK",
     "no rule that builds it was found"},
    {BENCHMARK_WORD ".*sh$", ".", "a script, which may build or run anything"},
    {"\\.(cs|fs)$", "\\[<?Benchmark\\b", "add it yourself, with `format: benchmarkdotnet`"},
    {"(^|/)asv\\.conf\\.json$", ".", "Tare does not run asv"},
};

static void list_leftovers(const struct source_tree *tree, struct draft *draft)
{
    for (size_t i = 0; i < COUNT_OF(leftovers); i++) {
        struct strlist paths = {0};
        source_tree_find(tree, leftovers[i].path, &paths);
        for (size_t k = 0; k < paths.count; k++)
            if (pattern_matches("\\.(c|cc|cpp|cxx|sh|cs|fs|json)$", paths.items[k]) &&
                !draft_has_source(draft, paths.items[k]) &&
                source_tree_mentions(tree, paths.items[k], leftovers[i].text))
                draft_pass_over(draft, paths.items[k], leftovers[i].reason);
        strlist_release(&paths);
    }
}

static bool is_better(const struct draft *candidate, const struct draft *best)
{
    if (!best->kind || draft_fitness(candidate) != draft_fitness(best))
        return !best->kind || draft_fitness(candidate) < draft_fitness(best);
    return !draft_count(best) && !best->tests && candidate->tests;
}

/* Leaves the better of the two in `best`, which then lists what only the other found. */
static void keep_better(struct draft *best, struct draft *other)
{
    if (is_better(other, best)) {
        struct draft worse = *best;
        *best = *other;
        *other = worse;
    }
    for (size_t i = 0; i < other->candidate_count; i++) {
        const struct draft_benchmark *one = &other->candidates[i];
        const char *source = one->source ? one->source : one->name;
        if (!draft_has_source(best, source))
            draft_pass_over(best, source,
                            one->reason
                                ? draft_keep(best, str_copy(one->reason))
                                : draft_format(best, "it belongs to the %s build", other->kind));
    }
    draft_release(other);
}

static void plan(const struct source_tree *tree, struct draft *draft)
{
    for (size_t i = 0; i < COUNT_OF(build_systems); i++) {
        if (!source_tree_has(tree, build_systems[i].mark))
            continue;
        struct draft candidate = {.kind = build_systems[i].name};
        build_systems[i].plan(tree, &candidate);
        keep_better(draft, &candidate);
    }
    list_leftovers(tree, draft);
}

static bool has_benchmark_in(const struct draft *draft, const char *folder)
{
    for (size_t i = 0; i < draft->candidate_count; i++) {
        const struct draft_benchmark *one = &draft->candidates[i];
        if (draft_uses(draft, one) && one->source && text_starts_with(one->source, folder))
            return true;
    }
    return false;
}

/* A folder's build file is often only a piece of the root's build, which then finds its benchmarks.
 */
static bool is_own_project(const struct draft *part, const char *folder, const struct draft *whole)
{
    if (!draft_count(part))
        return part->kind && !whole->kind;
    return is_better(part, whole) || !has_benchmark_in(whole, folder);
}

static bool has_project_outside(const struct source_tree *tree, const char *folder)
{
    for (size_t i = 0; i < tree->paths.count; i++) {
        const char *path = tree->paths.items[i], *slash = strrchr(path, '/');
        for (size_t k = 0; k < COUNT_OF(build_systems) && !text_starts_with(path, folder); k++)
            if (pattern_matches(build_systems[k].mark, slash ? slash + 1 : path))
                return true;
    }
    return source_tree_exists(tree, "tare.yml");
}

/* The project is the one at the repository's root, unless the current `folder` has its own. Its
 * file belongs in that folder if the repository has other projects, and `in_folder` says so. */
static int compose(const char *root, const char *folder, struct draft *draft, bool *in_folder,
                   struct buf *text, struct error *err)
{
    struct source_tree whole = {0}, here = {0};
    struct draft part = {0};
    bool failed =
        source_tree_init(&whole, root, err) || (*folder && source_tree_init(&here, ".", err));
    if (!failed) {
        plan(&whole, draft);
        if (*folder)
            plan(&here, &part);
        bool own = is_own_project(&part, folder, draft);
        if (own) {
            draft_release(draft);
            *draft = part;
            part = (struct draft){0};
        }
        *in_folder = own && has_project_outside(&whole, folder);
        draft_write(draft, own && !*in_folder ? folder : "", text);
    }
    draft_release(&part);
    source_tree_release(&here);
    source_tree_release(&whole);
    return failed ? -1 : 0;
}

static int create(const char *path, const struct buf *text, struct error *err)
{
    int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (fd < 0 && errno == EEXIST)
        return error_set(err, ERROR_INPUT,
                         "%s exists already and was left as it is; `tare init --print` shows a "
                         "fresh one",
                         path);
    if (fd < 0)
        return error_errno(err, "cannot write %s", path);
    int status =
        file_write_all(fd, text->data, text->size) ? error_errno(err, "cannot write %s", path) : 0;
    close(fd);
    if (status)
        unlink(path);
    return status;
}

static void describe(const char *path, const struct draft *draft, struct buf *out)
{
    buf_printf(out, "Wrote %s", path);
    if (draft->kind)
        buf_printf(out, " for this %s project", draft->kind);
    size_t count = draft_count(draft);
    if (count)
        buf_printf(out, ", with %zu benchmark%s:\n", count, count == 1 ? "" : "s");
    else
        buf_printf(out, ".\nNo benchmark was found: %s.\n",
                   draft->tests ? "it times the tests until you give it one"
                                : "put the command of one in its `run`");
    for (size_t i = 0; i < draft->candidate_count; i++) {
        const struct draft_benchmark *one = &draft->candidates[i];
        if (draft_uses(draft, one))
            buf_printf(out, "  %s%s (%s)\n", one->name, one->functions ? "/*" : "",
                       one->format ? one->format : "time");
    }
    draft_write_passed_over(draft, "", out);
    buf_puts(out, "Next: `tare check` tries it, and `tare compare` measures your changes.\n");
}

static int initialise(bool print, struct buf *out, struct error *err)
{
    char *root = git_line(&(struct git){.dir = "."}, GIT_ARGS("rev-parse", "--show-toplevel"), err);
    if (!root && strstr(err->message, "not a git repository"))
        return error_set(err, ERROR_INPUT,
                         "this folder is not in a git repository, and Tare compares commits; run "
                         "`git init && git add -A && git commit` first");
    if (!root)
        return -1;
    char *folder = git_line(&(struct git){.dir = "."}, GIT_ARGS("rev-parse", "--show-prefix"), err);
    struct draft draft = {0};
    bool in_folder = false;
    int status = folder ? compose(root, folder, &draft, &in_folder, out, err) : -1;
    if (!status && !print) {
        const char *path = draft_format(&draft, "%s/%stare.yml", root, in_folder ? folder : "");
        status = create(path, out, err);
        buf_truncate(out, 0);
        describe(path, &draft, out);
    }
    draft_release(&draft);
    free(folder);
    free(root);
    return status;
}

int init_main(int argc, char **argv)
{
    bool print = false;
    const struct flag flags[] = {
        {"--print", NULL, FLAG_SWITCH, &print, "print the file and write nothing"}, {0}};
    const struct usage usage = {
        .synopsis = "init [options]",
        .description =
            "Looks at a make, CMake, Meson, Cargo, Go, Python, Node.js, Maven or Gradle project\n"
            "and writes a commented tare.yml, with the benchmarks that it finds, at the\n"
            "repository's root. In the folder of one of several projects, it writes it there.\n"
            "An existing tare.yml is never replaced.",
        .tables = {flags}};
    struct strlist words = {0};
    int code = args_parse(&usage, argc, argv, &words);
    strlist_release(&words);
    if (code != ARGS_GO_ON)
        return code;
    struct buf out = {0};
    struct error err;
    code = initialise(print, &out, &err) ? output_error(&err) : output_text(&out, 0);
    buf_release(&out);
    return code;
}
