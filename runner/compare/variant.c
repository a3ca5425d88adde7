#include "runner/compare/variant.h"

#include <stdlib.h>
#include <string.h>
#include <unistr.h>

#include "common/base/text.h"

static int check_name(const struct variants *variants, const char *name, struct error *err)
{
    size_t length = strlen(name);
    if (variants->count == VARIANT_LIMIT)
        return error_set(err, ERROR_INPUT, "a table has at most %d variants, with the baseline",
                         VARIANT_LIMIT);
    if (!length || length > VARIANT_NAME_BYTES || strpbrk(name, "\n\r\t\033") ||
        u8_check((const uint8_t *)name, length))
        return error_set(err, ERROR_INPUT,
                         "a variant's name must be one line of UTF-8, of 1 to %d bytes, not \"%s\"",
                         VARIANT_NAME_BYTES, name);
    for (size_t i = 0; i < variants->count; i++)
        if (text_equal(variants->items[i].name, name))
            return error_set(err, ERROR_INPUT, "two variants are named \"%s\"%s", name,
                             i ? "" : ", one of them the baseline");
    return 0;
}

struct variant *variants_add(struct variants *variants, const char *name, struct error *err)
{
    if (check_name(variants, name, err))
        return NULL;
    struct variant *variant = MEM_PUSH(variants->items, variants->count);
    variant->name = str_copy(name);
    return variant;
}

void variants_name_runs(const struct variants *variants, struct variant_runs *table)
{
    table->baseline = str_copy(variants->items[0].name);
    for (size_t i = 1; i < variants->count; i++) {
        struct run *run = MEM_PUSH(table->runs, table->count);
        run->variant = str_copy(variants->items[i].name);
        run->sides[SIDE_BASE].name = str_copy(table->baseline);
        run->sides[SIDE_HEAD].name = str_copy(run->variant);
    }
}

bool variant_has_settings(const struct variant *variant)
{
    return variant->build || variant->env.count || variant->run_env.count;
}

const char *variant_setting(const struct variant *variant, const char *name)
{
    const struct strlist *lists[] = {&variant->run_env, &variant->env};
    size_t length = strlen(name);
    for (size_t list = 0; list < COUNT_OF(lists); list++)
        for (size_t i = 0; i < lists[list]->count; i++)
            if (text_starts_with(lists[list]->items[i], name) &&
                lists[list]->items[i][length] == '=')
                return lists[list]->items[i] + length + 1;
    return NULL;
}

char *variant_describe_settings(const struct variant *variant)
{
    const struct strlist *lists[] = {&variant->env, &variant->run_env};
    struct buf text = {0};
    for (size_t list = 0; list < COUNT_OF(lists); list++) {
        for (size_t i = 0; i < lists[list]->count; i++) {
            const char *setting = lists[list]->items[i];
            int length = (int)strcspn(setting, "=") + 1;
            buf_printf(&text, "%s%.*s", text.size ? " " : "", length, setting);
            text_append_quoted(&text, setting + length);
        }
    }
    return text.size ? buf_take(&text) : NULL;
}

void variants_release(struct variants *variants)
{
    for (size_t i = 0; i < variants->count; i++) {
        struct variant *variant = &variants->items[i];
        free(variant->name);
        free(variant->rev);
        patch_series_release(&variant->patches);
        free(variant->build);
        strlist_release(&variant->env);
        strlist_release(&variant->run_env);
    }
    free(variants->items);
    *variants = (struct variants){0};
}
