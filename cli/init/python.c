/* Python. The checkout's own packages come first on PYTHONPATH; otherwise both sides would import
 * the one copy that is installed. The hash seed stays random: it is part of a process's luck, which
 * the pairs average out. */
#include <stdlib.h>

#include "cli/init/kinds.h"
#include "cli/init/program.h"
#include "common/base/text.h"

#define FOLDER "([A-Za-z0-9_./ -]+)"
#define QUOTE "[\"']"
#define NOT_THE_PROJECT "(^|/)(tests?|testing|examples?|docs?|fixtures|templates?)/"
#define TAKES_FIXTURE "def test[A-Za-z0-9_]*\\(([^)]|\n)*\\bbenchmark\\b"
#define INSTALLED BUILD_DIR "/site"
/* Without this plugin, every process starts by asking py-cpuinfo, which sleeps for a second. */
#define PLUGIN "pytest_tare"
#define WRITE_PLUGIN                                                                               \
    "printf '%s\\n' 'import pytest  # Spares each process a second of describing the machine.\n"   \
    "@pytest.hookimpl(tryfirst=True)\n"                                                            \
    "def pytest_benchmark_generate_machine_info(): return {}' >" PLUGIN ".py"

/* How the build backends say where the packages lie. */
static const char *const root_settings[] = {
    "^where *= *\\[?[[:space:]]*" QUOTE "?" FOLDER,                /* setuptools */
    "\\{ *where *= *\\[ *" QUOTE FOLDER,                           /* the same, inline */
    QUOTE QUOTE " *[=:] *" QUOTE FOLDER QUOTE,                     /* its package-dir */
    "^package_dir *=[[:space:]]*= *" FOLDER,                       /* setup.cfg */
    "find_[a-z_]*packages\\([a-z= ]*" QUOTE FOLDER,                /* setup.py */
    "\\bfrom *= *" QUOTE FOLDER,                                   /* Poetry */
    "^packages *= *\\[[[:space:]]*" QUOTE FOLDER "/[A-Za-z0-9_]+", /* Hatch */
    "^sources *= *\\[ *" QUOTE FOLDER,                             /* Hatch */
    "^package-dir *= *" QUOTE FOLDER,                              /* PDM */
    "^python-source *= *" QUOTE FOLDER,                            /* maturin */
    "^module-root *= *" QUOTE FOLDER,                              /* uv */
};

static void add_root(const struct source_tree *tree, const char *folder, const char *root,
                     struct strlist *roots)
{
    char *joined = str_format("%s%s", folder, root), *path = path_normal(joined);
    const char *entry = *path ? path : ".";
    if (!text_starts_with(path, "..") && !strchr(path, ':') && source_tree_exists(tree, entry) &&
        !strlist_has(roots, entry))
        strlist_add(roots, entry);
    free(path);
    free(joined);
}

static void add_roots(const struct source_tree *tree, const char *folder, const char *manifest,
                      struct strlist *roots)
{
    struct strlist named = {0};
    for (size_t i = 0; i < COUNT_OF(root_settings); i++)
        pattern_collect(root_settings[i], manifest, &named);
    strlist_add(&named, "src");
    strlist_add(&named, ".");
    for (size_t i = 0; i < named.count; i++)
        add_root(tree, folder, named.items[i], roots);
    strlist_release(&named);
}

/* The project's virtualenv comes first on the PATH. Where a checkout has none, as on a server, the
 * same command finds the machine's Python. */
static const char *find_environment(const struct source_tree *tree, struct draft *draft,
                                    const char *folder)
{
    static const char *const names[] = {".venv", "venv", ".env", "env"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const char *path = draft_format(draft, "%s%s", folder, names[i]);
        if (!source_tree_exists(tree, draft_format(draft, "%s/bin/python3", path)))
            continue;
        if (source_tree_is_untracked(tree, path))
            draft_link(draft, path);
        return draft_format(draft, "PATH=\"$PWD\"/%s/bin:\"$PATH\" ", draft_quote(draft, path));
    }
    return NULL;
}

static void build_extensions(struct draft *draft, const char *environment, const char *folder,
                             const char *manifest, struct strlist *roots)
{
    if (pattern_matches("^build-backend.*(maturin|mesonpy|scikit_build)|ext-modules", manifest)) {
        draft_setup(draft, draft_format(draft,
                                        "%spython3 -m pip install --no-deps --no-build-isolation "
                                        "--target " INSTALLED " ./%s",
                                        environment, *folder ? draft_quote(draft, folder) : ""));
        if (!strlist_has(roots, INSTALLED))
            strlist_add(roots, INSTALLED);
    } else if (strstr(manifest, "ext_modules")) {
        const char *command =
            draft_in_folder(draft, folder, "python3 setup.py build_ext --inplace");
        draft_setup(draft, *environment || *folder
                               ? draft_format(draft, "(%s%s%s%s)", *environment ? "export " : "",
                                              environment, *environment ? "&& " : "", command)
                               : command);
    }
}

