#include "runner/profile/call_sites.h"

#include <math.h>
#include <stdlib.h>

#include "common/base/text.h"
#include "runner/measure/allocations.h"
#include "runner/profile/difference.h"
#include "runner/profile/heap_stacks.h"

enum { CALLERS_SHOWN = 3 };

static const char *const events[HEAP_FIGURES] = {"allocations", "allocated bytes", "peak heap"};
static const char *const amounts[HEAP_FIGURES] = {"calls", "bytes", "bytes at the peak"};

struct sites {
    struct stacks stacks[SIDE_COUNT];
    struct cost_table places; /* by "STACK\tPLACE" */
    double drawn[SIDE_COUNT]; /* the calls whose stacks were taken */
    bool thinned;             /* those were not all */
};

static struct measurement *counter_of(const struct result *result, const struct measurements *all,
                                      enum heap_figure *figure)
{
    for (struct measurement *next = all->items; next < all->items + all->count; next++) {
        if (next->benchmark->metric != METRIC_ALLOCATIONS ||
            !text_equal(next->benchmark->name, result->benchmark))
            continue;
        const char *below = result->name + strlen(result->benchmark);
        for (*figure = 0; *figure < HEAP_FIGURES && *below; ++*figure)
            if (text_equal(below + 1, allocation_names[*figure]))
                return next;
    }
    return NULL;
}

bool call_sites_suit(const struct result *result, const struct measurements *all)
{
    enum heap_figure figure = HEAP_CALLS;
    return counter_of(result, all, &figure) != NULL;
}

static void read_sites(struct sites *sites, enum side side, const struct buf *printed)
{
    struct strlist lines = {0};
    char *end = NULL;
    strlist_split(&lines, buf_text(printed), printed->size, '\n');
    sites->drawn[side] = strtod(buf_text(printed), &end);
    sites->thinned |= sites->drawn[side] < strtod(end, NULL);
    for (size_t i = 1; i < lines.count; i++) {
        double amount = strtod(lines.items[i], &end);
        const char *stack = *end == '\t' ? strchr(end + 1, '\t') : NULL;
        if (!stack || !strchr(stack, ';') || !(amount > 0 && isfinite(amount)))
            continue;
        stacks_add(&sites->stacks[side], stack + 1, amount);
        char *key = str_format("%s%.*s", stack + 1, (int)(stack - end), end);
        size_t index = cost_table_find(&sites->places, key);
        sites->places.rows[index].cost[side] += amount;
        free(key);
    }
    strlist_release(&lines);
}

static int record_sites(struct sites *sites, struct measurement *measurement, enum side side,
                        enum heap_figure figure, struct error *err)
{
    const struct workspace *workspace = &measurement->workspaces[side];
    const struct benchmark *benchmark = measurement->definitions[side];
    if (pool_install_as_built(workspace->build.pool, err) ||
        (benchmark->service &&
         !(measurement->services[side] = service_new(workspace, benchmark, err))))
        return -1;
    struct buf printed = {0};
    struct sample sample;
    const char number[] = {(char)('0' + figure), '\0'};
    sample_init(&sample, measurement, side);
    int status = allocations_take(&sample, HEAP_SITES,
                                  &(struct heap_reader){heap_stacks_print, number, &printed}, err);
    if (!status)
        read_sites(sites, side, &printed);
    measurement_end_processes(measurement);
    sample_release(&sample);
    buf_release(&printed);
    return status;
}

/* The head's place in `function` that gained most. An edit moves lines, so one that gained only
 * because it has a new number loses to one whose amount the base has nowhere in that stack. */
