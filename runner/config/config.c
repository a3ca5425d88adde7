/* The top level of tare.yml. */
#include "runner/config/config.h"

#include <strings.h>

#include "common/base/file.h"
#include "common/base/strmap.h"
#include "runner/config/benchmark.h"

enum { LAYOUTS_MAX = 10000, LINKS_MAX = 100, GROUPS_MAX = 100 };

struct top_level {
    struct config config;
    struct benchmark initial;   /* what every benchmark starts from; it owns nothing */
    struct strmap line_by_name; /* where each benchmark is defined */
};

static int read_layouts(struct loading *loading, const char *key, const struct node *value,
                        void *target)
{
    const char *word = value->text ? value->text : "";
    bool off = strcasecmp(word, "off") == 0 || strcasecmp(word, "false") == 0;
    *(int *)target = off ? 1 : CONFIG_LAYOUTS_AUTO;
    if (off || strcasecmp(word, "auto") == 0)
        return 0;
    return field_integer(loading, key, value, 1, LAYOUTS_MAX, "auto, off", target);
}

static int read_links(struct loading *loading, const char *key, const struct node *value,
                      void *target)
{
    struct strlist *links = target;
    if (field_texts(loading, key, value, links))
        return -1;
    if (links->count > LINKS_MAX)
        return document_fail(loading->document, value->line, "%s: more paths than the limit of %d",
                             key, LINKS_MAX);
    for (size_t i = 0; i < links->count; i++) {
        char *clean = path_in_checkout(links->items[i]);
        if (!clean || !*clean || strpbrk(clean, "*?")) {
            free(clean);
            return document_fail(loading->document, value->line,
                                 "%s: \"%.200s\" is not a path below this file's folder, such as "
                                 "node_modules; it may not be absolute, or have .., .git, * or ?",
                                 key, links->items[i]);
        }
        free(links->items[i]);
        links->items[i] = clean;
    }
    return 0;
}

static const struct field top_fields[] = {
    {"benchmarks", NULL, 0},
    {"build", field_text, offsetof(struct top_level, config.build)},
    {"build_timeout", field_duration, offsetof(struct top_level, config.build_timeout_ms)},
    {"threshold", field_percent, offsetof(struct top_level, initial.judging.threshold)},
    {"budget", field_duration, offsetof(struct top_level, initial.budget_ms)},
    {"slices", benchmark_read_slices, offsetof(struct top_level, initial.slices_ms)},
    {"layouts", read_layouts, offsetof(struct top_level, config.layouts)},
    {"link", read_links, offsetof(struct top_level, config.links)},
    {"defaults", NULL, 0},
    {"groups", NULL, 0},
    {0},
};

static int add_benchmark(struct loading *loading, struct top_level *top,
                         const struct node *defaults, const struct node *entry)
{
    struct benchmark *benchmark = MEM_PUSH(top->config.benchmarks, top->config.benchmark_count);
    *benchmark = top->initial;
    if (benchmark_read(loading, defaults, entry, benchmark))
        return -1;
    size_t first_line = 0;
    if (strmap_get(&top->line_by_name, benchmark->name, &first_line))
        return document_fail(loading->document, entry->line,
                             "duplicate name \"%s\"; the benchmark on line %zu gives it too",
                             benchmark->name, first_line);
    strmap_put(&top->line_by_name, benchmark->name, (size_t)entry->line);
    return 0;
}

static int expand_entry(struct loading *loading, struct top_level *top, const struct node *defaults,
                        const struct node *entry)
{
    const struct node *own = node_get(entry, "params");
    struct params params;
    if (params_read(&params, loading->document, own ? own : node_get(defaults, "params")))
        return -1;
    if (top->config.benchmark_count + params.combinations > CONFIG_LIMIT_BENCHMARKS)
        return document_fail(loading->document, entry->line,
                             "more benchmarks than the limit of 10,000, with params expanded");
    loading->params = &params;
    int status = 0;
    for (size_t i = 0; i < params.combinations && !status; i++, params_advance(&params))
        status = add_benchmark(loading, top, defaults, entry);
    loading->params = NULL;
    return status;
}

/* After the top level's threshold is known. */
static int read_groups(struct loading *loading, const struct node *map, struct top_level *top)
{
    static const struct field fields[] = {
        {"threshold", field_percent, offsetof(struct group_config, threshold)},
        {"gate", field_switch, offsetof(struct group_config, gate)},
        {0},
    };
    if (map->kind != NODE_MAP && map->kind != NODE_NULL)
        return document_fail(loading->document, map->line,
                             "groups must be a map, such as {'fifo/*': {threshold: 1%%}}");
    if (map->count / 2 > GROUPS_MAX)
        return document_fail(loading->document, map->line, "more groups than the limit of %d",
                             GROUPS_MAX);
    for (size_t at = 0; at < map->count; at += 2) {
        const struct node *glob = map->items[at], *settings = map->items[at + 1];
        struct group_config *group = MEM_PUSH(top->config.groups, top->config.group_count);
        *group = (struct group_config){str_copy(glob->text), top->initial.judging.threshold, true};
        char *name = str_format("geomean(%s)", glob->text);
        int status = benchmark_check_name(loading->document, *glob->text ? name : "", glob->line);
        if (!status && strmap_get(&top->line_by_name, name, NULL))
            status = document_fail(loading->document, glob->line,
                                   "duplicate name \"%s\"; a benchmark has it too", name);
        free(name);
        if (status || (settings->kind != NODE_NULL &&
                       fields_read(loading, "a group", settings, fields, group)))
            return -1;
    }
    return 0;
}

static int read_top_level(struct document *document, struct top_level *top)
{
    struct loading loading = {.document = document};
    const struct node *root = document->root;
    if (root && fields_read(&loading, "the top level", root, top_fields, top))
        return -1;
    const struct node *entries = node_get(root, "benchmarks");
    if (!entries || entries->kind != NODE_LIST || !entries->count)
        return document_fail(document, entries ? entries->line : 1,
                             "\"benchmarks\" must list at least one, as in\n"
                             "benchmarks:\n  - name: parse\n    run: ./bench");
    const struct node *defaults = node_get(root, "defaults");
    if (defaults && defaults->kind == NODE_NULL)
        defaults = NULL;
    for (size_t i = 0; i < entries->count; i++)
        if (expand_entry(&loading, top, defaults, entries->items[i]))
            return -1;
    const struct node *groups = node_get(root, "groups");
    return groups ? read_groups(&loading, groups, top) : 0;
}

int config_parse(struct config *config, const char *name, const char *text, size_t size,
                 struct error *err)
{
    struct document document = {.name = name, .err = err};
    if (size > CONFIG_LIMIT_BYTES)
        return document_fail(&document, 1, "larger than the limit of %zu MiB",
                             CONFIG_LIMIT_BYTES / MIB);
    struct top_level top = {
        .config = {.build_timeout_ms = 3600000, .layouts = CONFIG_LAYOUTS_AUTO},
        .initial = benchmark_defaults,
    };
    int status = document_parse(&document, text, size);
    if (!status)
        status = read_top_level(&document, &top);
    *config = top.config;
    config->dir = str_copy("");
    strmap_release(&top.line_by_name);
    document_release(&document);
    return status;
}

void config_release(struct config *config)
{
    for (size_t i = 0; i < config->benchmark_count; i++)
        benchmark_release(&config->benchmarks[i]);
    free(config->benchmarks);
    for (size_t i = 0; i < config->group_count; i++)
        free(config->groups[i].glob);
    free(config->groups);
    free(config->build);
    free(config->dir);
    strlist_release(&config->links);
    *config = (struct config){0};
}
