#include "runner/config/benchmark.h"

#include <math.h>
#include <strings.h>

#include "common/base/parse.h"
#include "common/base/text.h"
#include "runner/formats/format.h"

enum { PAIRS_MAX = 1000000, NAME_MAX_BYTES = 500, SLICES_MAX_MS = 100, CLOCK_SPEED_MAX = 100 };

const struct benchmark benchmark_defaults = {.budget_ms = 10000,
                                             .timeout_ms = 300000,
                                             .slices_ms = CONFIG_SLICES_AUTO,
                                             .min_pairs = 6,
                                             .cpus = 1,
                                             .judging = {.threshold = 2, .gate = true}};

struct result_rule {
    char *glob;
    double threshold;   /* NAN: not set */
    enum better better; /* BETTER_UNKNOWN: not set */
    struct setting {
        bool is_set, value;
    } gate, exact;
    bool sets_percentiles;
    struct percentiles percentiles;
};

static int read_setting(struct loading *loading, const char *key, const struct node *value,
                        void *target)
{
    struct setting *setting = target;
    setting->is_set = true;
    return field_switch(loading, key, value, &setting->value);
}

/* Rules add up, so that a benchmark's own refine those of `defaults`. */
static int read_results(struct loading *loading, const char *key, const struct node *value,
                        void *target)
{
    static const struct field fields[] = {
        {"threshold", field_percent, offsetof(struct result_rule, threshold)},
        {"better", field_better, offsetof(struct result_rule, better)},
        {"gate", read_setting, offsetof(struct result_rule, gate)},
        {"exact", read_setting, offsetof(struct result_rule, exact)},
        {"percentiles", field_percentiles, offsetof(struct result_rule, percentiles)},
        {0},
    };
    struct benchmark *benchmark = target;
    if (value->kind != NODE_MAP && value->kind != NODE_NULL)
        return document_fail(loading->document, value->line,
                             "%s must be a map, such as {passes: {exact: true}}", key);
    for (size_t at = 0; at < value->count; at += 2) {
        struct result_rule *rule = MEM_PUSH(benchmark->rules, benchmark->rule_count);
        rule->glob = str_copy(value->items[at]->text);
        rule->threshold = NAN;
        if (fields_read(loading, "a rule of results", value->items[at + 1], fields, rule))
            return -1;
        rule->sets_percentiles = node_get(value->items[at + 1], "percentiles") != NULL;
    }
    return 0;
}

static int read_restart(struct loading *loading, const char *key, const struct node *value,
                        void *target)
{
    return field_integer(loading, key, value, 1, PAIRS_MAX, NULL, target);
}

static void service_free(struct service_config *service)
{
    if (!service)
        return;
    free(service->setup);
    free(service->start);
    free(service->ready);
    free(service->stop);
    free(service);
}

static int read_service(struct loading *loading, const char *key, const struct node *value,
                        void *target)
{
    static const struct field fields[] = {
        {"start", field_text, offsetof(struct service_config, start)},
        {"setup", field_text, offsetof(struct service_config, setup)},
        {"ready", field_text, offsetof(struct service_config, ready)},
        {"stop", field_text, offsetof(struct service_config, stop)},
        {"restart_every", read_restart, offsetof(struct service_config, restart_pairs)},
        {"timeout", field_duration, offsetof(struct service_config, timeout_ms)},
        {0},
    };
    struct service_config **service = target;
    service_free(*service);
    *service = NULL;
    if (value->kind == NODE_NULL)
        return 0;
    *service = mem_new(1, sizeof **service);
    **service = (struct service_config){.restart_pairs = 2, .timeout_ms = 60000};
    if (fields_read(loading, key, value, fields, *service))
        return -1;
    if (!(*service)->start)
        return document_fail(loading->document, value->line,
                             "a service needs \"start\", the command that starts it");
    return 0;
}

const char *const config_metric_names[] = {
    [METRIC_TIME] = "time",     [METRIC_INSTRUCTIONS] = "instructions", [METRIC_CPU] = "cpu",
    [METRIC_MEMORY] = "memory", [METRIC_ALLOCATIONS] = "allocations",   NULL};

