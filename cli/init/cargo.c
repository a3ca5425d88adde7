/* A benchmark's program is run directly, since `cargo bench` would check the whole build again for
 * every sample. Only cargo knows where it puts that program, so the build asks it. */
#include <stdlib.h>

#include "cli/init/kinds.h"
#include "cli/init/program.h"
#include "common/base/text.h"

#define IDENTIFIER "[A-Za-z_][A-Za-z0-9_]*"
#define LIBTEST_MARK "#\\[bench\\]|extern crate test;"
/* libtest measures a function for 0.3 to 5 s, in 50 samples of 1.7 ms or more. A hundredth of that
 * is still long beside the 50 ns that a reading of the clock takes. */
#define LIBTEST_CLOCK_SPEED 100

struct bench_target {
    const char *package; /* its folder */
    const char *manifest;
    const char *name, *path;
    const char *table; /* its [[bench]], or "" */
};

/* The version may stand in the package's manifest or in its workspace's. */
static void use_criterion(const struct source_tree *tree, struct draft *draft,
                          const struct bench_target *target, const char *text,
                          struct draft_benchmark *benchmark)
{
    static const char old[] = "(^criterion *=.*|\\.criterion\\](\n[^[].*)*\nversion *= *)"
                              "\"[=~^]?0\\.[0-4][.\"]";
    bool is_old =
        pattern_matches(old, target->manifest) || source_tree_mentions(tree, "Cargo.toml", old);
    double seconds = seconds_per_function(pattern_count("\\.bench_(function|with_input)\\(", text));
    /* Without a folder for its files, it would run `cargo metadata` to find one. */
    benchmark->run = draft_format(
        draft,
        "CRITERION_HOME=target/criterion %s --noplot --warm-up-time %g --measurement-time %g "
        "--sample-size 10 --nresamples 1001",
        benchmark->run, is_old ? 1 : seconds / 2, is_old ? 1 : seconds);
    benchmark->format = "criterion";
    benchmark->clock_speed = is_old ? (int)(1 / seconds) : 0; /* it takes only whole seconds */
    benchmark->comment = "Criterion. A regular expression at the end chooses among its functions.";
}

static void use_divan(struct draft *draft, const char *text, struct draft_benchmark *benchmark)
{
    double seconds = seconds_per_function(pattern_count("#\\[(divan::)?bench[](]", text));
    /* The limit is loose, since reaching it while divan still calibrates leaves one cold sample. */
    benchmark->run = draft_format(draft, "%s --timer os --min-time %g --max-time %g",
                                  benchmark->run, seconds, 5 * seconds);
    benchmark->format = "divan";
    benchmark->comment = "divan. A regular expression at the end chooses among its functions.";
}

/* False if modules or macros hide the functions' full names. */
static bool list_functions(const char *text, bool is_bencher, struct strlist *names)
{
    if (pattern_matches("macro_rules!|\\bmod +" IDENTIFIER "|#\\[cfg|#\\[ignore", text))
        return false;
    if (!is_bencher) {
        pattern_collect("^#\\[bench\\][[:space:]]*fn +(" IDENTIFIER ")", text, names);
        return names->count == pattern_count("#\\[bench\\]", text);
    }
    struct strlist lists = {0};
    pattern_collect("benchmark_group! *\\([[:space:]]*" IDENTIFIER " *,(([^)]|\n)*)", text, &lists);
    bool distinct = true;
    for (size_t i = 0; i < lists.count; i++) {
        pattern_collect("(" IDENTIFIER ")", lists.items[i], names);
        distinct &= !strchr(lists.items[i], '/');
    }
    /* The bencher crate runs every function whose name holds the word that it is given. */
    for (size_t i = 0; i < names->count; i++)
        for (size_t k = 0; k < names->count; k++)
            distinct &= i == k || !strstr(names->items[i], names->items[k]);
    strlist_release(&lists);
    return distinct;
}

/* The time that a function takes varies widely. In a process of its own, each is measured right
 * after its counterpart on the other side, and stops as soon as its verdict is clear. */
