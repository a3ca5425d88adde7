#include "runner/compare/variant.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/text.h"

struct variant *variants_add(struct variants *variants, const char *name, struct error *err)
{
    struct strlist taken = {0};
    for (size_t i = 0; i < variants->count; i++)
        strlist_add(&taken, variants->items[i].name);
    int refused = variant_name_check(&taken, name, err);
    strlist_release(&taken);
    if (refused)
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
