#include "server/history/judging.h"

int link_by_base(const void *left, const void *right)
{
    const struct link *one = left, *two = right;
    return one->base != two->base ? one->base - two->base : one->head - two->head;
}

const struct link *link_find(const struct track *track, int32_t base, int32_t head)
{
    const struct link key = {.base = base, .head = head};
    return track->links ? bsearch(&key, track->links, track->link_count, sizeof key, link_by_base)
                        : NULL;
}

void loss_end(struct loss *loss, enum ending ending, int32_t recovery)
{
    loss->changed |=
        loss->ending != ending || (ending == ENDING_RECOVERED && loss->recovery != recovery);
    loss->ending = ending;
    loss->recovery = recovery;
}

bool loss_is_real(const struct loss *loss)
{
    return loss->ending == ENDING_NONE || loss->ending == ENDING_RECOVERED;
}

bool loss_overlaps(const struct loss *loss, int32_t from, int32_t to)
{
    return loss->to > from && loss->from < to;
}

void loss_note_recovery(struct loss *loss, int32_t slot)
{
    if (slot != NO_SLOT && (loss->ending == ENDING_NONE || slot < loss->recovery))
        loss_end(loss, ENDING_RECOVERED, slot);
}

bool loss_is_refuted(const struct judging *judging, const struct loss *loss)
{
    const struct link *link = link_find(judging->track, loss->from, loss->to);
    return link && link->run_id > loss->run_id && !loss->pinned &&
           (link->outcome == OUTCOME_SAME || link->outcome == OUTCOME_BETTER) &&
           !(judging->recovery.sign * link->ratio >= loss->size / 2);
}
