#include "server/history/window.h"

enum { AFTER_UNTIL = 5 };

struct span {
    size_t first, end;
};

/* How many of the track's points are at or before `slot`. */
static size_t count_to(const struct track *track, int32_t slot)
{
    size_t index = track_point_at(track, slot);
    return index + (track->points[index].slot <= slot);
}

static size_t least(size_t one, size_t two)
{
    return one < two ? one : two;
}

static struct span choose_span(const struct track *track, const struct window_wish *wish,
                               size_t focus)
{
    struct span span = {wish->from == NO_SLOT ? 0 : count_to(track, wish->from - 1),
                        wish->to == NO_SLOT ? track->point_count : count_to(track, wish->to)};
    size_t half = wish->limit / 2;
    if (wish->around != NO_SLOT) {
        size_t first = focus > span.first + half ? focus - half : span.first;
        span.end = least(span.end, first + wish->limit);
    } else if (wish->until != NO_SLOT) {
        span.end = least(span.end, focus + 1 + least(AFTER_UNTIL, wish->limit - 1));
    }
    span.first = least(span.first, span.end);
    if (span.end - span.first > wish->limit)
        span.first = span.end - wish->limit;
    return span;
}

/* Keeps all of `marked`, unless they are more than `most`. Returns how many it kept. */
static size_t keep_if_few(const bool *marked, struct span span, size_t most, bool *kept)
{
    size_t count = 0;
    for (size_t i = span.first; i < span.end; i++)
        count += marked[i];
    for (size_t i = span.first; count <= most && i < span.end; i++)
        kept[i] |= marked[i];
    return count <= most ? count : 0;
}

static size_t keep_landmarks(const struct track *track, const struct levels *levels,
                             struct span span, size_t most, bool *kept)
{
    bool *moves = mem_new(track->point_count, sizeof *moves);
    bool *anchors = mem_new(track->point_count, sizeof *anchors);
    for (size_t i = 0; i < levels->move_count; i++)
        moves[levels->moves[i].change.index] = true;
    for (size_t i = 0; i < track->link_count; i++)
        if (track->links[i].purpose == PURPOSE_ANCHOR)
            anchors[track_point_at(track, track->links[i].head)] = true;
    size_t count = keep_if_few(moves, span, most / 2, kept);
    count += keep_if_few(anchors, span, most / 8, kept);
    free(moves);
    free(anchors);
    return count;
}

/* The lowest and the highest of each stretch, so that thinning hides no spike. */
static void keep_extremes(const struct track *track, struct span span, size_t stretches, bool *kept)
{
    size_t count = span.end - span.first;
    for (size_t stretch = 0; stretch < stretches; stretch++) {
        size_t low = span.first + stretch * count / stretches, high = low;
        for (size_t i = low; i < span.first + (stretch + 1) * count / stretches; i++) {
            low = track->points[i].value < track->points[low].value ? i : low;
            high = track->points[i].value > track->points[high].value ? i : high;
        }
        kept[low] = kept[high] = true;
    }
}

void window_choose(const struct track *track, const struct levels *levels,
                   const struct window_wish *wish, struct window *window)
{
    int32_t focus = wish->around != NO_SLOT ? wish->around : wish->until;
    *window = (struct window){.focus = focus == NO_SLOT ? SIZE_MAX : track_point_at(track, focus)};
    struct span span = choose_span(track, wish, window->focus);
    bool *kept = mem_new(track->point_count, sizeof *kept);
    window->thinned = wish->thin && span.end - span.first > wish->thin;
    if (window->thinned) {
        size_t landmarks = keep_landmarks(track, levels, span, wish->thin, kept);
        keep_extremes(track, span, (wish->thin - landmarks) / 2, kept);
        kept[span.first] = kept[span.end - 1] = true;
    }
    for (size_t i = span.first; i < span.end; i++)
        if (!window->thinned || kept[i] || i == window->focus)
            *MEM_PUSH(window->points, window->count) = i;
    free(kept);
}

static int by_value(const void *left, const void *right)
{
    size_t one = *(const size_t *)left, two = *(const size_t *)right;
    return (one > two) - (one < two);
}

size_t window_place(const struct window *window, size_t index)
{
    const size_t *found =
        window->count ? bsearch(&index, window->points, window->count, sizeof index, by_value)
                      : NULL;
    return found ? (size_t)(found - window->points) : SIZE_MAX;
}
