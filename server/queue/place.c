#include "server/queue/place.h"

#include <inttypes.h>
#include <math.h>

#include "common/base/text.h"
#include "server/settings/settings.h"

/* A run that a gate waits for goes first. The numbers are stored. */
static const int priorities[ORIGIN_COUNT] = {
    [ORIGIN_API] = 20,      [ORIGIN_PULL] = 15,  [ORIGIN_PUSH] = 10,  [ORIGIN_PATCH] = 10,
    [ORIGIN_VARIANTS] = 10, [ORIGIN_BISECT] = 6, [ORIGIN_ANCHOR] = 4, [ORIGIN_BACKFILL] = 2};

static void hash_comparison(const struct project *project, const struct order *order,
                            char hash[CRYPTO_HEX_SIZE])
{
    struct buf text = {0};
    buf_printf(&text, "%s %s %" PRId64 " %.10g\n%s\n\n", order->commits[SIDE_BASE],
               order->commits[SIDE_HEAD], project->inputs_id,
               isnan(order->threshold) ? -1 : order->threshold,
               order->filters ? order->filters : "");
    buf_puts(&text, order->inputs ? order->inputs : "");
    for (size_t i = 0; i < order->columns.count; i++)
        buf_printf(&text, " %s", order->columns.items[i].commit);
    if (setting_text(project, "config-path"))
        buf_printf(&text, "\n%s", setting_text(project, "config-path"));
    crypto_sha256(text.data, text.size, hash);
    buf_release(&text);
}

static int64_t find_same(struct store *store, const struct placing *placing)
{
    const struct order *order = placing->order;
    bool asked = order->origin == ORIGIN_API || order->origin == ORIGIN_PATCH ||
                 order->origin == ORIGIN_VARIANTS;
    /* A late push to a request's branch must not bring back the run that a newer one cancelled. */
    bool stays_cancelled =
        order->origin == ORIGIN_PUSH && !text_equal(order->branch, placing->project->branch);
    return order->again ? 0 : queue_find(store, placing, !asked, stays_cancelled);
}

static void join(struct store *store, const struct placing *placing, int64_t id)
{
    queue_join(store, placing, id);
    /* What a maintainer has pushed is no longer a stranger's. */
    if (!placing->order->untrusted)
        queue_trust(store, id);
    else if (!placing->held)
        queue_approve(store, id, placing->order->approved_by);
}

void queue_classes(const struct project *project, struct strlist *classes)
{
    const char *setting = setting_text(project, "machine-classes");
    if (setting)
        strlist_split(classes, setting, strlen(setting), ' ');
    if (!classes->count)
        strlist_add(classes, "");
}

static bool must_wait(const struct project *project, const struct order *order)
{
    return order->untrusted && !order->approved_by &&
           !text_equal(setting_text(project, order->inputs ? "patches" : "forks"), "run");
}

static bool is_official(const struct order *order)
{
    return order->official ||
           (!order->parent_id && (order->origin == ORIGIN_PUSH || order->origin == ORIGIN_PULL));
}

int queue_place(struct store *store, const struct project *project, const struct order *order,
                struct placed *placed, struct error *err)
{
    struct placing placing = {.project = project,
                              .order = order,
                              .held = must_wait(project, order),
                              .priority = priorities[order->origin]};
    hash_comparison(project, order, placing.comparison);
    struct strlist classes = {0};
    if (order->labels)
        strlist_add(&classes, order->labels);
    else
        queue_classes(project, &classes);
    *placed = (struct placed){.count = classes.count < MOST_CLASSES ? classes.count : MOST_CLASSES};
    for (size_t i = 0; i < placed->count; i++) {
        placing.labels = classes.items[i];
        placed->ids[i] = find_same(store, &placing);
        placed->made += !placed->ids[i];
    }
    bool room = !placed->made || queue_room(store, project, err) >= (int64_t)placed->made;
    for (size_t i = 0; room && i < placed->count; i++) {
        placing.labels = classes.items[i];
        if (placed->ids[i])
            join(store, &placing, placed->ids[i]);
        else
            placed->ids[i] = queue_insert(store, &placing);
        if (is_official(order))
            queue_make_official(store, placed->ids[i]);
        placed->held |= queue_is_held(store, placed->ids[i]);
    }
    strlist_release(&classes);
    if (!room)
        *placed = (struct placed){0};
    return room ? 0 : -1;
}