static int read_metric(struct loading *loading, const char *key, const struct node *value,
                       void *target)
{
    int choice = field_choice(loading, key, value, config_metric_names);
    if (choice < 0)
        return -1;
    *(enum metric *)target = (enum metric)choice;
    return 0;
}

static int read_also(struct loading *loading, const char *key, const struct node *value,
                     void *target)
{
    static const char *const words[] = {"cpu", "memory", "allocations", NULL};
    struct benchmark *benchmark = target;
    bool *const flags[] = {&benchmark->also_cpu, &benchmark->also_memory,
                           &benchmark->also_allocations};
    for (size_t i = 0; i < COUNT_OF(flags); i++)
        *flags[i] = false;
    bool several = value->kind == NODE_LIST || value->kind == NODE_NULL;
    for (size_t i = 0; i < (several ? value->count : 1); i++) {
        int choice = field_choice(loading, key, several ? value->items[i] : value, words);
        if (choice < 0)
            return -1;
        *flags[choice] = true;
    }
    return 0;
}

static int read_min_pairs(struct loading *loading, const char *key, const struct node *value,
                          void *target)
{
    return field_integer(loading, key, value, 2, PAIRS_MAX, NULL, target);
}

static int read_clock_speed(struct loading *loading, const char *key, const struct node *value,
                            void *target)
{
    return field_integer(loading, key, value, 1, CLOCK_SPEED_MAX, NULL, target);
}

int config_parse_slices(const char *text, int64_t *slices_ms, struct error *err)
{
    bool off = strcasecmp(text, "off") == 0 || strcasecmp(text, "false") == 0;
    *slices_ms = off ? CONFIG_SLICES_OFF : CONFIG_SLICES_AUTO;
    if (off || strcasecmp(text, "auto") == 0)
        return 0;
    if (parse_duration(text, slices_ms, err) || *slices_ms < 1 || *slices_ms > SLICES_MAX_MS)
        return error_set(err, ERROR_INPUT,
                         "slices must be auto, off or a time from 1ms to 100ms, not \"%s\"", text);
    return 0;
}

int benchmark_read_slices(struct loading *loading, const char *key, const struct node *value,
                          void *target)
{
    const char *text = field_scalar(loading, key, value);
    if (text && config_parse_slices(text, target, loading->document->err))
        return document_blame(loading->document, value->line);
    return text ? 0 : -1;
}

static int read_cpus(struct loading *loading, const char *key, const struct node *value,
                     void *target)
{
    *(int *)target = CONFIG_CPUS_ALL;
    if (text_equal(value->text, "all"))
        return 0;
    return field_integer(loading, key, value, 1, CONFIG_CPUS_ALL, "all", target);
}

static const struct field benchmark_fields[] = {
    {"name", field_text, offsetof(struct benchmark, name)},
    {"run", field_text, offsetof(struct benchmark, run)},
    {"params", NULL, 0},
    {"format", field_text, offsetof(struct benchmark, format)},
    {"pattern", field_text, offsetof(struct benchmark, pattern)},
    {"output", field_text, offsetof(struct benchmark, output)},
    {"metric", read_metric, offsetof(struct benchmark, metric)},
    {"also", read_also, 0},
    {"percentiles", field_percentiles, offsetof(struct benchmark, percentiles)},
    {"inputs", field_texts, offsetof(struct benchmark, inputs)},
    {"service", read_service, offsetof(struct benchmark, service)},
    {"threshold", field_percent, offsetof(struct benchmark, judging.threshold)},
    {"budget", field_duration, offsetof(struct benchmark, budget_ms)},
    {"slices", benchmark_read_slices, offsetof(struct benchmark, slices_ms)},
    {"clock_speed", read_clock_speed, offsetof(struct benchmark, clock_speed)},
    {"min_pairs", read_min_pairs, offsetof(struct benchmark, min_pairs)},
    {"timeout", field_duration, offsetof(struct benchmark, timeout_ms)},
    {"cpus", read_cpus, offsetof(struct benchmark, cpus)},
    {"better", field_better, offsetof(struct benchmark, judging.better)},
    {"gate", field_switch, offsetof(struct benchmark, judging.gate)},
    {"exact", field_switch, offsetof(struct benchmark, judging.exact)},
    {"results", read_results, 0},
    {0},
};

