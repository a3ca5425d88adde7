#include "runner/measure/measurement.h"

#include <stdarg.h>
#include <stdlib.h>

#include "common/base/text.h"
#include "runner/measure/allocations.h"
#include "runner/measure/definitions.h"
#include "runner/measure/grouping.h"

void measurement_note(struct measurement *measurement, const char *format, ...)
{
    char sentence[1024];
    va_list args;
    va_start(args, format);
    vsnprintf(sentence, sizeof sentence, format, args);
    va_end(args);
    buf_printf(&measurement->note, "%s%s", measurement->note.size ? "; " : "", sentence);
}

void measurement_fail(struct measurement *measurement, const struct error *err)
{
    char *earlier = measurement->error;
    measurement->error =
        earlier ? str_format("%s\n%s", earlier, err->message) : str_copy(err->message);
    free(earlier);
}

static void prepare(struct measurement *measurement, const struct measure_options *options)
{
    const struct benchmark *benchmark = measurement->benchmark;
    const struct benchmark *base = measurement->definitions[SIDE_BASE];
    const struct benchmark *head = measurement->definitions[SIDE_HEAD];
    const struct service_config *service =
        head && !benchmark->service ? head->service : benchmark->service;
    measurement->may_skip =
        !options->no_skip && base && head && (!measurement->difference || measurement->by_base);
    measurement->sampling = (struct sampling){
        .budget_ns = (options->budget_ms ? options->budget_ms : benchmark->budget_ms) * 1000000,
        .ample_ns = options->ample_ms * 1000000,
        .min_pairs = (size_t)benchmark->min_pairs,
        .pairs_per_batch = service ? (size_t)service->restart_pairs : 1};
    measurement->order.seed = random_derive((uint64_t)options->seed, text_hash(benchmark->name));
    measurement->random = (struct random){~measurement->order.seed};
}

/* The caller frees it. NULL if there is none. */
static char *difference_of(const struct measurement *measurement, bool runs_only)
{
    const struct benchmark *const *definitions = measurement->definitions;
    struct buf text = {0};
    if (definitions[SIDE_BASE] && definitions[SIDE_HEAD])
        definitions_describe_difference(&text, definitions[SIDE_BASE], definitions[SIDE_HEAD],
                                        runs_only);
    return text.size ? buf_take(&text) : NULL;
}

/* Otherwise a change could hide its cost by asking for less work. */
static void add_measurements_by_base(struct measurements *all)
{
    struct measurements more = {0};
    for (struct measurement *own = all->items; own < all->items + all->count; own++) {
        own->difference = difference_of(own, false);
        *MEM_PUSH(more.items, more.count) = *own;
        char *difference = difference_of(own, true);
        if (difference)
            *MEM_PUSH(more.items, more.count) =
                (struct measurement){.definitions = {own->benchmark, own->benchmark},
                                     .benchmark = own->benchmark,
                                     .workspaces = own->workspaces,
                                     .filters = own->filters,
                                     .by_base = true,
                                     .difference = difference};
    }
    free(all->items);
    all->items = more.items;
    all->count = more.count;
}

int measurements_plan(struct measurements *all, const struct config *const configs[SIDE_COUNT],
                      const struct measure_options *options, struct workspace *workspaces,
                      struct error *err)
{
    if (filters_init(&all->filters, &options->filters, configs, err))
        return -1;
    struct strmap by_name = {0};
    for (int side = SIDE_HEAD; side >= SIDE_BASE && configs[side]; side--) {
        for (size_t i = 0; i < configs[side]->benchmark_count; i++) {
            const struct benchmark *benchmark = &configs[side]->benchmarks[i];
            size_t index = all->count;
            if (!filters_want_benchmark(&all->filters, benchmark))
                continue;
            if (!strmap_get(&by_name, benchmark->name, &index)) {
                strmap_put(&by_name, benchmark->name, index);
                MEM_PUSH(all->items, all->count)->workspaces = workspaces;
                all->items[index].filters = &all->filters;
            }
            all->items[index].definitions[side] = all->items[index].benchmark = benchmark;
        }
    }
    allocations_plan(all);
    grouping_plan(all, configs, options);
    if (!options->own_commands)
        add_measurements_by_base(all);
    for (size_t i = 0; i < all->count; i++)
        prepare(&all->items[i], options);
    strmap_release(&by_name);
    return 0;
}

void measurement_end_processes(struct measurement *measurement)
{
    for (int side = 0; side < SIDE_COUNT; side++) {
        service_free(measurement->services[side]);
        measurement->services[side] = NULL;
    }
    sliced_release(&measurement->sliced, measurement->workspaces);
}

static void measurement_release(struct measurement *measurement)
{
    measurement_end_processes(measurement);
    for (int side = 0; side < SIDE_COUNT; side++) {
        free(measurement->binaries[side].items);
        trace_release(&measurement->traces[side]);
        free(measurement->one_layout[side].items);
    }
    result_table_release(&measurement->table);
    layout_order_release(&measurement->order);
    free(measurement->costs);
    free(measurement->difference);
    free(measurement->error);
    buf_release(&measurement->note);
}

int measurements_drop_unchosen(struct measurements *all, struct error *err)
{
    size_t kept = 0;
    for (struct measurement *next = all->items; next < all->items + all->count; next++) {
        bool ran = !next->error && !next->identical && next->definitions[SIDE_HEAD];
        if (!ran)
            filters_excuse(&all->filters, next->benchmark);
        if (ran && !next->table.count && !filters_want_result(&all->filters, next->benchmark, ""))
            measurement_release(next);
        else
            all->items[kept++] = *next;
    }
    all->count = kept;
    return filters_check_used(&all->filters, err);
}

void measurements_release(struct measurements *all)
{
    filters_release(&all->filters);
    grouping_release(all);
    for (size_t i = 0; i < all->count; i++)
        measurement_release(&all->items[i]);
    free(all->items);
    for (size_t i = 0; i < all->counting_count; i++)
        free(all->counting[i]);
    free(all->counting);
    *all = (struct measurements){0};
}
