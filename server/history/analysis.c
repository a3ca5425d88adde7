#include "server/history/analysis.h"

#include "common/interrupt.h"
#include "server/history/judge.h"
#include "server/store/anchors.h"
#include "server/store/grouping.h"
#include "server/store/sketches.h"

struct findings {
    int64_t track_id, stale;
    char *unit;
    struct sketch sketch;
    struct losses losses;
};

static void draw_sketch(const struct track *track, const struct axis *axis,
                        const struct levels *levels, struct sketch *sketch)
{
    size_t total = track->point_count, first = total > SKETCH_POINTS ? total - SKETCH_POINTS : 0;
    const struct point *newest = &track->points[total - 1];
    sketch->total = (int64_t)total;
    sketch->newest = axis->slots[newest->slot].position;
    sketch->latest = newest->value;
    sketch->count = total - first;
    sketch->chained = levels->at[total - 1].chain != 0;
    for (size_t i = first; i < total; i++)
        sketch->chained &= levels->at[i].chain == levels->at[total - 1].chain;
    for (size_t i = first; i < total; i++) {
        sketch->values[i - first] = sketch->chained ? levels->at[i].value : track->points[i].value;
        sketch->marks[i - first] = NO_MARK;
    }
    for (size_t i = 0; i < levels->move_count; i++) {
        const struct change *change = &levels->moves[i].change;
        if (change->index >= first && levels->moves[i].kind != MOVE_MACHINE)
            sketch->marks[change->index - first] =
                levels_compare(track->better, change->before, change->after);
    }
}

static void analyse(struct store *store, const struct axis *axis, struct findings *findings)
{
    struct track track = {0};
    struct levels levels = {0};
    track_read(store, findings->track_id, axis, &track);
    losses_read(store, findings->track_id, axis, &findings->losses);
    levels_find(&track, axis, &levels);
    judge_track(&track, axis, &levels, &findings->losses);
    if (track.point_count)
        draw_sketch(&track, axis, &levels, &findings->sketch);
    findings->sketch.unit = findings->unit = str_copy(track.unit);
    findings->stale = track.stale;
    levels_release(&levels);
    track_release(&track);
}

static int follow_line(struct store *store, int64_t project_id, struct error *err)
{
    store_begin(store);
    if (tracks_follow_line(store, project_id))
        anchor_remind(store, project_id);
    return store_commit(store, err);
}

static int keep(struct store *store, int64_t project_id, const struct axis *axis,
                const struct findings *all, size_t count, struct error *err)
{
    store_begin(store);
    for (const struct findings *findings = all; findings < all + count; findings++) {
        sketch_store(store, findings->track_id, findings->stale, &findings->sketch);
        losses_store(store, findings->track_id, axis, &findings->losses);
    }
    alerts_regroup(store, project_id, axis);
    return store_commit(store, err);
}

int analysis_run(struct store *store, int64_t project_id, struct error *err)
{
    if (follow_line(store, project_id, err))
        return -1;
    struct axis axis = {0};
    size_t count = 0;
    store_begin_read(store);
    axis_read(store, project_id, &axis);
    int64_t *ids = tracks_stale(store, project_id, &count);
    struct findings *all = mem_new(count, sizeof *all);
    for (size_t i = 0; i < count && !interrupt_signal(); i++) {
        all[i].track_id = ids[i];
        analyse(store, &axis, &all[i]);
    }
    int status = store_commit(store, err) || interrupt_check(err)
                     ? -1
                     : keep(store, project_id, &axis, all, count, err);
    for (size_t i = 0; i < count; i++) {
        free(all[i].unit);
        free(all[i].losses.items);
    }
    free(all);
    free(ids);
    axis_release(&axis);
    return status;
}
