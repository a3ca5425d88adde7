#include "server/history/levels.h"

#include <math.h>

/* How many points a change point may be off, and still be taken for a paired run's. */
enum { SLACK = 2 };

const char *const move_kind_names[MOVE_KIND_COUNT] = {"paired", "detected", "machine"};

double levels_compare(enum better better, double before, double after)
{
    return change_compare(&(struct change){.before = before, .after = after},
                          better != BETTER_LOWER);
}

void levels_solve(const struct track *track, const struct axis *axis, struct chain_node *nodes)
{
    struct chain_link *links = mem_new(track->link_count, sizeof *links);
    size_t count = 0;
    for (size_t i = 0; i < track->link_count; i++) {
        const struct link *link = &track->links[i];
        if (isfinite(link->ratio) && isfinite(link->error * link->error))
            links[count++] = (struct chain_link){(uint32_t)link->base, (uint32_t)link->head,
                                                 link->ratio, link->error};
    }
    chain_solve(nodes, axis->count, links, count);
    free(links);
}

/* `point_of` has, for each slot, its point's index + 1. */
static void find_chained(const struct track *track, const struct axis *axis,
                         const uint32_t *point_of, struct level *levels)
{
    struct chain_node *nodes = mem_new(axis->count, sizeof *nodes);
    bool *followed = mem_new(axis->count, sizeof *followed);
    for (size_t i = 0; i < track->point_count; i++)
        nodes[track->points[i].slot].rank = track->points[i].value > 0;
    for (size_t i = 0; i < track->link_count; i++) {
        const struct link *link = &track->links[i];
        int *rank = &nodes[link->base].rank;
        if (link->purpose == PURPOSE_ANCHOR && *rank && *rank <= link->head)
            *rank = link->head + 1;
    }
    levels_solve(track, axis, nodes);
    for (size_t slot = 0; slot < axis->count; slot++)
        followed[nodes[slot].reference] |= nodes[slot].reference != slot;
    for (size_t i = 0; i < track->point_count; i++) {
        const struct chain_node *node = &nodes[track->points[i].slot];
        levels[i] = (struct level){NAN, NAN, 0};
        if (followed[node->reference] && nodes[node->reference].rank)
            levels[i] = (struct level){track->points[point_of[node->reference] - 1].value *
                                           exp(node->level),
                                       node->error, (int32_t)node->reference + 1};
    }
    free(followed);
    free(nodes);
}

/* Returns, for each point, which way a paired run saw it move from the one before: 1, -1 or 0. */
static signed char *find_paired(const struct track *track, const uint32_t *point_of,
                                struct levels *levels)
{
    signed char *ways = mem_new(track->point_count, sizeof *ways);
    for (size_t i = 0; i < track->link_count; i++) {
        const struct link *link = &track->links[i];
        size_t index = point_of[link->base];
        if (!index || point_of[link->head] != index + 1 || ways[index] ||
            (link->outcome != OUTCOME_WORSE && link->outcome != OUTCOME_BETTER))
            continue;
        double before = track->points[index - 1].value;
        double after = isnan(link->ratio) ? track->points[index].value : before * exp(link->ratio);
        ways[index] = after > before ? 1 : -1;
        *MEM_PUSH(levels->moves, levels->move_count) =
            (struct move){MOVE_PAIRED, {index, index, index, before, after}, true};
    }
    return ways;
}

static bool is_paired(const struct change *change, const signed char *ways, size_t count)
{
    size_t first = change->earliest > SLACK ? change->earliest - SLACK : 0;
    for (size_t i = first; i < count && i <= change->latest + SLACK; i++)
        if (ways[i] == (change->after > change->before ? 1 : -1))
            return true;
    return false;
}

static struct move explain(const struct change *change, const struct level *levels)
{
    const struct level *before = &levels[change->earliest - 1], *after = &levels[change->latest];
    bool spoken_for = before->chain && before->chain == after->chain;
    double share = log(after->value / before->value) / log(change->after / change->before);
    return (struct move){spoken_for && share < 0.5 ? MOVE_MACHINE : MOVE_DETECTED, *change,
                         spoken_for};
}

static void find_detected(const struct track *track, const struct change_points *detected,
                          const signed char *ways, struct levels *levels)
{
    for (size_t i = 0; i < detected->count; i++) {
        struct change change = detected->items[i];
        change.earliest += !change.earliest;
        if (!is_paired(&change, ways, track->point_count))
            *MEM_PUSH(levels->moves, levels->move_count) = explain(&change, levels->at);
    }
}

static int by_index(const void *left, const void *right)
{
    const struct move *one = left, *two = right;
    if (one->change.index != two->change.index)
        return one->change.index < two->change.index ? -1 : 1;
    return (int)one->kind - (int)two->kind;
}

void levels_find(const struct track *track, const struct axis *axis,
                 const struct change_points *detected, struct levels *levels)
{
    uint32_t *point_of = mem_new(axis->count, sizeof *point_of);
    for (size_t i = 0; i < track->point_count; i++)
        point_of[track->points[i].slot] = (uint32_t)i + 1;
    levels->at = mem_new(track->point_count, sizeof *levels->at);
    find_chained(track, axis, point_of, levels->at);
    signed char *ways = find_paired(track, point_of, levels);
    find_detected(track, detected, ways, levels);
    if (levels->moves)
        qsort(levels->moves, levels->move_count, sizeof *levels->moves, by_index);
    free(ways);
    free(point_of);
}

void levels_release(struct levels *levels)
{
    free(levels->at);
    free(levels->moves);
    *levels = (struct levels){0};
}