/* The node that set a key, or else the entry. */
static const struct node *origin(const struct node *defaults, const struct node *entry,
                                 const char *key)
{
    const struct node *own = node_get(entry, key), *inherited = node_get(defaults, key);
    return own ? own : inherited ? inherited : entry;
}

int benchmark_check_name(struct document *document, const char *name, int line)
{
    if (!*name)
        return document_fail(document, line, "the name is empty");
    if (strlen(name) > NAME_MAX_BYTES)
        return document_fail(document, line, "the name is longer than the limit of %d bytes",
                             NAME_MAX_BYTES);
    for (; *name; name++)
        if ((unsigned char)*name < ' ' || *name == '\x7f')
            return document_fail(document, line, "a name must be one line of printable text");
    return 0;
}

static int check_reading(struct document *document, const struct node *defaults,
                         const struct node *entry, const struct benchmark *benchmark)
{
    bool regex = text_equal(benchmark->format, "regex");
    if (benchmark->pattern && !regex)
        return document_fail(document, origin(defaults, entry, "pattern")->line,
                             "a pattern needs \"format: regex\"");
    if (!text_equal(benchmark->format, "time")) {
        const char *key = benchmark->pattern ? "pattern" : "format";
        if (format_check(benchmark->format, benchmark->pattern, document->err))
            return document_blame(document, origin(defaults, entry, key)->line);
    } else if (benchmark->output) {
        return document_fail(document, origin(defaults, entry, "output")->line,
                             "output needs a format to be read in, such as \"format: auto\"");
    }
    if (benchmark->clock_speed > 1 && format_clock(benchmark->format) != HARNESS_CLOCK_MONOTONIC)
        return document_fail(document, origin(defaults, entry, "clock_speed")->line,
                             "clock_speed needs the format libtest or criterion");
    if (benchmark->percentiles.count &&
        (benchmark->metric != METRIC_TIME || text_equal(benchmark->format, "time")))
        return document_fail(document, origin(defaults, entry, "percentiles")->line,
                             "percentiles are of the repetitions that one process prints, so "
                             "\"%s\" needs a format such as \"lines\" and no metric, or else "
                             "\"percentiles: []\"",
                             benchmark->name);
    return 0;
}

int benchmark_read(struct loading *loading, const struct node *defaults, const struct node *entry,
                   struct benchmark *benchmark)
{
    struct document *document = loading->document;
    benchmark->params = params_copy(loading->params);
    benchmark->param_count = loading->params->count;
    size_t bytes = 0;
    for (size_t i = 0; i < benchmark->param_count; i++)
        bytes += strlen(benchmark->params[i].name) + strlen(benchmark->params[i].value);
    const struct node *const layers[] = {defaults, entry};
    for (size_t i = defaults ? 0 : 1; i < COUNT_OF(layers); i++) {
        const struct node *params = node_get(layers[i], "params");
        bytes += layers[i]->weight_bytes - (params ? params->weight_bytes : 0);
        if (fields_read(loading, i ? "a benchmark" : "defaults", layers[i], benchmark_fields,
                        benchmark))
            return -1;
    }
    if (loading_spend(loading, bytes, entry->line))
        return -1;
    if (!benchmark->name)
        return document_fail(document, entry->line, "this benchmark needs a \"name\"");
    const struct node *name = origin(defaults, entry, "name");
    if (benchmark_check_name(document, benchmark->name, name->line))
        return -1;
    if (!benchmark->run)
        return document_fail(document, entry->line, "\"%s\" needs \"run\", the command to measure",
                             name->text);
    benchmark->family = str_copy(name->text);
    if (!benchmark->format)
        benchmark->format = str_copy("time");
    if (params_check(loading->params, document, name))
        return -1;
    return check_reading(document, defaults, entry, benchmark);
}

void benchmark_release(struct benchmark *benchmark)
{
    for (size_t i = 0; i < benchmark->param_count; i++) {
        free(benchmark->params[i].name);
        free(benchmark->params[i].value);
    }
    for (size_t i = 0; i < benchmark->rule_count; i++)
        free(benchmark->rules[i].glob);
    void *owned[] = {benchmark->name,   benchmark->family,  benchmark->params,
                     benchmark->run,    benchmark->format,  benchmark->pattern,
                     benchmark->output, benchmark->prepare, benchmark->rules};
    for (size_t i = 0; i < COUNT_OF(owned); i++)
        free(owned[i]);
    strlist_release(&benchmark->inputs);
    service_free(benchmark->service);
}

