#include "runner/measure/filter.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/text.h"

enum { NAMES_SHOWN = 8 };

static bool matches_benchmark(const char *glob, const struct benchmark *benchmark)
{
    return text_matches(glob, benchmark->name) || text_equal(glob, benchmark->family);
}

/* Whether the glob, by its text up to the first wildcard, can match NAME/SOMETHING. */
static bool may_match_below(const char *glob, const char *name)
{
    size_t length = strlen(name), fixed = strcspn(glob, "*?[\\");
    if (text_starts_with(glob, name) && glob[length] == '/')
        return true;
    return glob[fixed] && strncmp(glob, name, fixed) == 0;
}

static bool selects(const struct filter *filter, const struct benchmark *benchmark)
{
    if (!filter->of_results)
        return matches_benchmark(filter->glob, benchmark);
    return may_match_below(filter->glob, benchmark->name) ||
           may_match_below(filter->glob, benchmark->family);
}

static bool selects_any(const struct filter *filter, const struct config *const configs[SIDE_COUNT])
{
    for (int side = 0; side < SIDE_COUNT; side++)
        for (size_t i = 0; configs[side] && i < configs[side]->benchmark_count; i++)
            if (selects(filter, &configs[side]->benchmarks[i]))
                return true;
    return false;
}

/* A group's row stands for its members. The caller frees the glob. */
static char *without_geomean(const char *given)
{
    size_t start = strlen("geomean(");
    if (text_starts_with(given, "geomean(") && text_ends_with(given, ")"))
        return str_slice(given + start, strlen(given) - start - 1);
    return str_copy(given);
}

static void remember_name(struct filters *filters, const char *name)
{
    if (filters->names.count <= NAMES_SHOWN && !strlist_has(&filters->names, name))
        strlist_add(&filters->names, name);
}

static int refuse(const struct filters *filters, const struct filter *filter, const char *what,
                  struct error *err)
{
    struct buf names = {0};
    for (size_t i = 0; i < filters->names.count && i < NAMES_SHOWN; i++)
        buf_printf(&names, "%s%s", i ? ", " : "", filters->names.items[i]);
    error_set(err, ERROR_INPUT, "the filter \"%s\" matches no %s; there are %s%s", filter->given,
              what, buf_text(&names), filters->names.count > NAMES_SHOWN ? " and more" : "");
    buf_release(&names);
    return -1;
}

int filters_init(struct filters *filters, const struct strlist *globs,
                 const struct config *const configs[SIDE_COUNT], struct error *err)
{
    for (size_t i = 0; i < globs->count; i++) {
        struct filter *filter = MEM_PUSH(filters->items, filters->count);
        *filter = (struct filter){.given = globs->items[i], .glob = str_copy(globs->items[i])};
        if (selects_any(filter, configs))
            continue;
        free(filter->glob);
        filter->glob = without_geomean(filter->given);
        filter->of_results = !selects_any(filter, configs);
        if (selects_any(filter, configs))
            continue;
        for (size_t j = 0; j < configs[SIDE_HEAD]->benchmark_count; j++)
            remember_name(filters, configs[SIDE_HEAD]->benchmarks[j].name);
        return refuse(filters, filter, "benchmark", err);
    }
    return 0;
}

void filters_release(struct filters *filters)
{
    for (size_t i = 0; i < filters->count; i++)
        free(filters->items[i].glob);
    free(filters->items);
    strlist_release(&filters->names);
    *filters = (struct filters){0};
}

bool filters_want_benchmark(const struct filters *filters, const struct benchmark *benchmark)
{
    for (size_t i = 0; i < filters->count; i++)
        if (selects(&filters->items[i], benchmark))
            return true;
    return !filters->count;
}

bool filters_want_result(struct filters *filters, const struct benchmark *benchmark,
                         const char *below)
{
    char *name = str_format("%s%s%s", benchmark->name, *below ? "/" : "", below);
    char *family = str_format("%s/%s", benchmark->family, below);
    bool wanted = !filters->count;
    for (size_t i = 0; i < filters->count; i++) {
        struct filter *filter = &filters->items[i];
        if (filter->of_results
                ? text_matches(filter->glob, name) || text_equal(filter->glob, family)
                : selects(filter, benchmark))
            wanted = filter->used = true;
    }
    remember_name(filters, name);
    free(name);
    free(family);
    return wanted;
}

bool filter_may_match(const char *glob, const struct benchmark *benchmark)
{
    return matches_benchmark(glob, benchmark) || may_match_below(glob, benchmark->name) ||
           may_match_below(glob, benchmark->family);
}

bool filters_cover(const struct filters *filters, const char *glob,
                   const struct benchmark *benchmark)
{
    for (size_t i = 0; i < filters->count; i++) {
        const struct filter *filter = &filters->items[i];
        if (selects(filter, benchmark) && (!filter->of_results || text_equal(filter->glob, glob)))
            return true;
    }
    return !filters->count;
}

void filters_excuse(struct filters *filters, const struct benchmark *benchmark)
{
    for (size_t i = 0; i < filters->count; i++)
        filters->items[i].used |= selects(&filters->items[i], benchmark);
}

int filters_check_used(const struct filters *filters, struct error *err)
{
    for (size_t i = 0; i < filters->count; i++)
        if (filters->items[i].of_results && !filters->items[i].used)
            return refuse(filters, &filters->items[i], "benchmark or result", err);
    return 0;
}
