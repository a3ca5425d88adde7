#include "common/model/run_json.h"

#include <math.h>
#include <stddef.h>
#include <stdio.h>

#include "common/base/text.h"
#include "common/model/profile.h"

/* One table a struct serves both directions, so that they cannot drift apart. */
enum field_type { TEXT, FIGURE, ROUNDED, COUNT, FLAG };

struct field {
    const char *key;
    enum field_type type;
    size_t offset;
};

#define MOST_IDENTICAL_MEMBERS 1e6

#define OF_RESULT(member) offsetof(struct result, member)
#define OF_RUN(member) offsetof(struct run, member)

static const struct field result_fields[] = {
    {"unit", TEXT, OF_RESULT(unit)},
    {"base", FIGURE, OF_RESULT(base)},
    {"head", FIGURE, OF_RESULT(head)},
    {"change", ROUNDED, OF_RESULT(change)},
    {"compare", ROUNDED, OF_RESULT(interval.compare)},
    {"low", ROUNDED, OF_RESULT(interval.low)},
    {"high", ROUNDED, OF_RESULT(interval.high)},
    {"pairs", COUNT, OF_RESULT(pairs)},
    {"layouts", COUNT, OF_RESULT(layouts)},
    {"gate", FLAG, OF_RESULT(gate)},
    {"exact", FLAG, OF_RESULT(exact)},
    {"threshold", FIGURE, OF_RESULT(threshold)},
    {"ruled_out", ROUNDED, OF_RESULT(ruled_out)},
    {"could_see", ROUNDED, OF_RESULT(could_see)},
    {"budget_needed_s", FIGURE, OF_RESULT(budget_needed_s)},
    {"standard_error", ROUNDED, OF_RESULT(standard_error)},
    {"noise", ROUNDED, OF_RESULT(noise)},
    {"tail", FLAG, OF_RESULT(tail)},
    {"sliced", FLAG, OF_RESULT(sliced)},
    {"incomplete", FLAG, OF_RESULT(incomplete)},
    {"layout_effect", FLAG, OF_RESULT(layout_effect)},
    {"same_hot_code", FLAG, OF_RESULT(same_hot_code)},
    {"seconds", ROUNDED, OF_RESULT(seconds)},
    {"benchmark", TEXT, OF_RESULT(benchmark)},
    {"family", TEXT, OF_RESULT(family)},
    {"error", TEXT, OF_RESULT(error)},
    {"note", TEXT, OF_RESULT(note)},
    {0},
};

static const struct field interval_fields[] = {
    {"compare", ROUNDED, offsetof(struct interval, compare)},
    {"low", ROUNDED, offsetof(struct interval, low)},
    {"high", ROUNDED, offsetof(struct interval, high)},
    {0},
};

static const struct field both_sides_fields[] = {
    {"base", FIGURE, SIDE_BASE * sizeof(double)},
    {"head", FIGURE, SIDE_HEAD * sizeof(double)},
    {0},
};

static const struct field group_fields[] = {
    {"name", TEXT, offsetof(struct group, name)},
    {"results", COUNT, offsetof(struct group, results)},
    {0},
};

static const struct field side_fields[] = {
    {"subject", TEXT, offsetof(struct run_side, subject)},
    {"name", TEXT, offsetof(struct run_side, name)},
    {"label", TEXT, offsetof(struct run_side, label)},
    {"build", TEXT, offsetof(struct run_side, build)},
    {"compiler", TEXT, offsetof(struct run_side, compiler)},
    {"settings", TEXT, offsetof(struct run_side, settings)},
    {0},
};

static const struct field machine_fields[] = {
    {"id", TEXT, offsetof(struct machine, id)},
    {"cpu", TEXT, offsetof(struct machine, cpu)},
    {"cores", COUNT, offsetof(struct machine, cores)},
    {"kernel", TEXT, offsetof(struct machine, kernel)},
    {"toolchain", TEXT, offsetof(struct machine, toolchain)},
    {0},
};

static const struct field run_fields[] = {
    {"error", TEXT, OF_RUN(error)},
    {"bad_input", FLAG, OF_RUN(bad_input)},
    {"partial", FLAG, OF_RUN(partial)},
    {"command", TEXT, OF_RUN(command)},
    {"measured_at", TEXT, OF_RUN(measured_at)},
    {"sandboxed", FLAG, OF_RUN(sandboxed)},
    {"confidence", FIGURE, OF_RUN(confidence)},
    {"build_s", ROUNDED, OF_RUN(build_s)},
    {"layout_s", ROUNDED, OF_RUN(layout_s)},
    {"measure_s", ROUNDED, OF_RUN(measure_s)},
    {0},
};

static const struct field variant_fields[] = {
    {"variant", TEXT, OF_RUN(variant)},
    {"shared_results", COUNT, OF_RUN(shared_results)},
    {0},
};

