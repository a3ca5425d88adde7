#include "runner/compare/commands.h"

#include <stdlib.h>

#include "runner/compare/session.h"

/* It includes the warm-up, so that a comparison ends within 10 s. */
#define BUDGET_MS 9500
/* Somebody is waiting at a terminal, so a clear difference is not sampled for long. */
#define AMPLE_MS 600

/* A shorter process is looked at too seldom to know that it has one thread throughout. */
#define WATCHED_MS 50
#define ONE_THREAD 1.005

static bool any_needs_shell(const struct strlist *commands)
{
    for (size_t i = 0; i < commands->count; i++)
        if (job_needs_shell(commands->items[i]))
            return true;
    return false;
}

static void define(struct benchmark *benchmark, const struct command_table *commands,
                   const struct command_row *row, size_t column,
                   const struct measure_options *options)
{
    const char *command = row->commands.items[column];
    *benchmark = benchmark_defaults;
    benchmark->name = str_copy(row->name);
    benchmark->family = str_copy(row->family);
    for (size_t i = 0; i < row->param_count; i++)
        *MEM_PUSH(benchmark->params, benchmark->param_count) =
            (struct param){str_copy(row->params[i].name), str_copy(row->params[i].value)};
    /* Starting a shell takes a millisecond, which all the columns pay if one must. */
    bool add_shell = any_needs_shell(&row->commands) && !job_needs_shell(command);
    benchmark->run = str_format("%s%s", command, add_shell ? " ;" : "");
    benchmark->prepare = row->prepares.count ? str_copy(row->prepares.items[column]) : NULL;
    benchmark->format = str_copy(commands->format ? commands->format : "time");
    benchmark->pattern = str_copy(commands->pattern);
    benchmark->budget_ms = BUDGET_MS;
    benchmark->cpus = CONFIG_CPUS_ALL;
    if (commands->timeout_ms)
        benchmark->timeout_ms = commands->timeout_ms;
    /* What one command prepares, such as an empty page cache, the other would use up. */
    if (benchmark->prepare)
        benchmark->slices_ms = CONFIG_SLICES_OFF;
    if (options->has_metric)
        benchmark_set_metric(benchmark, options->metric);
}

static int plan(struct session *session, struct comparison *comparison,
                const struct command_table *commands, const struct build *here, struct error *err)
{
    const size_t columns[SIDE_COUNT] = {0, (size_t)(comparison - session->items) + 1};
    const struct config *configs[SIDE_COUNT];
    for (int side = 0; side < SIDE_COUNT; side++) {
        struct config *config = &comparison->sides.configs[side];
        for (size_t i = 0; i < commands->row_count; i++)
            define(MEM_PUSH(config->benchmarks, config->benchmark_count), commands,
                   &commands->rows[i], columns[side], &session->options.measure);
        configs[side] = config;
        comparison->run->sides[side].settings = str_copy(commands->written.items[columns[side]]);
        if (session_use_build(session, &comparison->workspaces[side], here, NULL, err))
            return -1;
    }
    comparison->run->command = str_copy(commands->repeat);
    return measurements_plan(&comparison->measurements, configs, &session->options.measure,
                             comparison->workspaces, err);
}

static bool has_one_thread(const struct measurement *measurement)
{
    for (int side = 0; side < SIDE_COUNT && !measurement->error; side++)
        if (measurement->costs[0].wall_ms[side] < WATCHED_MS ||
            measurement->threads[side].mean > ONE_THREAD)
            return false;
    return true;
}

/* Commands get every CPU, as in a shell. But the CPUs of a shared machine wander apart, so where no
 * command of a row could use a second, all keep to the same one, and a pair shares its addresses.
 */
static void pin_single_threads(void *context)
{
    struct session *session = context;
    for (size_t row = 0; row < session->items->measurements.count; row++) {
        bool single = true;
        FOR_EACH_UNFINISHED (each, session)
            single &= has_one_thread(&each->measurements.items[row]);
        FOR_EACH_UNFINISHED (each, session)
            for (int side = 0; side < SIDE_COUNT && single; side++) {
                struct benchmark *benchmark = &each->sides.configs[side].benchmarks[row];
                benchmark->cpus = 1;
                benchmark->share_addresses = true;
            }
    }
}

static int carry_out(struct session *session, const struct command_table *commands,
                     struct error *err)
{
    struct build *here = session_new_build(session);
    if (session_open(session, err) || cache_lock(&session->cache, &session->activity, err) ||
        build_init_here(here, &session->cache, &session->activity, err))
        return -1;
    FOR_EACH_UNFINISHED (each, session)
        if (plan(session, each, commands, here, err))
            return -1;
    return session_measure(session, err);
}

void commands_run(const struct compare_options *options, const struct command_table *commands,
                  struct variant_runs *table, struct runlog *log)
{
    struct error err;
    struct session session;
    variants_name_runs(&commands->columns, table);
    session_init(&session, options, table->runs, table->count, log);
    struct measure_options *measure = &session.options.measure;
    measure->layouts = 1;
    measure->no_skip = measure->own_commands = true;
    measure->firm_budget = !measure->budget_ms;
    measure->ample_ms = AMPLE_MS;
    measure->after_warm_up = pin_single_threads;
    measure->context = &session;
    if (carry_out(&session, commands, &err))
        session_fail(&session, &err);
    session_release(&session);
}

void command_table_release(struct command_table *commands)
{
    for (struct command_row *row = commands->rows; row < commands->rows + commands->row_count;
         row++) {
        for (size_t i = 0; i < row->param_count; i++) {
            free(row->params[i].name);
            free(row->params[i].value);
        }
        free(row->params);
        free(row->name);
        free(row->family);
        strlist_release(&row->commands);
        strlist_release(&row->prepares);
    }
    free(commands->rows);
    variants_release(&commands->columns);
    strlist_release(&commands->written);
}
