#include "server/queue/turns.h"

enum { PUSH_PRIORITY = 10 };

bool turns_is_background(int priority)
{
    return priority < PUSH_PRIORITY;
}

static bool is_more_urgent(const struct line *left, const struct line *right)
{
    return left->first.priority != right->first.priority
               ? left->first.priority > right->first.priority
               : left->first.id < right->first.id;
}

static bool goes_before(const struct line *left, const struct line *right)
{
    return left->last_turn != right->last_turn ? left->last_turn < right->last_turn
                                               : is_more_urgent(left, right);
}

/* The offer of the next project from `*at` on that has one, or NULL. */
static struct line *next_offer(struct lines *lines, size_t *at)
{
    struct line *offer = NULL;
    for (; *at < lines->count; ++*at) {
        struct line *line = &lines->items[*at];
        if (offer && line->project_id != offer->project_id)
            break;
        if (line->open && (!offer || is_more_urgent(line, offer)))
            offer = line;
    }
    return offer;
}

static struct line *choose(struct lines *lines)
{
    struct line *foreground = NULL, *background = NULL, *offer = NULL;
    bool overdue = false;
    for (size_t at = 0; (offer = next_offer(lines, &at));) {
        bool behind = turns_is_background(offer->first.priority);
        struct line **best = behind ? &background : &foreground;
        overdue |= behind && offer->passed >= TURNS_MOST_PASSED;
        if (!*best || goes_before(offer, *best))
            *best = offer;
    }
    return foreground && !overdue ? foreground : background;
}

struct line *turns_take(struct lines *lines)
{
    struct line *chosen = choose(lines), *offer = NULL;
    if (!chosen)
        return NULL;
    bool passing = !turns_is_background(chosen->first.priority);
    for (size_t at = 0; (offer = next_offer(lines, &at));)
        offer->passed =
            passing && turns_is_background(offer->first.priority) ? offer->passed + 1 : 0;
    lines->last_turn++;
    /* A closed line keeps its place: turns on other machines do nothing for it. */
    for (size_t i = 0; i < lines->count; i++)
        if (lines->items[i].open && lines->items[i].project_id == chosen->project_id)
            lines->items[i].last_turn = lines->last_turn;
    return chosen;
}
