#include "server/api/inputs.h"

#include "common/base/base64.h"
#include "common/model/variants.h"
#include "server/api/call.h"

#define PATCHES_LIMIT (32 * MIB)
#define CONFIG_LIMIT MIB

enum { LONGEST_REVISION = 1000, LONGEST_SETTING = 16384, MOST_VARIABLES = 100 };

static const struct patch_list {
    const char *key, *contents; /* the second is the member of an item that holds its bytes */
} patch_lists[] = {{"patches", "diff"}, {"both", "diff"}, {"files", "data"}};

static int check_patches(const json_t *list, const struct patch_list *kind, struct buf *diffs,
                         struct error *err)
{
    bool sound = json_is_array(list);
    for (size_t i = 0; sound && i < json_array_size(list); i++) {
        const json_t *patch = json_array_get(list, i);
        const char *diff = json_get_text(patch, kind->contents);
        sound = json_get_text(patch, "name") && diff && *diff &&
                base64_decode(diffs, diff, strlen(diff));
    }
    if (!sound)
        return error_set(err, ERROR_INPUT,
                         "\"%s\" must be a list of {\"name\", \"%s\"}, with the %s in base64",
                         kind->key, kind->contents, kind->contents);
    if (diffs->overflowed)
        return error_set(err, ERROR_INPUT, "the patches pass the limit of %zu MiB",
                         PATCHES_LIMIT / MIB);
    return 0;
}

static int check_config(const json_t *config, struct error *err)
{
    const char *text = json_get_text(config, "text");
    if (!text || !json_get_text(config, "name"))
        return error_set(err, ERROR_INPUT, "\"config\" must be {\"name\", \"text\"}");
    if (strlen(text) > CONFIG_LIMIT)
        return error_set(err, ERROR_INPUT, "the configuration passes the limit of %zu MiB",
                         CONFIG_LIMIT / MIB);
    return 0;
}

static int check_patch_lists(const json_t *object, struct buf *diffs, struct error *err)
{
    for (const struct patch_list *kind = patch_lists; kind < patch_lists + COUNT_OF(patch_lists);
         kind++)
        if (member_given(object, kind->key) &&
            check_patches(json_object_get(object, kind->key), kind, diffs, err))
            return -1;
    return 0;
}

static int check_variables(json_t *variant, const char *key, struct error *err)
{
    json_t *variables = json_object_get(variant, key), *value = NULL;
    const char *name = NULL;
    bool sound = !member_given(variant, key) ||
                 (json_is_object(variables) && json_object_size(variables) <= MOST_VARIABLES);
    json_object_foreach (variables, name, value)
        sound = sound && *name && !strchr(name, '=') && json_is_string(value) &&
                strlen(name) + json_string_length(value) <= LONGEST_SETTING;
    return sound ? 0
                 : error_set(err, ERROR_INPUT,
                             "\"%s\" must be like {\"CC\": \"clang\"}, with at most %d variables "
                             "of %d bytes",
                             key, MOST_VARIABLES, LONGEST_SETTING);
}

static int check_variant(json_t *variant, struct strlist *names, struct buf *diffs,
                         struct error *err)
{
    static const char *const known[] = {"name",  "rev",   "own_config", "patches",
                                        "files", "build", "env",        "run_env"};
    const char *name = json_get_text(variant, "name"), *text = NULL;
    if (!name)
        return error_set(err, ERROR_INPUT, "each of \"variants\" needs a \"name\"");
    if (variant_name_check(names, name, err))
        return -1;
    strlist_add(names, name);
    if (members_check(variant, known, COUNT_OF(known), err) ||
        member_text(variant, "rev", LONGEST_REVISION, &text, err) ||
        member_text(variant, "build", LONGEST_SETTING, &text, err) ||
        check_variables(variant, "env", err) || check_variables(variant, "run_env", err) ||
        check_patch_lists(variant, diffs, err))
        return error_wrap(err, "the variant %s", name);
    if (member_given(variant, "own_config") &&
        !json_is_boolean(json_object_get(variant, "own_config")))
        return error_set(err, ERROR_INPUT, "the variant %s: \"own_config\" must be true or false",
                         name);
    return 0;
}

static int check_variants(const json_t *list, struct buf *diffs, struct error *err)
{
    if (json_array_size(list) < 2)
        return error_set(err, ERROR_INPUT,
                         "\"variants\" must be a list of the baseline and at least one more");
    struct strlist names = {0};
    int status = 0;
    for (size_t i = 0; i < json_array_size(list) && !status; i++)
        status = check_variant(json_array_get(list, i), &names, diffs, err);
    strlist_release(&names);
    return status;
}

int inputs_from_body(const json_t *body, struct buf *json, struct error *err)
{
    json_t *inputs = json_object();
    struct buf diffs = {.limit = PATCHES_LIMIT};
    int status = check_patch_lists(body, &diffs, err);
    for (size_t i = 0; i < COUNT_OF(patch_lists); i++)
        if (json_array_size(json_object_get(body, patch_lists[i].key)))
            json_object_set(inputs, patch_lists[i].key, json_object_get(body, patch_lists[i].key));
    if (!status && member_given(body, "variants")) {
        status = check_variants(json_object_get(body, "variants"), &diffs, err);
        json_object_set(inputs, "variants", json_object_get(body, "variants"));
    }
    if (!status && member_given(body, "config")) {
        status = check_config(json_object_get(body, "config"), err);
        json_object_set(inputs, "config", json_object_get(body, "config"));
    }
    if (!status && json_object_size(inputs))
        json_append(json, json_incref(inputs), false);
    json_decref(inputs);
    buf_release(&diffs);
    return status;
}

/* A variant's build command or environment runs code just as a patch does. */
static bool brings_code(const json_t *object)
{
    static const char *const keys[] = {"patches", "both", "files",  "config",
                                       "build",   "env",  "run_env"};
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        const json_t *value = json_object_get(object, keys[i]);
        if (json_is_string(value) || json_array_size(value) || json_object_size(value))
            return true;
    }
    return false;
}

bool inputs_bring_code(const json_t *body)
{
    const json_t *variants = json_object_get(body, "variants");
    for (size_t i = 0; i < json_array_size(variants); i++)
        if (brings_code(json_array_get(variants, i)))
            return true;
    return brings_code(body);
}

void inputs_add_to_job(json_t *job, const struct buf *json)
{
    struct error ignored;
    json_t *inputs = json_parse("", json->data, json->size, &ignored);
    for (size_t i = 0; i < COUNT_OF(patch_lists); i++)
        json_array_extend(json_object_get(job, patch_lists[i].key),
                          json_object_get(inputs, patch_lists[i].key));
    if (member_given(inputs, "config"))
        json_object_set(job, "config", json_object_get(inputs, "config"));
    if (member_given(inputs, "variants"))
        json_object_set(job, "variants", json_object_get(inputs, "variants"));
    json_decref(inputs);
}
