/* Each package's test program is built once and run directly. Go's clock cannot be stopped, so time
 * slicing does little for it. Instead each function gets a short process of its own, right after
 * its counterpart on the other side. */
#include <stdlib.h>

#include "cli/init/kinds.h"
#include "cli/init/program.h"

#define SYSTEM_SUFFIX                                                                              \
    "_(aix|android|darwin|[a-z]+bsd|dragonfly|illumos|ios|js|plan9|solaris|wasip1|wasm|windows|"   \
    "zos|"                                                                                         \
    "386|amd64|arm(64)?|loong64|mips[a-z0-9]*|ppc64(le)?|riscv64|s390x)_test\\.go$"

#define COMMENTED_OUT "^/\\*([^*]|\\*[^/]|\n)*\nfunc Benchmark"

struct functions {
    struct strlist names; /* without "Benchmark" */
    size_t parts;         /* their sub-benchmarks counted singly */
};

struct package {
    struct functions all, threaded;
    bool may_omit; /* a function may be skipped or not compiled; alone it would give no figure */
    const char *source;
};

static void add_function(struct functions *functions, const char *text)
{
    size_t parts = pattern_count("\\.Run\\(", text);
    functions->parts += parts ? parts : 1;
    char *name = str_slice(text, strcspn(text, "("));
    if (!strlist_has(&functions->names, name))
        strlist_add(&functions->names, name);
    free(name);
}

static void read_test_file(const char *path, const char *text, struct package *package)
{
    struct strlist functions = {0};
    /* gofmt indents a body, so a function ends at the next line that starts with something else. */
    pattern_collect("^func Benchmark(([^a-z(][A-Za-z0-9_]*)?\\(.*(\n([ \t].*)?)*)", text,
                    &functions);
    for (size_t i = 0; i < functions.count; i++) {
        add_function(&package->all, functions.items[i]);
        if (program_starts_threads(functions.items[i]))
            add_function(&package->threaded, functions.items[i]);
    }
    if (functions.count)
        package->source = path;
    bool conditional = pattern_matches("^//(go:| \\+)build|" COMMENTED_OUT, text) ||
                       pattern_matches(SYSTEM_SUFFIX, path);
    package->may_omit |= (functions.count && conditional) || pattern_matches("\\bt?b\\.Skip", text);
    strlist_release(&functions);
}

static void add_functions(struct draft *draft, const char *folder, const struct package *package,
                          bool threaded)
{
    const struct functions *functions = threaded ? &package->threaded : &package->all;
    if (!functions->parts)
        return;
    struct draft_benchmark benchmark = {
        .name = draft_format(draft, "%.*s%s", *folder ? (int)strlen(folder) - 1 : 2,
                             *folder ? folder : "go", threaded ? "-parallel" : ""),
        .source = package->source,
        .build = draft_in_subshell(draft, folder, "go test -c -o bench.test"),
        .format = "go",
        .starts_threads = threaded,
        .comment = "A regular expression after -test.bench chooses among the functions."};
    const char *filter = threaded ? NULL : ".";
    double function_ms = 1000 * seconds_per_function(functions->parts);
    if (!package->may_omit && !strlist_has(&functions->names, "")) {
        draft_split(draft, &benchmark, &functions->names);
        filter = "^Benchmark{function}$";
        function_ms = LEAST_FUNCTION_MS;
    } else if (threaded) {
        struct buf names = {0};
        for (size_t i = 0; i < functions->names.count; i++)
            buf_printf(&names, "%sBenchmark%s", i ? "|" : "", functions->names.items[i]);
        filter = draft_format(draft, "^(%s)$", buf_text(&names));
        buf_release(&names);
    }
    benchmark.run = draft_in_folder(
        draft, folder,
        draft_format(draft, "./bench.test -test.run '^$' -test.bench %s -test.benchtime %gms",
                     draft_quote(draft, filter), function_ms));
    draft_add(draft, benchmark);
}

static void add_package(const struct source_tree *tree, struct draft *draft, const char *folder)
{
    struct strlist files = {0};
    struct package package = {0};
    source_tree_glob(tree, folder, "*_test.go", &files);
    for (size_t i = 0; i < files.count; i++) {
        const char *path = draft_format(draft, "%s%s", folder, files.items[i]);
        char *text = source_tree_read(tree, path);
        /* A tag other than a system's or a release's is as a rule off. */
        if (!pattern_matches("^//go:build [a-z_]+$", text) ||
            pattern_matches("^//go:build (linux|unix|cgo|gc)$", text))
            read_test_file(path, text, &package);
        else if (pattern_matches("^func Benchmark", text))
            draft_pass_over(draft, path, "it needs a build tag");
        free(text);
    }
    /* The threaded ones are also measured on one CPU, which is more exact. */
    add_functions(draft, folder, &package, false);
    add_functions(draft, folder, &package, true);
    strlist_release(&package.all.names);
    strlist_release(&package.threaded.names);
    strlist_release(&files);
}

void go_plan(const struct source_tree *tree, struct draft *draft)
{
    struct strlist paths = {0}, folders = {0};
    source_tree_find(tree, "_test\\.go$", &paths);
    for (size_t i = 0; i < paths.count; i++)
        if (!pattern_matches("(^|/)_", paths.items[i]))
            strlist_adopt(&folders, path_folder(paths.items[i]));
    strlist_sort_unique(&folders);
    for (size_t i = 0; i < folders.count; i++)
        add_package(tree, draft, folders.items[i]);
    draft->build_all = "go build ./...";
    if (paths.count)
        draft->tests = "go test -count=1 ./...";
    strlist_release(&folders);
    strlist_release(&paths);
}
