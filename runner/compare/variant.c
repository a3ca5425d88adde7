#include "runner/compare/variant.h"

#include <stdlib.h>
#include <string.h>
#include <unistr.h>

#include "common/base/text.h"
#include "common/model/variants.h"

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
