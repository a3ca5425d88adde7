/* One benchmark's history. */
#include <math.h>

#include "server/api/digits.h"
#include "server/api/history.h"
#include "server/history/window.h"
#include "server/store/anchors.h"
#include "server/store/losses.h"

enum { USUAL_POINTS = 1000, MOST_POINTS = 100000, MOST_THINNED = 5000 };
enum { ALL_DIGITS = 15, LEVEL_DIGITS = 7 };
#define Z_OF_BAND 1.96

struct chart {
    struct call *call;
    const char *name, *machine;
    struct axis axis;
    struct track_machine *machines;
    size_t machine_count;
    struct track track;
    struct levels levels;
    struct window window;
    size_t index;    /* of the point that is being written */
    struct buf *out; /* where to */
};

static json_t *json_place(size_t place)
{
    return place == SIZE_MAX ? json_null() : json_integer((json_int_t)place);
}

static double unless_zero(int64_t number)
{
    return number ? (double)number : NAN;
}

/* Building an object for each point would take longer than all the rest of a long chart. */
static void write_point(const struct point_facts *facts, void *context)
{
    const struct chart *chart = context;
    const struct level *level = &chart->levels.at[chart->index];
    double reach = exp(Z_OF_BAND * level->error);
    const struct {
        const char *start;
        json_t *value;
    } members[] = {{"{\"commit\":", json_text(facts->commit)},
                   {",\"subject\":", json_text(facts->subject)},
                   {",\"verdict\":", json_text(facts->verdict)}};
    const struct {
        const char *start;
        int digits;
        double value;
    } numbers[] = {{",\"index\":", ALL_DIGITS, (double)chart->index},
                   {",\"date_ms\":", ALL_DIGITS, unless_zero(facts->date_ms)},
                   {",\"run\":", ALL_DIGITS, unless_zero(facts->run_id)},
                   {",\"value\":", ALL_DIGITS, chart->track.points[chart->index].value},
                   {",\"compare\":", ALL_DIGITS, facts->interval.compare},
                   {",\"low\":", ALL_DIGITS, facts->interval.low},
                   {",\"high\":", ALL_DIGITS, facts->interval.high},
                   {",\"chain\":", ALL_DIGITS, unless_zero(level->chain)},
                   {",\"level\":", LEVEL_DIGITS, level->value},
                   {",\"level_low\":", LEVEL_DIGITS, level->value / reach},
                   {",\"level_high\":", LEVEL_DIGITS, level->value * reach}};
    for (size_t i = 0; i < COUNT_OF(members); i++) {
        buf_puts(chart->out, members[i].start);
        json_append(chart->out, members[i].value, false);
    }
    buf_puts(chart->out, facts->kind == POINT_PAIRED ? ",\"paired\":true" : ",\"paired\":false");
    buf_puts(chart->out,
             facts->kind == POINT_IMPORTED ? ",\"imported\":true" : ",\"imported\":false");
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        buf_puts(chart->out, numbers[i].start);
        digits_append(chart->out, numbers[i].value, numbers[i].digits);
    }
    buf_putc(chart->out, '}');
}

static int64_t alert_at(const struct losses *losses, int32_t before, int32_t slot)
{
    const struct loss *best = NULL;
    for (size_t i = 0; i < losses->count; i++) {
        const struct loss *loss = &losses->items[i];
        if (loss->from != NO_SLOT && loss->from < slot && loss->to > before &&
            (!best || loss->to - loss->from < best->to - best->from))
            best = loss;
    }
    return best ? best->alert_id : 0;
}

static json_t *changes_to_json(const struct chart *chart)
{
    const struct track *track = &chart->track;
    struct losses losses = {0};
    losses_read(chart->call->store, track->id, &chart->axis, &losses);
    json_t *changes = json_array();
    for (size_t i = 0; i < chart->levels.move_count; i++) {
        const struct move *move = &chart->levels.moves[i];
        const struct change *change = &move->change;
        size_t place = window_place(&chart->window, change->index);
        if (place == SIZE_MAX)
            continue;
        const struct point *point = &track->points[change->index];
        bool worse = (change->after > change->before) == (track->better == BETTER_LOWER);
        int64_t alert_id = worse && move->kind != MOVE_MACHINE
                               ? alert_at(&losses, point[-1].slot, point->slot)
                               : 0;
        json_array_append_new(
            changes,
            json_pack("{so so ss so}", "index", json_place(place), "compare",
                      json_rounded(levels_compare(track->better, change->before, change->after)),
                      "kind", move_kind_names[move->kind], "alert", json_nonzero(alert_id)));
    }
    free(losses.items);
    return changes;
}

static size_t place_of_slot(const struct chart *chart, int32_t slot)
{
    size_t index = track_point_at(&chart->track, slot);
    return chart->track.points[index].slot == slot ? window_place(&chart->window, index) : SIZE_MAX;
}

