#include "cli/uploads.h"

#include "cli/remote.h"
#include "common/base/base64.h"
#include "common/base/file.h"
#include "common/base/text.h"
#include "runner/config/config.h"
#include "runner/patches/patch.h"

void uploads_init(struct uploads *uploads)
{
    *uploads =
        (struct uploads){.flags = {{"--both", "FILE", FLAG_LIST, &uploads->both,
                                    "patch both sides, as with a benchmark that the tree lacks"},
                                   {"--config", "FILE", FLAG_TEXT, &uploads->config,
                                    "a tare.yml for both sides, in place of their own"}}};
}

void uploads_release(struct uploads *uploads)
{
    strlist_release(&uploads->both);
}

static json_t *patch_to_json(const struct patch *patch)
{
    struct buf diff = {0};
    base64_encode(&diff, patch->diff.data, patch->diff.size);
    json_t *object = json_pack("{so so ss}", "name", json_text(patch->name), "subject",
                               json_text(patch->subject), "diff", buf_text(&diff));
    if (patch->author)
        json_object_set_new(object, "author", json_text(patch->author));
    buf_release(&diff);
    return object;
}

static json_t *series_to_json(const struct patch_series *series)
{
    json_t *patches = json_array();
    for (size_t i = 0; i < series->count; i++)
        json_array_append_new(patches, patch_to_json(&series->items[i]));
    return patches;
}

json_t *uploads_read_patches(const struct strlist *files, struct error *err)
{
    struct patch_series series = {0};
    int status = 0;
    for (size_t i = 0; i < files->count && !status; i++) {
        const char *path = text_equal(files->items[i], "-") ? "/dev/stdin" : files->items[i];
        struct buf bytes = {.limit = PATCH_LIMIT_BYTES};
        status = file_read(path, &bytes, err);
        if (!status)
            status = patch_series_read(&series, basename(path), buf_text(&bytes), bytes.size, err);
        buf_release(&bytes);
    }
    json_t *patches = status ? NULL : series_to_json(&series);
    patch_series_release(&series);
    return patches;
}

static json_t *variables_to_json(const struct strlist *variables)
{
    json_t *object = json_object();
    for (size_t i = 0; i < variables->count; i++) {
        size_t length = strcspn(variables->items[i], "=");
        json_object_setn_new(object, variables->items[i], length,
                             json_text(variables->items[i] + length + 1));
    }
    return object;
}

static json_t *variant_to_json(const struct variant *variant)
{
    char *revision = variant->rev ? remote_revision(variant->rev) : NULL;
    json_t *object = json_pack(
        "{so ss* sb so ss* so so}", "name", json_text(variant->name), "rev", revision, "own_config",
        variant->own_config, "patches", series_to_json(&variant->patches), "build", variant->build,
        "env", variables_to_json(&variant->env), "run_env", variables_to_json(&variant->run_env));
    free(revision);
    return object;
}

json_t *uploads_variants(const struct variants *variants, struct error *err)
{
    json_t *list = json_array();
    for (const struct variant *each = variants->items; each < variants->items + variants->count;
         each++) {
        bool local = text_equal(each->rev, VARIANT_WORKING_TREE);
        if (local || json_array_append_new(list, variant_to_json(each))) {
            error_fill(err, ERROR_INPUT, "the variant %s %s", each->name,
                       local ? "is the working tree, which the server cannot see; send its `git "
                               "diff` as a patch"
                             : "must be written in UTF-8");
            json_decref(list);
            return NULL;
        }
    }
    return list;
}

static int add_config(const char *path, json_t *body, struct error *err)
{
    struct buf text = {.limit = CONFIG_LIMIT_BYTES};
    struct config config = {0};
    int status = file_read(path, &text, err);
    if (!status)
        status = config_parse(&config, path, buf_text(&text), text.size, err);
    if (!status && (strlen(buf_text(&text)) != text.size ||
                    json_object_set_new(body, "config",
                                        json_pack("{so ss}", "name", json_text(basename(path)),
                                                  "text", buf_text(&text)))))
        status = error_set(err, ERROR_INPUT, "%s must be saved as UTF-8", path);
    config_release(&config);
    buf_release(&text);
    return status;
}

int uploads_add(const struct uploads *uploads, json_t *body, struct error *err)
{
    if (uploads->both.count) {
        json_t *both = uploads_read_patches(&uploads->both, err);
        if (!both)
            return -1;
        json_object_set_new(body, "both", both);
    }
    return uploads->config ? add_config(uploads->config, body, err) : 0;
}
