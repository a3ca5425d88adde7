/* The losses that paired runs show. */
#include <math.h>

#include "server/history/judging.h"

/* Earlier comparisons with the same base that a new one is set against. */
enum { MOST_SIBLINGS = 8 };

static bool lasts_to(const struct loss *loss, int32_t slot)
{
    return loss->ending == ENDING_NONE ||
           (loss->ending == ENDING_RECOVERED && loss->recovery > slot);
}

static bool is_proven(const struct judging *judging, double size, double margin)
{
    return size >= judging->recovery.least && size > margin;
}

static void replace(struct loss *loss, const struct loss *found)
{
    struct loss old = *loss;
    *loss = *found;
    loss->id = old.id;
    loss->alert_id = old.alert_id;
}

/* The narrowest known loss that `found` is a part of. */
static struct loss *find_whole(const struct judging *judging, const struct loss *found)
{
    struct loss *whole = NULL;
    for (size_t i = 0; i < judging->losses->count; i++) {
        struct loss *loss = &judging->losses->items[i];
        if (loss->from <= found->from && loss->to >= found->to && loss_is_real(loss) &&
            lasts_to(found, loss->to) &&
            (!whole || loss->to - loss->from < whole->to - whole->from))
            whole = loss;
    }
    return whole;
}

static void add_loss(struct judging *judging, const struct loss *found)
{
    for (size_t i = 0; i < judging->losses->count; i++) {
        struct loss *loss = &judging->losses->items[i];
        if (loss->from == found->from && loss->to == found->to) {
            if (!loss_is_real(loss))
                replace(loss, found);
            return;
        }
    }
    *MEM_PUSH(judging->losses->items, judging->losses->count) = *found;
}

static bool is_one_commit(const struct judging *judging, int32_t from, int32_t to)
{
    return judging->axis->slots[to].position - judging->axis->slots[from].position == 1;
}

/* A loss within a wider one takes its place if it explains it. If it does not, one commit's share
 * becomes a loss of its own, and several commits' is no news. */
static void propose(struct judging *judging, struct loss found)
{
    found.ending = ENDING_NONE;
    found.changed = true;
    loss_note_recovery(&found, recovery_find(&judging->recovery, &found));
    struct loss *whole = find_whole(judging, &found);
    if (!whole) {
        add_loss(judging, &found);
        return;
    }
    bool same = whole->from == found.from && whole->to == found.to;
    bool single = is_one_commit(judging, found.from, found.to);
    double rest = whole->size - found.size;
    double margin = hypot(isnan(whole->margin) ? 0 : whole->margin, found.margin);
    if (same ? !whole->run_id
             : !is_proven(judging, rest, margin) && (single || !(rest > whole->size / 3))) {
        replace(whole, &found);
    } else if (single && !same) {
        whole->size = rest;
        whole->margin = margin;
        whole->changed = true;
        add_loss(judging, &found);
    }
}

/* Takes `loss` off `found` if it is a lasting part of it. */
static bool take_off(const struct loss *loss, struct loss *found)
{
    bool holds_it = loss->from <= found->from && loss->to >= found->to;
    if (!loss_overlaps(loss, found->from, found->to) || !lasts_to(loss, found->to) || holds_it)
        return false;
    found->size -= loss->size;
    found->margin = hypot(found->margin, isnan(loss->margin) ? 0 : loss->margin);
    return true;
}

static bool is_among(const struct loss *loss, const struct loss *others, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (loss_is_real(&others[i]) && loss_overlaps(&others[i], loss->from, loss->to))
            return true;
    return false;
}

/* Takes the known losses between its commits off `found`, each once however many machines saw it.
 * Returns how many there were. */
static size_t discount(const struct judging *judging, struct loss *found)
{
    const struct losses *own = judging->losses, *of_peers = judging->of_peers;
    size_t count = 0;
    for (size_t i = 0; i < own->count; i++)
        count += take_off(&own->items[i], found);
    for (size_t i = 0; i < of_peers->count; i++) {
        const struct loss *loss = &of_peers->items[i];
        count += loss_overlaps(loss, found->from, found->to) &&
                 !is_among(loss, own->items, own->count) && !is_among(loss, of_peers->items, i) &&
                 take_off(loss, found);
    }
    return count;
}

static bool is_cited(const struct judging *judging, const struct link *link)
{
    for (size_t i = 0; i < judging->losses->count; i++)
        if (judging->losses->items[i].run_id == link->run_id)
            return true;
    return false;
}

/* Set against an earlier comparison with the same base, a long one says what happened since. That
 * places a loss more closely, and finds one that an earlier gain would hide. */
static void judge_link(struct judging *judging, const struct link *link)
{
    double sign = judging->recovery.sign;
    const struct loss whole = {.from = link->base,
                               .to = link->head,
                               .run_id = link->run_id,
                               .purpose = link->purpose,
                               .size = sign * link->ratio,
                               .margin = link->margin};
    size_t siblings = 0;
    for (const struct link *earlier = link; earlier > judging->track->links &&
                                            (--earlier)->base == link->base &&
                                            siblings < MOST_SIBLINGS;) {
        if (earlier->purpose == PURPOSE_BISECT || is_one_commit(judging, link->base, earlier->head))
            continue;
        siblings++;
        struct loss found = whole;
        found.from = earlier->head;
        found.size -= sign * earlier->ratio;
        found.margin = hypot(found.margin, earlier->margin);
        discount(judging, &found);
        if (is_proven(judging, found.size, found.margin)) {
            propose(judging, found);
            return;
        }
    }
    struct loss found = whole;
    if (discount(judging, &found) ? is_proven(judging, found.size, found.margin)
                                  : link->outcome == OUTCOME_WORSE)
        propose(judging, found);
}

static int shortest_first(const void *left, const void *right)
{
    const struct link *one = *(const struct link *const *)left;
    const struct link *two = *(const struct link *const *)right;
    int32_t longer = (one->head - one->base) - (two->head - two->base);
    return longer ? longer : one->base - two->base;
}

/* The steps of a bisection are left to the bisection, but for those of one commit. */
void judge_links(struct judging *judging)
{
    const struct track *track = judging->track;
    const struct link **links = mem_new(track->link_count, sizeof(const struct link *));
    size_t count = 0;
    for (size_t i = 0; i < track->link_count; i++) {
        const struct link *link = &track->links[i];
        if (link->gate &&
            (is_one_commit(judging, link->base, link->head) ? link->outcome == OUTCOME_WORSE
                                                            : link->purpose != PURPOSE_BISECT))
            links[count++] = link;
    }
    qsort((void *)links, count, sizeof(const struct link *), shortest_first);
    for (size_t i = 0; i < count; i++)
        if (!is_cited(judging, links[i]))
            judge_link(judging, links[i]);
    free((void *)links);
}
