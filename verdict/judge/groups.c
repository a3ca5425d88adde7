/* The groups that nobody asked for, which are shown and not gated. Their intervals come from the
 * pooled samples (geomean.h). The geometric means of the results' own bounds hold too, however the
 * results depend on each other, so an interval is never wider than that. */
#include "verdict/judge/groups.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/strmap.h"
#include "common/base/text.h"
#include "common/model/percentile.h"
#include "verdict/judge/geomean.h"
#include "verdict/judge/result.h"

/* The group's name, a line feed and its unit, which the caller frees; NULL if the result belongs in
 * none. A mean of times and bytes would say nothing. */
static char *group_key(const struct result *result)
{
    bool timed = !result->exact || text_equal(result->unit, "instructions");
    const char *slash = strrchr(result->name, '/');
    /* Another view of its neighbours' work is no further benchmark. */
    bool derived =
        !isnan(percentile_in_name(result->name)) || text_ends_with(result->name, "/peak-heap");
    if (result->is_group || (derived && !result->family))
        return NULL;
    if (!timed || !result->gate || !(result->interval.low > 0) ||
        !isfinite(result->interval.high) || !(slash || result->family))
        return NULL;
    double ignored = 1;
    char *unit = unit_normalise(&ignored, result->unit);
    char *key = result->family
                    ? str_format("%s\n%s", result->family, unit)
                    : str_format("%.*s/*\n%s", (int)(slash - result->name), result->name, unit);
    free(unit);
    return key;
}

/* Returns a new array with each group as a result, which names its members. */
static struct result *add_up(struct run *run)
{
    struct result *means = NULL;
    struct strmap by_key = {0};
    for (size_t i = 0; i < run->result_count; i++) {
        const struct interval *interval = &run->results[i].interval;
        char *key = group_key(&run->results[i]);
        size_t index = run->group_count;
        if (!key)
            continue;
        if (!strmap_get(&by_key, key, &index)) {
            strmap_put(&by_key, key, index);
            means = mem_grow(means, index, sizeof *means);
            MEM_PUSH(run->groups, run->group_count)->name = str_copy(key);
        }
        struct group *group = &run->groups[index];
        group->results++;
        strlist_add(&means[index].members, run->results[i].name);
        group->interval.compare += log(interval->compare);
        group->interval.low += log(interval->low);
        group->interval.high += log(interval->high);
        free(key);
    }
    strmap_release(&by_key);
    return means;
}

/* That of a gated group with the same members, so that a report has one interval for them. */
static const struct interval *find_judged(const struct run *run, const struct strlist *members)
{
    for (const struct result *other = run->results; other < run->results + run->result_count;
         other++) {
        bool same = other->members.count == members->count && !other->identical_members;
        for (size_t i = 0; i < members->count && same; i++)
            same = text_equal(other->members.items[i], members->items[i]);
        if (same && result_is_compared(other))
            return &other->interval;
    }
    return NULL;
}

static void narrow(struct interval *interval, struct result *mean, const struct run *run)
{
    const struct interval *judged = find_judged(run, &mean->members);
    const struct result **members = judged ? NULL : geomean_find_members(mean, run);
    if (judged)
        *interval = *judged;
    if (!members)
        return;
    geomean_judge(mean, members, mean->members.count, judge_noisy_results(run), LOOK_PLANNED);
    interval->low = fmin(fmax(interval->low, mean->interval.low), interval->compare);
    interval->high = fmax(fmin(interval->high, mean->interval.high), interval->compare);
    free((void *)members);
}

/* The unit is shown only where it tells two groups apart. */
static void name_groups(struct run *run)
{
    struct strmap uses = {0};
    for (size_t i = 0; i < run->group_count; i++) {
        size_t count = 0;
        *strrchr(run->groups[i].name, '\n') = '\0';
        strmap_get(&uses, run->groups[i].name, &count);
        strmap_put(&uses, run->groups[i].name, count + 1);
    }
    for (size_t i = 0, count = 0; i < run->group_count; i++) {
        char *name = run->groups[i].name;
        if (strmap_get(&uses, name, &count) && count > 1) {
            run->groups[i].name = str_format("%s (%s)", name, name + strlen(name) + 1);
            free(name);
        }
    }
    strmap_release(&uses);
}

void groups_summarise(struct run *run)
{
    struct result *means = add_up(run);
    size_t kept = 0;
    for (size_t i = 0; i < run->group_count; i++) {
        struct group group = run->groups[i];
        group.interval = (struct interval){exp(group.interval.compare / group.results),
                                           exp(group.interval.low / group.results),
                                           exp(group.interval.high / group.results)};
        if (group.results > 1) {
            narrow(&group.interval, &means[i], run);
            run->groups[kept++] = group;
        } else {
            free(group.name);
        }
        result_release(&means[i]);
    }
    free(means);
    run->group_count = kept;
    name_groups(run);
}