static void use_libtest(struct draft *draft, const char *text, struct draft_benchmark *benchmark)
{
    bool is_bencher = !pattern_matches(LIBTEST_MARK, text);
    struct strlist names = {0};
    benchmark->format = "libtest";
    benchmark->clock_speed = LIBTEST_CLOCK_SPEED;
    benchmark->comment = "A word at the end keeps the functions whose names hold it.";
    if (list_functions(text, is_bencher, &names) && names.count > 1) {
        draft_split(draft, benchmark, &names);
        benchmark->run =
            draft_format(draft, "%s%s {function}", benchmark->run, is_bencher ? "" : " --exact");
    }
    strlist_release(&names);
}

static const char *build_command(struct draft *draft, const struct bench_target *target,
                                 const char *text, const char *program)
{
    struct strlist features = {0};
    const char *list =
        draft_keep(draft, pattern_first("^required-features *= *\\[(([^]]|\n)*)", target->table));
    pattern_collect("[\"'](" PLAIN_NAME ")[\"']", list ? list : "", &features);
    struct buf command = {0};
    /* #[bench] is unstable; the variable lets a stable compiler build it. */
    buf_printf(&command, "%scargo bench --no-run --bench %s",
               pattern_matches(LIBTEST_MARK, text) ? "RUSTC_BOOTSTRAP=1 " : "",
               draft_quote(draft, target->name));
    for (size_t i = 0; i < features.count; i++)
        buf_printf(&command, "%s%s", i ? "," : " --features ", features.items[i]);
    if (*target->package)
        buf_printf(&command, " --manifest-path %sCargo.toml", draft_quote(draft, target->package));
    buf_printf(
        &command,
        " --target-dir target \\\n  --message-format=json-render-diagnostics >cargo.tare &&\n"
        "cp \"$(sed -n '/\"kind\":\\[\"bench\"\\]/s/.*\"executable\":\"\\([^\"]*\\)\".*/\\1/p'"
        " cargo.tare)\" %s",
        draft_quote(draft, draft_format(draft, "%s%s", target->package, program)));
    strlist_release(&features);
    return draft_keep(draft, buf_take(&command));
}

/* With the modules of a benchmark that is a folder. */
static char *read_target(const struct source_tree *tree, const char *path)
{
    struct strlist files = {0};
    char *folder = path_folder(path);
    if (text_ends_with(path, "/main.rs") && !text_ends_with(folder, "benches/"))
        source_tree_glob(tree, folder, "*.rs", &files);
    else
        strlist_add(&files, path + strlen(folder));
    struct buf all = {0};
    for (size_t i = 0; i < files.count; i++) {
        char *file = str_format("%s%s", folder, files.items[i]);
        char *text = source_tree_read(tree, file);
        buf_puts(&all, text);
        free(text);
        free(file);
    }
    free(folder);
    strlist_release(&files);
    return buf_take(&all);
}

static void add_target(const struct source_tree *tree, struct draft *draft,
                       const struct bench_target *target)
{
    const char *text = draft_keep(draft, read_target(tree, target->path));
    const char *program = draft_format(draft, "%s.tare", target->name);
    struct draft_benchmark benchmark = {
        .name = draft_format(draft, "%s%s", target->package, target->name),
        .source = target->path,
        .build = build_command(draft, target, text, program),
        .run = draft_format(draft, "./%s --bench", draft_quote(draft, program)),
        .starts_threads = program_starts_threads(text)};
    if (pattern_matches("\\b(iai|iai_callgrind|gungraun)::", text)) {
        draft_pass_over(draft, target->path, "it counts instructions itself, under Valgrind");
        return;
    }
    if (pattern_matches("criterion_main|Criterion", text)) {
        use_criterion(tree, draft, target, text, &benchmark);
    } else if (pattern_matches("\\b[Dd]ivan::", text)) {
        use_divan(draft, text, &benchmark);
    } else if (pattern_matches(LIBTEST_MARK "|benchmark_main!", text)) {
        use_libtest(draft, text, &benchmark);
    } else if (strstr(text, "fn main") &&
               !pattern_matches("^(criterion|divan|bencher)\\b|\\.(criterion|divan)\\]",
                                target->manifest)) {
        program_judge(&benchmark, text, false);
    } else if (strstr(text, "fn main") || *target->table) {
        /* The harness is out of sight, in a module or a macro, and may well calibrate itself. */
        benchmark.format = "auto";
        benchmark.comment = "Its harness was not recognised. If it prints no figures and does a "
                            "fixed amount\nof work, remove `format` to time it.";
    } else {
        return;
    }
    benchmark.run = draft_in_folder(draft, target->package, benchmark.run);
    draft_add(draft, benchmark);
}

