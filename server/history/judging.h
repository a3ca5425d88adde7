/* What the parts of judge_track share. */
#ifndef TARE_SERVER_HISTORY_JUDGING_H
#define TARE_SERVER_HISTORY_JUDGING_H

#include "server/history/judge.h"
#include "server/history/recovery.h"

struct judging {
    const struct track *track; /* its links are in the order of link_by_base */
    const struct axis *axis;
    struct losses *losses;
    const struct losses *of_peers;
    struct recovery recovery;
};

/* Each adds the losses of its source, and brings the known ones up to date. */
void judge_links(struct judging *judging);
void judge_changes(struct judging *judging, const struct levels *levels);

int link_by_base(const void *left, const void *right);
const struct link *link_find(const struct track *track, int32_t base, int32_t head);

void loss_end(struct loss *loss, enum ending ending, int32_t recovery);
/* Keeps the earliest; NO_SLOT is none. */
void loss_note_recovery(struct loss *loss, int32_t slot);
/* It happened, whether or not it has been made good. */
bool loss_is_real(const struct loss *loss);
bool loss_overlaps(const struct loss *loss, int32_t from, int32_t to);
/* A later run of the same two commits did not find it. */
bool loss_is_refuted(const struct judging *judging, const struct loss *loss);

#endif