static json_t *field_value(enum field_type type, const void *at)
{
    switch (type) {
    case TEXT:
        return json_text(*(char *const *)at);
    case FIGURE:
        return json_figure(*(const double *)at);
    case ROUNDED: /* adding 0 turns -0 into 0 */
        return json_figure(round(*(const double *)at * 1e4) / 1e4 + 0.0);
    case COUNT:
        return json_integer(*(const int *)at);
    default:
        return json_boolean(*(const bool *)at);
    }
}

static json_t *put_fields(json_t *object, const struct field *field, const void *from)
{
    for (; field->key; field++)
        json_object_set_new(object, field->key,
                            field_value(field->type, (const char *)from + field->offset));
    return object;
}

static void get_fields(const json_t *object, const struct field *field, void *into)
{
    for (; field->key; field++) {
        void *at = (char *)into + field->offset;
        const json_t *value = json_object_get(object, field->key);
        if (field->type == TEXT)
            *(char **)at = str_copy(json_string_value(value));
        else if (field->type == COUNT)
            *(int *)at = (int)json_integer_value(value);
        else if (field->type != FLAG)
            *(double *)at = json_get_figure(object, field->key);
        else if (json_is_boolean(value))
            *(bool *)at = json_is_true(value);
    }
}

static int index_of(const char *name, const char *const *names, int count)
{
    for (int i = 0; i < count; i++)
        if (text_equal(name, names[i]))
            return i;
    return -1;
}

static json_t *samples_to_json(const struct result *result, bool sliced)
{
    json_t *rows = json_array();
    for (size_t i = 0; i < result->sample_count; i++) {
        const struct pair *pair = &result->samples[i];
        if (pair->sliced == sliced)
            json_array_append_new(rows, json_pack("[ooIIbb]", json_figure(pair->base),
                                                  json_figure(pair->head), (json_int_t)pair->cell,
                                                  (json_int_t)pair->set, pair->head_first,
                                                  pair->as_built));
    }
    return rows;
}

static json_t *group_to_json(const struct result *result)
{
    json_t *members = json_array();
    for (size_t i = 0; i < result->members.count; i++)
        json_array_append_new(members, json_text(result->members.items[i]));
    return json_pack("{so si}", "members", members, "identical", result->identical_members);
}

json_t *result_to_json(const struct result *result, bool raw)
{
    json_t *object =
        json_pack("{so ss so}", "name", json_text(result->name), "verdict",
                  verdict_names[result->verdict], "better", json_text(better_name(result->better)));
    put_fields(object, result_fields, result);
    json_t *params = json_object();
    for (size_t i = 0; i < result->param_count; i++)
        json_object_set_new(params, result->params[i].name, json_text(result->params[i].value));
    json_object_set_new(object, "params", params);
    json_object_set_new(object, "as_built",
                        isnan(result->as_built.compare)
                            ? json_null()
                            : put_fields(json_object(), interval_fields, &result->as_built));
    json_object_set_new(object, "cpu_ms",
                        put_fields(json_object(), both_sides_fields, result->cpu_ms));
    json_object_set_new(object, "peak_bytes",
                        put_fields(json_object(), both_sides_fields, result->peak_bytes));
    if (result->is_group)
        json_object_set_new(object, "group", group_to_json(result));
    if (raw)
        json_object_set_new(object, "samples", samples_to_json(result, result->sliced));
    if (raw && result->sliced)
        json_object_set_new(object, "check_samples", samples_to_json(result, false));
    return object;
}

static json_t *side_to_json(const struct run_side *side, bool raw)
{
    json_t *object = json_pack("{so}", "commit", json_text(*side->commit ? side->commit : NULL));
    if (raw)
        json_object_set_new(object, "config", json_text(side->config));
    return put_fields(object, side_fields, side);
}

json_t *run_to_json(const struct run *run, bool raw)
{
    json_t *object = json_object(), *results = json_array(), *groups = json_array(),
           *notes = json_array();
    bool judged = run->state == RUN_DONE || run->state == RUN_FAILED;
    if (run->id)
        json_object_set_new(object, "id", json_integer(run->id));
    if (run->variant)
        put_fields(object, variant_fields, run);
    json_object_set_new(object, "state", json_string(run_state_names[run->state]));
    json_object_set_new(object, "verdict", json_text(judged ? verdict_names[run->verdict] : NULL));
    json_object_set_new(object, "seed", json_integer(run->seed));
    for (int side = 0; side < SIDE_COUNT; side++)
        json_object_set_new(object, side_names[side], side_to_json(&run->sides[side], raw));
    for (size_t i = 0; i < run->result_count; i++)
        json_array_append_new(results, result_to_json(&run->results[i], raw));
    for (size_t i = 0; i < run->group_count; i++) {
        json_t *group = put_fields(json_object(), group_fields, &run->groups[i]);
        json_array_append_new(groups, put_fields(group, interval_fields, &run->groups[i].interval));
    }
    for (size_t i = 0; i < run->notes.count; i++)
        json_array_append_new(notes, json_text(run->notes.items[i]));
    json_object_set_new(object, "results", results);
    json_object_set_new(object, "groups", groups);
    json_object_set_new(object, "notes", notes);
    json_object_set_new(object, "profiles", profiles_to_json(run, raw));
    json_object_set_new(object, "machine",
                        run->machine.id ? put_fields(json_object(), machine_fields, &run->machine)
                                        : json_null());
    return put_fields(object, run_fields, run);
}

