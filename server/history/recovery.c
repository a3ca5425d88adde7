#include "server/history/recovery.h"

#include <math.h>

/* The chain is looked at after every run, so a gain along it must be this many standard errors. */
#define SURE_GAIN 4
/* 102 / 100 is not quite 1.02 in binary. */
#define ROUNDING 1e-9

static void find_steps(struct recovery *recovery)
{
    const struct track *track = recovery->track;
    const struct link **steps = mem_new(track->link_count, sizeof(const struct link *));
    size_t first = track->link_count;
    int32_t nearest_head = INT32_MAX;
    for (size_t i = track->link_count; i--;) {
        const struct link *link = &track->links[i];
        if ((i && link[-1].base == link->base) || link->head >= nearest_head)
            continue;
        nearest_head = link->head;
        if (link->outcome == OUTCOME_WORSE || link->outcome == OUTCOME_BETTER)
            steps[--first] = link;
    }
    recovery->step_count = track->link_count - first;
    memmove((void *)steps, (const void *)(steps + first),
            recovery->step_count * sizeof(const struct link *));
    recovery->steps = steps;
}

void recovery_init(struct recovery *recovery, const struct track *track, const struct axis *axis)
{
    double sign = track->better == BETTER_HIGHER ? -1 : 1;
    double least = sign * log1p(fmax(sign * track->threshold / 100, -1));
    *recovery =
        (struct recovery){track, axis, sign, fmax(least - ROUNDING, ROUNDING), NULL, 0, NULL};
    find_steps(recovery);
}

void recovery_release(struct recovery *recovery)
{
    free((void *)recovery->steps);
    free(recovery->from_newest);
}

bool recovery_suffices(const struct recovery *recovery, const struct loss *loss, double remains,
                       double margin)
{
    return remains < fmin(loss->size / 2, fmax(recovery->least, margin));
}

static double value_at(const struct track *track, int32_t slot)
{
    return track->points[track_point_at(track, slot)].value;
}

/* Only the changes that were proven are added up, so the noise of the commits between, however
 * many, neither hides a fix nor passes for one. Where a figure is zero, the raw values decide. */
static int32_t by_steps(const struct recovery *recovery, const struct loss *loss)
{
    const struct track *track = recovery->track;
    double remains = loss->size, margin = isnan(loss->margin) ? 0 : loss->margin;
    int32_t reached = loss->to;
    for (size_t i = 0; i < recovery->step_count; i++) {
        const struct link *step = recovery->steps[i];
        if (step->base < reached)
            continue;
        reached = step->head;
        remains += recovery->sign * step->ratio;
        if (step->outcome != OUTCOME_BETTER)
            continue;
        if (isnan(remains)
                ? recovery->sign * (value_at(track, reached) - value_at(track, loss->from)) <= 0
                : recovery_suffices(recovery, loss, remains, hypot(margin, step->margin)))
            return reached;
    }
    return NO_SLOT;
}

/* A level can also come back in steps too small to prove, which the anchor's runs add up. */
static int32_t by_chain(struct recovery *recovery, const struct loss *loss)
{
    if (!recovery->from_newest) {
        recovery->from_newest = mem_new(recovery->axis->count, sizeof *recovery->from_newest);
        for (size_t slot = 0; slot < recovery->axis->count; slot++)
            recovery->from_newest[slot].rank = (int)slot;
        levels_solve(recovery->track, recovery->axis, recovery->from_newest);
    }
    const struct chain_node *from = &recovery->from_newest[loss->from];
    const struct chain_node *to = &recovery->from_newest[loss->to];
    bool back = from->reference == to->reference &&
                recovery->sign * to->level > fmax(SURE_GAIN * to->error, loss->size / 2) &&
                recovery_suffices(recovery, loss, -recovery->sign * from->level, 0);
    return back ? (int32_t)to->reference : NO_SLOT;
}

int32_t recovery_find(struct recovery *recovery, const struct loss *loss)
{
    int32_t slot = by_steps(recovery, loss);
    return slot != NO_SLOT || loss->ending != ENDING_NONE || isnan(loss->size) ||
                   !recovery->track->link_count
               ? slot
               : by_chain(recovery, loss);
}