static const char *table_value(struct draft *draft, const char *table, const char *key)
{
    return draft_keep(
        draft, pattern_first(draft_format(draft, "^%s *= *[\"']([^\"']+)[\"']", key), table));
}

static void add_declared(const struct source_tree *tree, struct draft *draft,
                         struct bench_target target, struct strlist *names)
{
    struct strlist tables = {0};
    pattern_collect("^\\[\\[bench\\]\\]((\n([^[].*)?)*)", target.manifest, &tables);
    for (size_t i = 0; i < tables.count; i++) {
        target.table = tables.items[i];
        target.name = table_value(draft, target.table, "name");
        if (!target.name)
            continue;
        const char *path = table_value(draft, target.table, "path");
        target.path = path ? draft_format(draft, "%s%s", target.package, path)
                           : draft_format(draft, "%sbenches/%s.rs", target.package, target.name);
        if (!path && !source_tree_exists(tree, target.path))
            target.path = draft_format(draft, "%sbenches/%s/main.rs", target.package, target.name);
        target.path = draft_keep(draft, path_normal(target.path));
        strlist_add(names, target.name);
        add_target(tree, draft, &target);
    }
    strlist_release(&tables);
}

static void add_package(const struct source_tree *tree, struct draft *draft, const char *manifest)
{
    struct bench_target target = {.package = draft_keep(draft, path_folder(manifest)),
                                  .manifest = draft_keep(draft, source_tree_read(tree, manifest)),
                                  .table = ""};
    struct strlist declared = {0}, files = {0};
    add_declared(tree, draft, target, &declared);
    if (!pattern_matches("^autobenches *= *false", target.manifest)) {
        source_tree_glob(tree, target.package, "benches/*.rs", &files);
        source_tree_glob(tree, target.package, "benches/*/main.rs", &files);
    }
    for (size_t i = 0; i < files.count; i++) {
        target.path = draft_format(draft, "%s%s", target.package, files.items[i]);
        target.name = draft_keep(draft, pattern_first("^benches/([^/.]+)", files.items[i]));
        if (!target.name || strlist_has(&declared, target.name) ||
            draft_has_source(draft, target.path))
            continue;
        if (source_tree_mentions(tree, target.path, LIBTEST_MARK))
            add_target(tree, draft, &target);
        else if (source_tree_mentions(tree, target.path, "fn main|_main!"))
            draft_pass_over(
                draft, target.path,
                "without a [[bench]] that says `harness = false`, cargo ignores its main()");
    }
    strlist_release(&files);
    strlist_release(&declared);
}

void cargo_plan(const struct source_tree *tree, struct draft *draft)
{
    struct strlist manifests = {0}, sources = {0};
    source_tree_find(tree, "(^|/)Cargo\\.toml$", &manifests);
    for (size_t i = 0; i < manifests.count; i++)
        add_package(tree, draft, manifests.items[i]);
    source_tree_find(tree, "\\.rs$", &sources);
    for (size_t i = 0; i < sources.count; i++)
        if (!strstr(sources.items[i], "benches/") && !draft_has_source(draft, sources.items[i]) &&
            source_tree_mentions(tree, sources.items[i], "^[ \t]*#\\[bench\\]"))
            draft_pass_over(draft, sources.items[i], "#[bench] outside a benchmark target");
    static const char *const local_files[] = {".cargo/config.toml", ".cargo/config"};
    for (size_t i = 0; i < COUNT_OF(local_files); i++)
        if (source_tree_is_untracked(tree, local_files[i]))
            draft_link(draft, local_files[i]);
    draft->build_all = "cargo test --release --tests --no-run --target-dir target";
    draft->tests = "cargo test --release --tests --quiet --target-dir target";
    strlist_release(&sources);
    strlist_release(&manifests);
}
