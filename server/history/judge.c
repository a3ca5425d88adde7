#include "server/history/judge.h"

#include <math.h>

#include "server/history/recovery.h"

enum {
    MOST_SIBLINGS = 8,  /* earlier comparisons with the same base that a new one is set against */
    RECENT_POINTS = 30, /* a change point further back than this is not news */
    SLACK = 2,          /* points by which a change point may move and stay the same one */
};

struct judging {
    const struct track *track;
    const struct axis *axis;
    struct losses *losses;
    const struct losses *of_peers;
    struct recovery recovery;
};

static int by_base(const void *left, const void *right)
{
    const struct link *one = left, *two = right;
    return one->base != two->base ? one->base - two->base : one->head - two->head;
}

static const struct link *find_link(const struct track *track, int32_t base, int32_t head)
{
    const struct link key = {.base = base, .head = head};
    return track->links ? bsearch(&key, track->links, track->link_count, sizeof key, by_base)
                        : NULL;
}

static void end_loss(struct loss *loss, enum ending ending, int32_t recovery)
{
    loss->changed |=
        loss->ending != ending || (ending == ENDING_RECOVERED && loss->recovery != recovery);
    loss->ending = ending;
    loss->recovery = recovery;
}

/* It happened, whether or not it has been made good. */
static bool is_real(const struct loss *loss)
{
    return loss->ending == ENDING_NONE || loss->ending == ENDING_RECOVERED;
}

static bool lasts_to(const struct loss *loss, int32_t slot)
{
    return loss->ending == ENDING_NONE ||
           (loss->ending == ENDING_RECOVERED && loss->recovery > slot);
}

static bool overlaps(const struct loss *loss, int32_t from, int32_t to)
{
    return loss->to > from && loss->from < to;
}

static bool is_proven(const struct judging *judging, double size, double margin)
{
    return size >= judging->recovery.least && size > margin;
}

static void note_recovery(struct loss *loss, int32_t slot)
{
    if (slot != NO_SLOT && (loss->ending == ENDING_NONE || slot < loss->recovery))
        end_loss(loss, ENDING_RECOVERED, slot);
}

static bool is_refuted(const struct judging *judging, const struct loss *loss)
{
    const struct link *link = find_link(judging->track, loss->from, loss->to);
    return link && link->run_id > loss->run_id && !loss->pinned &&
           (link->outcome == OUTCOME_SAME || link->outcome == OUTCOME_BETTER) &&
           !(judging->recovery.sign * link->ratio >= loss->size / 2);
}