static const struct profile_row *find_place(const struct cost_table *places, const char *function)
{
    const struct profile_row *best = NULL;
    double best_gain = 0;
    char *mark = str_format(";%s\t", function);
    for (const struct profile_row *row = places->rows; row < places->rows + places->count; row++) {
        double gain = row->cost[SIDE_HEAD];
        size_t stack_bytes = strcspn(row->name, "\t") + 1;
        if (gain <= best_gain || !strstr(row->name, mark))
            continue;
        for (const struct profile_row *old = places->rows; old < places->rows + places->count;
             old++)
            if (old == row || (old->cost[SIDE_BASE] > old->cost[SIDE_HEAD] &&
                               old->cost[SIDE_BASE] == row->cost[SIDE_HEAD] &&
                               strncmp(old->name, row->name, stack_bytes) == 0))
                gain -= old->cost[SIDE_BASE];
        if (gain > best_gain) {
            best = row;
            best_gain = gain;
        }
    }
    free(mark);
    return best;
}

static void append_place(struct buf *note, const struct profile_row *place)
{
    struct strlist frames = {0};
    const char *tab = strchr(place->name, '\t');
    strlist_split(&frames, place->name, (size_t)(tab - place->name), ';');
    if (tab[1])
        buf_printf(note, ", most at %s", tab + 1);
    /* The first is the program's name, and the last is the function itself. */
    for (size_t up = 1; up <= CALLERS_SHOWN && up + 1 < frames.count; up++)
        buf_printf(note, "%s%s", up == 1 ? ", called from " : " < ",
                   frames.items[frames.count - 1 - up]);
    strlist_release(&frames);
}

static char *make_note(const struct sites *sites, const struct profile *profile,
                       enum heap_figure figure)
{
    const struct profile_row *first = &profile->functions[0];
    const struct profile_row *place = find_place(&sites->places, first->name);
    double scale = fmax(sites->stacks[SIDE_BASE].total, 1) / 100;
    struct buf note = {0};
    buf_printf(&note, "%s went from %s%.0f to %.0f %s", first->name, sites->thinned ? "about " : "",
               first->cost[SIDE_BASE] * scale, first->cost[SIDE_HEAD] * scale, amounts[figure]);
    if (place)
        append_place(&note, place);
    buf_puts(&note, ".");
    if (*first->name == '[')
        buf_puts(&note, " A name in brackets is a file whose symbols were stripped.");
    else if (place && text_ends_with(place->name, "\t"))
        buf_puts(&note, " With -g the build would give lines, and name inlined functions.");
    return buf_take(&note);
}

static void explain(struct profile *profile, const struct result *result,
                    struct measurement *measurement, enum heap_figure figure)
{
    struct sites sites = {0};
    struct difference difference = {0};
    struct error err;
    *profile = (struct profile){str_copy(result->benchmark), str_copy(result->name),
                                str_copy(CALL_SITES_PROFILER), .event = str_copy(events[figure])};
    activity_begin(measurement->workspaces->activity, "finding where %s allocates",
                   result->benchmark);
    for (int side = 0; side < SIDE_COUNT && !profile->error; side++)
        if (record_sites(&sites, measurement, side, figure, &err))
            profile->error = str_format("on %s: %s", side_full_titles[side], err.message);
        else
            difference_add(&difference, side, &sites.stacks[side]);
    if (!profile->error && !sites.stacks[SIDE_HEAD].total)
        profile->error = str_copy("only a shell allocated");
    if (!profile->error) {
        difference_fill_counted(&difference, result->exact && !sites.thinned ? NULL : sites.drawn,
                                profile);
        profile->note = make_note(&sites, profile, figure);
    }
    for (int side = 0; side < SIDE_COUNT; side++)
        cost_table_release(&sites.stacks[side].table);
    cost_table_release(&sites.places);
    difference_release(&difference);
}

void call_sites_explain(struct run *run, const struct measurements *all, size_t most)
{
    const struct measurement *last = NULL;
    for (size_t i = 0; i < run->result_count && run->profile_count < most; i++) {
        const struct result *result = &run->results[i];
        enum heap_figure figure = HEAP_CALLS;
        bool lost = result->gate && result->verdict == VERDICT_REGRESSION;
        struct measurement *measurement = lost ? counter_of(result, all, &figure) : NULL;
        if (measurement && measurement != last)
            explain(MEM_PUSH(run->profiles, run->profile_count), result, measurement, figure);
        last = measurement ? measurement : last;
    }
}
