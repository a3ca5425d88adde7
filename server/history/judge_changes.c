/* The losses that change points show, where no paired run speaks. */
#include <math.h>

#include "server/history/judging.h"

enum {
    RECENT_POINTS = 30, /* a change point further back than this is not news */
    SLACK = 2,          /* points by which a change point may move and stay the same one */
};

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
            loss_note_recovery(&found, track->points[later->change.index].slot);
    }
    found.size = isinf(found.size) ? NAN : found.size;
    loss_note_recovery(&found, recovery_find(&judging->recovery, &found));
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
            loss_overlaps(loss, from, track->points[last].slot))
            return loss;
    }
    return NULL;
}

static void update_change(struct judging *judging, struct loss *loss, const struct loss *found)
{
    if (loss->ending == ENDING_REMEASURED &&
        (loss->pinned || found->size < judging->recovery.least || loss_is_refuted(judging, loss)))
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
        loss_end(loss, found->ending, found->recovery);
}

static bool is_known(const struct judging *judging, const struct loss *found)
{
    for (size_t i = 0; i < judging->losses->count; i++)
        if (loss_overlaps(&judging->losses->items[i], found->from, found->to))
            return true;
    return false;
}

void judge_changes(struct judging *judging, const struct levels *levels)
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
            loss_end(loss, ENDING_REMEASURED, NO_SLOT);
    }
    free(seen);
}
