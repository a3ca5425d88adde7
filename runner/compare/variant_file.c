#include "runner/compare/variant_file.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/file.h"
#include "common/base/text.h"
#include "runner/config/config.h"
#include "runner/config/fields.h"

#define NAME_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

static int read_settings(struct loading *loading, const char *key, const struct node *value,
                         void *target)
{
    if (value->kind != NODE_MAP && value->kind != NODE_NULL)
        return document_fail(loading->document, value->line,
                             "%s must be a map, such as {CC: clang}", key);
    for (size_t at = 0; at < value->count; at += 2) {
        const struct node *name = value->items[at], *setting = value->items[at + 1];
        if (!*name->text || name->text[strspn(name->text, NAME_LETTERS)])
            return document_fail(loading->document, name->line,
                                 "%s: \"%.80s\" is not a variable's name; write NAME: VALUE", key,
                                 name->text);
        if (text_starts_with(name->text, "TARE_"))
            return document_fail(loading->document, name->line,
                                 "%s: variables that start with TARE_ are Tare's own", key);
        if (!setting->text)
            return document_fail(loading->document, setting->line, "%s: %s takes one value", key,
                                 name->text);
        strlist_adopt(target, str_format("%s=%s", name->text, setting->text));
    }
    return 0;
}

static int read_patches(struct loading *loading, const char *key, const struct node *value,
                        void *target)
{
    struct document *document = loading->document;
    const char *slash = strrchr(document->name, '/');
    struct strlist names = {0};
    int status = field_texts(loading, key, value, &names);
    for (size_t i = 0; i < names.count && !status; i++) {
        int folder_bytes = slash && *names.items[i] != '/' ? (int)(slash + 1 - document->name) : 0;
        char *path = str_format("%.*s%s", folder_bytes, document->name, names.items[i]);
        if (patch_series_read_file(target, path, document->err))
            status = document_blame(document, value->line);
        free(path);
    }
    strlist_release(&names);
    return status;
}

static const struct field variant_fields[] = {
    {"name", NULL, 0},
    {"rev", field_text, offsetof(struct variant, rev)},
    {"patch", read_patches, offsetof(struct variant, patches)},
    {"build", field_text, offsetof(struct variant, build)},
    {"env", read_settings, offsetof(struct variant, env)},
    {"run_env", read_settings, offsetof(struct variant, run_env)},
    {0},
};

static int read_variant(struct loading *loading, const struct node *entry,
                        struct variants *variants)
{
    struct document *document = loading->document;
    const struct node *name = entry->kind == NODE_MAP ? node_get(entry, "name") : NULL;
    if (!name)
        return document_fail(document, entry->line, "a variant needs a name, as in {name: gcc}");
    const char *text = field_scalar(loading, "name", name);
    if (!text)
        return -1;
    struct variant *variant = variants_add(variants, text, document->err);
    return variant ? fields_read(loading, "a variant", entry, variant_fields, variant)
                   : document_blame(document, name->line);
}

static int read_document(struct document *document, struct variants *variants)
{
    static const struct field top_fields[] = {{"variants", NULL, 0}, {0}};
    struct loading loading = {.document = document};
    if (document->root && fields_read(&loading, "the top level", document->root, top_fields, NULL))
        return -1;
    const struct node *entries = node_get(document->root, "variants");
    if (!entries || entries->kind != NODE_LIST || entries->count < 2)
        return document_fail(document, entries ? entries->line : 1,
                             "\"variants\" must list at least two, the baseline first, as in\n"
                             "variants:\n  - {name: gcc}\n  - {name: clang, env: {CC: clang}}");
    for (size_t i = 0; i < entries->count; i++)
        if (read_variant(&loading, entries->items[i], variants))
            return -1;
    return 0;
}

int variants_read_file(struct variants *variants, const char *path, struct error *err)
{
    struct buf text = {.limit = CONFIG_LIMIT_BYTES};
    struct document document = {.name = path, .err = err};
    bool failed = file_read(path, &text, err) ||
                  document_parse(&document, buf_text(&text), text.size) ||
                  read_document(&document, variants);
    document_release(&document);
    buf_release(&text);
    return failed ? -1 : 0;
}

static bool is_patch_file(const char *path)
{
    struct stat info;
    return text_equal(path, "-") || (stat(path, &info) == 0 && !S_ISDIR(info.st_mode));
}

/* "fixes/0002-link.patch" is "0002-link". The caller frees it. */
static char *own_name(const char *what, bool is_patch)
{
    if (!is_patch)
        return str_copy(text_equal(what, VARIANT_WORKING_TREE) ? RUN_WORKING_TREE : what);
    const char *slash = strrchr(what, '/'), *file = slash ? slash + 1 : what;
    const char *dot = strrchr(file, '.');
    return str_slice(file, dot && dot > file ? (size_t)(dot - file) : strlen(file));
}

int variants_read_word(struct variants *variants, const char *word, struct error *err)
{
    const char *equals = is_patch_file(word) ? NULL : strchr(word, '=');
    const char *what = equals ? equals + 1 : word;
    if (!*what)
        return error_set(err, ERROR_INPUT, "\"%s\" names no patch or revision", word);
    bool is_patch = is_patch_file(what);
    char *name = equals ? str_slice(word, (size_t)(equals - word)) : own_name(what, is_patch);
    struct variant *variant = variants_add(variants, name, err);
    free(name);
    if (!variant)
        return -1;
    if (is_patch)
        return patch_series_read_file(&variant->patches, what, err);
    variant->rev = str_copy(what);
    variant->own_config = true;
    return 0;
}
