/* Reading a project's histories. */
#include "server/store/history.h"
#include "server/api/metrics.h"
#include "server/api/route.h"

enum { USUAL_POINTS = 1000, MOST_POINTS = 100000 };

static json_t *figure_to_json(const struct figure *figure)
{
    return json_pack("{so so so}", "name", json_text(figure->name), "unit", json_text(figure->unit),
                     "better", json_text(better_name(figure->better)));
}

static void add_benchmark(const struct figure *figure, void *benchmarks)
{
    json_array_append_new(benchmarks, figure_to_json(figure));
}

static void get_benchmarks(struct call *call)
{
    json_t *benchmarks = json_array();
    history_benchmarks(call->store, call->project.id, add_benchmark, benchmarks);
    reply_json(call->request, 200, json_pack("{so}", "benchmarks", benchmarks));
}

static json_t *point_to_json(const struct point *point)
{
    json_t *object = json_object();
    json_object_set_new(object, "commit", json_text(point->commit));
    json_object_set_new(object, "subject", json_text(point->subject));
    json_object_set_new(object, "date_ms", json_nonzero(point->date_ms));
    json_object_set_new(object, "value", json_figure(point->value));
    json_object_set_new(object, "paired", json_boolean(point->kind == POINT_PAIRED));
    json_object_set_new(object, "imported", json_boolean(point->kind == POINT_IMPORTED));
    json_object_set_new(object, "run", json_nonzero(point->run_id));
    json_object_set_new(object, "compare", json_figure(point->interval.compare));
    json_object_set_new(object, "low", json_figure(point->interval.low));
    json_object_set_new(object, "high", json_figure(point->interval.high));
    json_object_set_new(
        object, "verdict",
        json_text(point->verdict < VERDICT_COUNT ? verdict_names[point->verdict] : NULL));
    return object;
}

static json_t *history_to_json(const struct timeline *timeline, const char *name, size_t limit)
{
    size_t count = timeline->point_count;
    const struct point *newest = &timeline->points[count - 1];
    json_t *object = figure_to_json(&(struct figure){name, newest->unit, newest->better, 0});
    json_t *machines = json_array(), *points = json_array();
    for (size_t i = 0; i < timeline->machine_count; i++) {
        const struct history_machine *machine = &timeline->machines[i];
        json_array_append_new(machines, json_pack("{so so sI}", "id", json_text(machine->name),
                                                  "cpu", json_text(machine->cpu), "points",
                                                  (json_int_t)machine->points));
    }
    for (size_t i = count > limit ? count - limit : 0; i < count; i++)
        json_array_append_new(points, point_to_json(&timeline->points[i]));
    json_object_set_new(object, "machine", json_text(timeline->machine));
    json_object_set_new(object, "machines", machines);
    json_object_set_new(object, "total", json_integer((json_int_t)count));
    json_object_set_new(object, "points", points);
    return object;
}

static void get_history(struct call *call)
{
    int64_t limit = USUAL_POINTS;
    const char *name = call_name(call), *machine = httpd_parameter(call->request, "machine");
    if (!name || !call_number(call, "limit", MOST_POINTS, &limit))
        return;
    struct timeline timeline = {0};
    timeline_read(call->store, call->project.id, name, machine, &timeline);
    if (timeline.point_count)
        reply_json(call->request, 200, history_to_json(&timeline, name, (size_t)limit));
    else
        reply_error(call->request, 404, "the default branch of %s has no results for \"%s\"%s",
                    call->project.name, name, machine ? " on that machine" : "");
    timeline_release(&timeline);
}

const struct route history_routes[] = {
    {"GET", "/api/v1/projects/:/benchmarks", get_benchmarks, ROLE_READ, LANE_READ, KIB},
    {"GET", "/api/v1/projects/:/history", get_history, ROLE_READ, LANE_READ, KIB},
    {"POST", "/api/v1/projects/:/imports", post_imports, ROLE_SUBMIT, LANE_GIT, 64 * MIB},
    {0}};

void history_metrics(struct call *call, struct buf *out)
{
    (void)call;
    (void)out;
}