/* The words that start the project's Python. */
static const char *plan_python(const struct source_tree *tree, struct draft *draft)
{
    struct strlist all = {0}, manifests = {0}, roots = {0};
    source_tree_find(tree, "(^|/)(pyproject\\.toml|setup\\.(py|cfg))$", &all);
    const char *environment = find_environment(tree, draft, "");
    for (size_t i = 0; i < all.count; i++) {
        if (pattern_matches(NOT_THE_PROJECT, all.items[i]))
            continue;
        strlist_add(&manifests, all.items[i]);
        if (!environment)
            environment =
                find_environment(tree, draft, draft_keep(draft, path_folder(all.items[i])));
    }
    environment = environment ? environment : "";
    for (size_t i = 0; i < manifests.count; i++) {
        const char *folder = draft_keep(draft, path_folder(manifests.items[i]));
        const char *text = draft_keep(draft, source_tree_read(tree, manifests.items[i]));
        build_extensions(draft, environment, folder, text, &roots);
        add_roots(tree, folder, text, &roots);
    }
    add_roots(tree, "", "", &roots);
    struct buf path = {0};
    for (size_t i = 0; i < roots.count; i++)
        buf_printf(&path, "%s%s", i ? ":" : "", roots.items[i]);
    const char *python = draft_format(draft, "%sPYTHONPATH=%s python3", environment,
                                      draft_quote(draft, buf_text(&path)));
    buf_release(&path);
    strlist_release(&roots);
    strlist_release(&manifests);
    strlist_release(&all);
    return python;
}

/* The project's `addopts` are for its tests: they may turn benchmarks off, directly or through
 * xdist, or measure coverage. Only what decides how the files are imported is kept. */
static const char *pytest_command(const struct source_tree *tree, struct draft *draft,
                                  const char *python, const char *path)
{
    static const char *const files[] = {"pytest.ini", "pytest.toml", "pyproject.toml", "tox.ini",
                                        "setup.cfg"};
    const char *mode = NULL;
    for (size_t i = 0; i < COUNT_OF(files) && !mode; i++) {
        const char *folder = draft_keep(draft, source_tree_owner(tree, path, files[i]));
        char *text =
            source_tree_read(tree, draft_format(draft, "%s%s", folder ? folder : "", files[i]));
        mode = draft_keep(draft, pattern_first("--import-mode[=\"', ]+([a-z]+)", text));
        free(text);
    }
    return draft_format(draft, "%s -m pytest %s -q -o addopts= -p no:cacheprovider%s%s", python,
                        draft_quote(draft, path), mode ? " --import-mode=" : "", mode ? mode : "");
}

/* The table is read, since the JSON holds every round's time and takes as long to write as they
 * took to measure. A round of 0.2 ms is long enough for the clock not to count. */
static void use_pytest(struct draft *draft, const char *text, struct draft_benchmark *benchmark)
{
    benchmark->run = draft_format(
        draft,
        "%s -p " PLUGIN " --benchmark-only --benchmark-min-time=0.0002 --benchmark-max-time=%g "
        "--benchmark-columns=median%s",
        benchmark->run, seconds_per_function(pattern_count(TAKES_FIXTURE, text)),
        /* Two classes may have a test of one name. */
        pattern_count("^class ", text) > 1 ? " --benchmark-name=long" : "");
    benchmark->build = WRITE_PLUGIN;
    benchmark->format = "pytest";
    benchmark->comment =
        strstr(text, ".pedantic(") && !strstr(text, "rounds")
            ? "pytest-benchmark. pedantic() without `rounds` times a single call, which is too\n"
              "noisy for a verdict on a short function."
            : "pytest-benchmark. -k WORD chooses among the tests.";
}

static void use_pyperf(struct draft *draft, const char *text, struct draft_benchmark *benchmark)
{
    /* A function gets a calibration, a warm-up and three values. */
    size_t runs = 5 * pattern_count("\\.(bench_[a-z_]+|timeit)\\(", text);
    benchmark->run = draft_format(
        draft, "%s --quiet --processes 1 --values 3 --warmups 1 --min-time %g -o " RESULTS_FILE,
        benchmark->run, seconds_per_function(runs));
    benchmark->format = "pyperf";
    benchmark->output = RESULTS_FILE;
    benchmark->comment = "pyperf, with one worker: Tare starts the many processes itself.";
}

static void add_file(const struct source_tree *tree, struct draft *draft, const char *python,
                     const char *path, const char *text)
{
    bool has_tests = strstr(text, "benchmark") && pattern_matches(TAKES_FIXTURE, text);
    bool has_pyperf = strstr(text, "pyperf") && pattern_matches("\\bRunner\\(", text);
    if (!has_tests && !has_pyperf &&
        !(strstr(text, "__main__") && pattern_matches(BENCHMARK_WORD, path)))
        return;
    struct draft_benchmark benchmark = {
        .name = draft_keep(draft, path_stem(path)),
        .source = path,
        .run = has_tests ? pytest_command(tree, draft, python, path)
                         : draft_format(draft, "%s %s", python, draft_quote(draft, path)),
        .starts_threads = program_starts_threads(text)};
    if (has_tests)
        use_pytest(draft, text, &benchmark);
    else if (has_pyperf)
        use_pyperf(draft, text, &benchmark);
    else
        program_judge(&benchmark, text, false);
    /* Beside a harness, such scripts as a rule plot or compare its results. */
    if (!has_tests && !has_pyperf && benchmark.fitness == FITNESS_GOOD) {
        benchmark.fitness = FITNESS_FALLBACK;
        benchmark.reason = "a plain script, and the project has other benchmarks";
    }
    draft_add(draft, benchmark);
}

void python_plan(const struct source_tree *tree, struct draft *draft)
{
    const char *python = plan_python(tree, draft);
    struct strlist paths = {0};
    source_tree_find(tree, "\\.py$", &paths);
    for (size_t i = 0; i < paths.count; i++) {
        char *text = source_tree_read(tree, paths.items[i]);
        add_file(tree, draft, python, paths.items[i], text);
        free(text);
    }
    if (source_tree_has(tree, "(^|/)(test_[^/]*|[^/]*_test)\\.py$"))
        draft->tests = draft_format(draft, "%s -m pytest -q -p no:cacheprovider", python);
    strlist_release(&paths);
}