static void review(struct judging *judging, struct loss *loss)
{
    if (loss->from == NO_SLOT || loss->to == NO_SLOT) {
        if (is_real(loss))
            end_loss(loss, ENDING_REWRITTEN, NO_SLOT);
        return;
    }
    if (loss->ending == ENDING_REWRITTEN ||
        (loss->ending == ENDING_RECOVERED && loss->recovery == NO_SLOT))
        end_loss(loss, ENDING_NONE, NO_SLOT);
    if (loss->ending == ENDING_NONE && is_refuted(judging, loss))
        end_loss(loss, ENDING_REMEASURED, NO_SLOT);
    if (is_real(loss))
        note_recovery(loss, recovery_find(&judging->recovery, loss));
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
        if (loss->from <= found->from && loss->to >= found->to && is_real(loss) &&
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
            if (!is_real(loss))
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
    note_recovery(&found, recovery_find(&judging->recovery, &found));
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
    if (!overlaps(loss, found->from, found->to) || !lasts_to(loss, found->to) || holds_it)
        return false;
    found->size -= loss->size;
    found->margin = hypot(found->margin, isnan(loss->margin) ? 0 : loss->margin);
    return true;
}

static bool is_among(const struct loss *loss, const struct loss *others, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (is_real(&others[i]) && overlaps(&others[i], loss->from, loss->to))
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
        count += overlaps(loss, found->from, found->to) &&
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
static void judge_links(struct judging *judging)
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

/* Where a level is not above zero: infinite if it is worse, and 0 if not. */
static double size_between(const struct judging *judging, double before, double after)
{
    double sign = judging->recovery.sign;
    return before > 0 && after > 0       ? sign * log(after / before)
           : sign * (after - before) > 0 ? INFINITY
                                         : 0;
}

static struct loss loss_of_move(struct judging *judging, const struct levels *levels, size_t index)
{
    const struct track *track = judging->track;
    const struct change *change = &levels->moves[index].change;
    bool recent = track->known && change->index + RECENT_POINTS >= track->point_count;
    struct loss found = {.from = track->points[change->earliest - 1].slot,
                         .to = track->points[change->latest].slot,
                         .purpose = recent ? PURPOSE_CHANGE : PURPOSE_PAST,
                         .size = size_between(judging, change->before, change->after),
                         .margin = NAN,
                         .ending = ENDING_NONE,
                         .changed = true};
    for (size_t i = index + 1; i < levels->move_count && found.ending == ENDING_NONE; i++) {
        const struct move *later = &levels->moves[i];
        double remains = size_between(judging, change->before, later->change.after);
        if (later->kind == MOVE_DETECTED &&
            recovery_suffices(&judging->recovery, &found, remains, 0))
            note_recovery(&found, track->points[later->change.index].slot);
    }
    found.size = isinf(found.size) ? NAN : found.size;
    note_recovery(&found, recovery_find(&judging->recovery, &found));
    return found;
}

/* A change point is placed anew as points arrive, so a known one may lie a little off. */
static struct loss *find_same_change(const struct judging *judging, const struct change *change,
                                     const bool *seen, size_t known)
{
    const struct track *track = judging->track;
    size_t last = change->latest + SLACK < track->point_count ? change->latest + SLACK
                                                              : track->point_count - 1;
    int32_t from = track->points[change->earliest > SLACK ? change->earliest - 1 - SLACK : 0].slot;
    for (size_t i = 0; i < known; i++) {
        struct loss *loss = &judging->losses->items[i];
        if (!loss->run_id && !seen[i] && loss->ending != ENDING_REWRITTEN &&
            overlaps(loss, from, track->points[last].slot))
            return loss;
    }
    return NULL;
}

static void update_change(struct judging *judging, struct loss *loss, const struct loss *found)
{
    if (loss->ending == ENDING_REMEASURED &&
        (loss->pinned || found->size < judging->recovery.least || is_refuted(judging, loss)))
        return;
    if (!loss->pinned && (found->from > loss->from || found->to < loss->to)) {
        loss->from = found->from;
        loss->to = found->to;
        loss->changed = true;
    }
    if (fabs(found->size - loss->size) > 1e-6) {
        loss->size = found->size;
        loss->changed = true;
    }
    if (loss->ending != ENDING_RECOVERED)
        end_loss(loss, found->ending, found->recovery);
}

static bool is_known(const struct judging *judging, const struct loss *found)
{
    for (size_t i = 0; i < judging->losses->count; i++)
        if (overlaps(&judging->losses->items[i], found->from, found->to))
            return true;
    return false;
}

static void judge_changes(struct judging *judging, const struct levels *levels)
{
    struct losses *losses = judging->losses;
    size_t known = losses->count;
    bool *seen = mem_new(known, sizeof *seen);
    for (size_t i = 0; i < levels->move_count; i++) {
        const struct move *move = &levels->moves[i];
        double size = size_between(judging, move->change.before, move->change.after);
        if (move->kind != MOVE_DETECTED || size < judging->recovery.least / 2)
            continue;
        struct loss found = loss_of_move(judging, levels, i);
        struct loss *loss = find_same_change(judging, &move->change, seen, known);
        if (loss) {
            seen[loss - losses->items] = true;
            update_change(judging, loss, &found);
        } else if (judging->track->gate && !move->spoken_for && size >= judging->recovery.least &&
                   !is_known(judging, &found)) {
            *MEM_PUSH(losses->items, losses->count) = found;
        }
    }
    for (size_t i = 0; i < known; i++) {
        struct loss *loss = &losses->items[i];
        if (!loss->run_id && !seen[i] && !loss->pinned && loss->ending == ENDING_NONE)
            end_loss(loss, ENDING_REMEASURED, NO_SLOT);
    }
    free(seen);
}

/* The track with its peers' comparisons too, where it has none of its own. The caller frees the
 * links. */
static struct track pool_links(const struct track *track, const struct peers *peers)
{
    struct track pooled = *track;
    pooled.links = mem_new(track->link_count + peers->link_count, sizeof *pooled.links);
    if (track->links)
        memcpy(pooled.links, track->links, track->link_count * sizeof *pooled.links);
    for (size_t i = 0; i < peers->link_count; i++)
        if (!find_link(track, peers->links[i].base, peers->links[i].head))
            pooled.links[pooled.link_count++] = peers->links[i];
    if (peers->link_count)
        qsort(pooled.links, pooled.link_count, sizeof *pooled.links, by_base);
    return pooled;
}

void judge_track(struct track *track, const struct axis *axis, const struct levels *levels,
                 const struct peers *peers, struct losses *losses)
{
    if (track->links)
        qsort(track->links, track->link_count, sizeof *track->links, by_base);
    struct judging judging = {
        .track = track, .axis = axis, .losses = losses, .of_peers = &peers->losses};
    struct track pooled = pool_links(track, peers);
    recovery_init(&judging.recovery, &pooled, axis);
    for (size_t i = 0; i < losses->count; i++)
        review(&judging, &losses->items[i]);
    if (track->better != BETTER_UNKNOWN) {
        if (track->gate)
            judge_links(&judging);
        judge_changes(&judging, levels);
    }
    recovery_release(&judging.recovery);
    free(pooled.links);
}