static double sample_value(const json_t *value)
{
    return json_is_number(value) ? json_number_value(value) : NAN;
}

static int samples_from_json(struct result *result, const json_t *rows, bool sliced,
                             struct error *err)
{
    for (size_t i = 0; i < json_array_size(rows); i++) {
        json_t *base = NULL, *head = NULL;
        json_int_t cell = 0, set = 0;
        int head_first = 0, as_built = 0;
        if (json_unpack(json_array_get(rows, i), "[ooIIbb]", &base, &head, &cell, &set, &head_first,
                        &as_built))
            return error_set(err, ERROR_INPUT, "sample %zu of \"%s\" is malformed", i,
                             result->name);
        *MEM_PUSH(result->samples, result->sample_count) =
            (struct pair){sample_value(base), sample_value(head), (uint32_t)cell, (uint32_t)set,
                          head_first,         as_built,           sliced};
    }
    return 0;
}

static void group_from_json(struct result *result, const json_t *object)
{
    size_t i = 0;
    json_t *name = NULL;
    int64_t identical = json_get_integer(object, "identical");
    result->is_group = json_is_object(object);
    result->identical_members = (int)fmin(fmax((double)identical, 0), MOST_IDENTICAL_MEMBERS);
    json_array_foreach (json_object_get(object, "members"), i, name)
        if (json_is_string(name))
            strlist_add(&result->members, json_string_value(name));
}

int result_from_json(struct run *run, const json_t *object, struct error *err)
{
    const char *name = json_get_text(object, "name"), *key = NULL;
    int verdict = index_of(json_get_text(object, "verdict"), verdict_names, VERDICT_COUNT);
    if (!name || verdict < 0)
        return error_set(err, ERROR_INPUT, "a result needs a \"name\" and a known \"verdict\"");
    struct result *result = run_add_result(run, name);
    result->verdict = verdict;
    result->better = better_from_name(json_get_text(object, "better"));
    get_fields(object, result_fields, result);
    get_fields(json_object_get(object, "as_built"), interval_fields, &result->as_built);
    get_fields(json_object_get(object, "cpu_ms"), both_sides_fields, result->cpu_ms);
    get_fields(json_object_get(object, "peak_bytes"), both_sides_fields, result->peak_bytes);
    group_from_json(result, json_object_get(object, "group"));
    json_t *params = json_object_get(object, "params"), *value = NULL;
    json_object_foreach (params, key, value)
        if (json_is_string(value))
            *MEM_PUSH(result->params, result->param_count) =
                (struct param){str_copy(key), str_copy(json_string_value(value))};
    if (samples_from_json(result, json_object_get(object, "samples"), result->sliced, err))
        return -1;
    return samples_from_json(result, json_object_get(object, "check_samples"), false, err);
}

static void side_from_json(struct run_side *side, const json_t *object)
{
    const char *commit = json_get_text(object, "commit");
    snprintf(side->commit, sizeof side->commit, "%s", commit ? commit : "");
    side->config = str_copy(json_get_text(object, "config"));
    get_fields(object, side_fields, side);
}

int run_from_json(struct run *run, const json_t *object, struct error *err)
{
    int state = index_of(json_get_text(object, "state"), run_state_names, RUN_STATE_COUNT);
    int verdict = index_of(json_get_text(object, "verdict"), verdict_names, VERDICT_COUNT);
    if (state < 0 || (state == RUN_DONE && verdict < 0))
        return error_set(err, ERROR_INPUT, "a run needs a known \"state\" and \"verdict\"");
    run->id = json_get_integer(object, "id");
    run->state = state;
    run->verdict = verdict < 0 ? VERDICT_FAILED : (enum verdict)verdict;
    run->seed = json_get_integer(object, "seed");
    get_fields(object, run_fields, run);
    get_fields(object, variant_fields, run);
    get_fields(json_object_get(object, "machine"), machine_fields, &run->machine);
    for (int side = 0; side < SIDE_COUNT; side++)
        side_from_json(&run->sides[side], json_object_get(object, side_names[side]));
    profiles_from_json(run, json_object_get(object, "profiles"));
    size_t i = 0;
    json_t *item = NULL;
    json_array_foreach (json_object_get(object, "groups"), i, item) {
        if (!json_get_text(item, "name"))
            return error_set(err, ERROR_INPUT, "a group needs a \"name\"");
        struct group *group = MEM_PUSH(run->groups, run->group_count);
        get_fields(item, group_fields, group);
        get_fields(item, interval_fields, &group->interval);
    }
    json_array_foreach (json_object_get(object, "notes"), i, item)
        if (json_is_string(item))
            strlist_add(&run->notes, json_string_value(item));
    json_array_foreach (json_object_get(object, "results"), i, item)
        if (result_from_json(run, item, err))
            return -1;
    return 0;
}