bool benchmark_times_itself(const struct benchmark *benchmark)
{
    return benchmark->metric == METRIC_TIME && !text_equal(benchmark->format, "time");
}

struct judging benchmark_judging(const struct benchmark *benchmark, const char *result)
{
    return benchmark_judging_of(benchmark, result, NULL);
}

struct judging benchmark_judging_of(const struct benchmark *benchmark, const char *result,
                                    const char *figure)
{
    struct judging judging = benchmark->judging;
    for (size_t i = 0; i < benchmark->rule_count; i++) {
        const struct result_rule *rule = &benchmark->rules[i];
        if (!text_matches(rule->glob, result) && !(figure && text_matches(rule->glob, figure)))
            continue;
        if (!isnan(rule->threshold)) {
            judging.threshold = rule->threshold;
            judging.threshold_asked = true;
        }
        if (rule->better != BETTER_UNKNOWN)
            judging.better = rule->better;
        if (rule->exact.is_set)
            judging.exact = rule->exact.value;
        if (rule->gate.is_set) {
            judging.gate = rule->gate.value;
            judging.gate_asked = true;
        }
    }
    return judging;
}

struct percentiles benchmark_percentiles(const struct benchmark *benchmark, const char *figure,
                                         bool *by_rule)
{
    for (size_t i = benchmark->rule_count; i-- > 0;) {
        const struct result_rule *rule = &benchmark->rules[i];
        if ((*by_rule = rule->sets_percentiles && text_matches(rule->glob, figure)))
            return rule->percentiles;
    }
    *by_rule = false;
    return benchmark->percentiles;
}

bool benchmark_counts(const struct benchmark *benchmark)
{
    return benchmark->metric == METRIC_INSTRUCTIONS || benchmark->metric == METRIC_ALLOCATIONS;
}

const char *benchmark_rule_glob(const struct benchmark *benchmark, size_t index)
{
    return benchmark->rules[index].glob;
}

void benchmark_set_metric(struct benchmark *benchmark, enum metric metric)
{
    if (benchmark->metric == metric)
        return;
    benchmark->metric = metric;
    benchmark->judging.better = BETTER_UNKNOWN;
    benchmark->judging.exact = false;
    while (benchmark->rule_count)
        free(benchmark->rules[--benchmark->rule_count].glob);
}

static void add_setting(struct strlist *work, const char *key, const char *value)
{
    strlist_add(work, key);
    strlist_add(work, value ? value : "");
}

void benchmark_list_work(const struct benchmark *benchmark, struct strlist *work)
{
    const struct service_config *service =
        benchmark->service ? benchmark->service : &(struct service_config){0};
    add_setting(work, "run", benchmark->run);
    add_setting(work, "format", benchmark->format);
    add_setting(work, "pattern", benchmark->pattern);
    add_setting(work, "output", benchmark->output);
    add_setting(work, "metric", config_metric_names[benchmark->metric]);
    add_setting(work, "also: cpu", benchmark->also_cpu ? "yes" : NULL);
    add_setting(work, "also: memory", benchmark->also_memory ? "yes" : NULL);
    add_setting(work, "the service's setup", service->setup);
    add_setting(work, "the service's start", service->start);
    add_setting(work, "the service's ready", service->ready);
    add_setting(work, "the service's stop", service->stop);
    struct buf text = {0};
    buf_printf(&text, "%d", benchmark->cpus);
    add_setting(work, "cpus", benchmark->cpus == CONFIG_CPUS_ALL ? "all" : text.data);
    buf_truncate(&text, 0);
    buf_printf(&text, "%d", benchmark->clock_speed);
    add_setting(work, "clock_speed", benchmark->clock_speed > 1 ? text.data : NULL);
    buf_truncate(&text, 0);
    for (size_t i = 0; i < benchmark->inputs.count; i++) {
        buf_puts(&text, i ? " " : "");
        text_append_quoted(&text, benchmark->inputs.items[i]);
    }
    add_setting(work, "inputs", text.data);
    buf_release(&text);
}
