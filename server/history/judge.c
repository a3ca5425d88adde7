#include "server/history/judge.h"

#include "server/history/judging.h"

static void review(struct judging *judging, struct loss *loss)
{
    if (loss->from == NO_SLOT || loss->to == NO_SLOT) {
        if (loss_is_real(loss))
            loss_end(loss, ENDING_REWRITTEN, NO_SLOT);
        return;
    }
    if (loss->ending == ENDING_REWRITTEN ||
        (loss->ending == ENDING_RECOVERED && loss->recovery == NO_SLOT))
        loss_end(loss, ENDING_NONE, NO_SLOT);
    if (loss->ending == ENDING_NONE && loss_is_refuted(judging, loss))
        loss_end(loss, ENDING_REMEASURED, NO_SLOT);
    if (loss_is_real(loss))
        loss_note_recovery(loss, recovery_find(&judging->recovery, loss));
}

/* The track with its peers' comparisons too, where it has none of its own. The caller frees the
 * links. */
static struct track pool_links(const struct track *track, const struct peers *peers)
{
    struct track pooled = *track;
    pooled.links = mem_new(track->link_count + peers->link_count, sizeof *pooled.links);
    if (track->link_count)
        memcpy(pooled.links, track->links, track->link_count * sizeof *pooled.links);
    for (size_t i = 0; i < peers->link_count; i++)
        if (!link_find(track, peers->links[i].base, peers->links[i].head))
            pooled.links[pooled.link_count++] = peers->links[i];
    if (peers->link_count)
        qsort(pooled.links, pooled.link_count, sizeof *pooled.links, link_by_base);
    return pooled;
}

void judge_track(struct track *track, const struct axis *axis, const struct levels *levels,
                 const struct peers *peers, struct losses *losses)
{
    if (track->link_count)
        qsort(track->links, track->link_count, sizeof *track->links, link_by_base);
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