static json_t *anchor_to_json(const struct chart *chart, const struct link *link, size_t place)
{
    static const enum verdict verdicts[] = {[OUTCOME_OPEN] = VERDICT_INCONCLUSIVE,
                                            [OUTCOME_WORSE] = VERDICT_REGRESSION,
                                            [OUTCOME_BETTER] = VERDICT_IMPROVEMENT,
                                            [OUTCOME_SAME] = VERDICT_UNCHANGED};
    struct known_commit base = {0};
    struct buf name = {0};
    known_commit_read(chart->call->store, chart->axis.slots[link->base].commit_id, &base);
    anchor_name_of_run(chart->call->store, link->run_id, &name);
    double compare = levels_compare(chart->track.better, 1, exp(link->ratio));
    json_t *object = json_pack("{so sI so so so so so so ss}", "index", json_place(place), "run",
                               (json_int_t)link->run_id, "base", json_text(base.hash), "base_index",
                               json_place(place_of_slot(chart, link->base)), "name",
                               json_text(name.data), "compare", json_rounded(compare), "low",
                               json_rounded(compare / exp(link->margin)), "high",
                               json_rounded(compare * exp(link->margin)), "verdict",
                               verdict_names[verdicts[link->outcome % COUNT_OF(verdicts)]]);
    known_commit_release(&base);
    buf_release(&name);
    return object;
}

static json_t *anchors_to_json(const struct chart *chart)
{
    json_t *anchors = json_array();
    for (size_t i = 0; i < chart->track.link_count; i++) {
        const struct link *link = &chart->track.links[i];
        size_t place =
            link->purpose == PURPOSE_ANCHOR ? place_of_slot(chart, link->head) : SIZE_MAX;
        if (place != SIZE_MAX)
            json_array_append_new(anchors, anchor_to_json(chart, link, place));
    }
    return anchors;
}

static json_t *machines_to_json(const struct chart *chart)
{
    json_t *machines = json_array();
    for (size_t i = 0; i < chart->machine_count; i++) {
        json_t *machine = machine_to_json(chart->machines[i].name, chart->machines[i].cpu);
        json_object_set_new(machine, "points", json_integer(chart->machines[i].points));
        json_array_append_new(machines, machine);
    }
    return machines;
}

/* The points are written one by one, since a tree of them all would take ten times the memory. */
static void reply_chart(struct chart *chart)
{
    const struct track *track = &chart->track;
    const struct window *window = &chart->window;
    struct buf *out = chart->out = reply_text(chart->call->request, 200, "application/json");
    json_append(out,
                json_pack("{so so so so so sI sb so so so s[]}", "name", json_text(chart->name),
                          "unit", json_text(track->unit), "better",
                          json_text(better_name(track->better)), "machine",
                          json_text(chart->machine), "machines", machines_to_json(chart), "total",
                          (json_int_t)track->point_count, "thinned", window->thinned, "focus",
                          json_place(window_place(window, window->focus)), "changes",
                          changes_to_json(chart), "anchors", anchors_to_json(chart), "points"),
                false);
    buf_truncate(out, out->size - strlen("]}"));
    for (size_t i = 0; i < window->count; i++) {
        chart->index = window->points[i];
        buf_puts(out, i ? "," : "");
        track_visit_point(chart->call->store, track,
                          chart->axis.slots[track->points[chart->index].slot].commit_id,
                          write_point, chart);
    }
    buf_puts(out, "]}\n");
}

static bool read_commit(const struct chart *chart, const char *key, int32_t *slot)
{
    struct call *call = chart->call;
    const char *hash = httpd_parameter(call->request, key);
    *slot = hash ? axis_find(call->store, call->project.id, &chart->axis, hash) : NO_SLOT;
    if (hash && *slot == NO_SLOT)
        reply_error(call->request, 404, "%s: the default branch of %s has no commit \"%.100s\"",
                    key, call->project.name, hash);
    return !hash || *slot != NO_SLOT;
}

static bool read_wish(const struct chart *chart, struct window_wish *wish)
{
    int64_t thin = 0;
    if (!call_number(chart->call, "thin", MOST_THINNED, &thin))
        return false;
    int64_t limit = thin ? INT32_MAX : USUAL_POINTS;
    if (!call_number(chart->call, "limit", MOST_POINTS, &limit))
        return false;
    wish->thin = (size_t)thin;
    wish->limit = (size_t)limit;
    return read_commit(chart, "from", &wish->from) && read_commit(chart, "to", &wish->to) &&
           read_commit(chart, "around", &wish->around) && read_commit(chart, "until", &wish->until);
}

static bool read_track(struct chart *chart)
{
    struct call *call = chart->call;
    const char *wanted = httpd_parameter(call->request, "machine");
    chart->machines = track_machines(call->store, call->project.id, chart->name, &chart->axis,
                                     &chart->machine_count);
    for (size_t i = 0; i < chart->machine_count && !chart->machine; i++)
        if (!wanted || strcmp(wanted, chart->machines[i].name) == 0) {
            chart->machine = chart->machines[i].name;
            track_read(call->store, chart->machines[i].track_id, &chart->axis, &chart->track);
            chart->machines[i].points = (int64_t)chart->track.point_count;
        }
    if (!chart->track.point_count)
        reply_error(call->request, 404, "the default branch of %s has no results for \"%s\"%s",
                    call->project.name, chart->name, wanted ? " on that machine" : "");
    return chart->track.point_count;
}

void get_history(struct call *call)
{
    struct chart chart = {.call = call, .name = call_name(call)};
    struct window_wish wish;
    if (!chart.name)
        return;
    axis_read(call->store, call->project.id, &chart.axis);
    if (read_wish(&chart, &wish) && read_track(&chart)) {
        struct change_points detected = change_points_of(call->store, &chart.track);
        levels_find(&chart.track, &chart.axis, &detected, &chart.levels);
        free(detected.items);
        window_choose(&chart.track, &chart.levels, &wish, &chart.window);
        reply_chart(&chart);
    }
    free(chart.window.points);
    levels_release(&chart.levels);
    track_release(&chart.track);
    track_machines_free(chart.machines, chart.machine_count);
    axis_release(&chart.axis);
}
