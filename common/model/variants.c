#include "common/model/variants.h"

#include <stdlib.h>
#include <string.h>
#include <unistr.h>

#include "common/base/strmap.h"
#include "common/base/text.h"
#include "common/model/run_json.h"

int variant_name_check(const struct strlist *taken, const char *name, struct error *err)
{
    size_t length = strlen(name);
    if (taken->count == VARIANT_LIMIT)
        return error_set(err, ERROR_INPUT, "a table has at most %d variants, with the baseline",
                         VARIANT_LIMIT);
    if (!length || length > VARIANT_NAME_BYTES || strpbrk(name, "\n\r\t\033") ||
        u8_check((const uint8_t *)name, length))
        return error_set(err, ERROR_INPUT,
                         "a variant's name must be one line of UTF-8, of 1 to %d bytes, not \"%s\"",
                         VARIANT_NAME_BYTES, name);
    for (size_t i = 0; i < taken->count; i++)
        if (text_equal(taken->items[i], name))
            return error_set(err, ERROR_INPUT, "two variants are named \"%s\"%s", name,
                             i ? "" : ", one of them the baseline");
    return 0;
}

void variant_rows_init(struct variant_rows *rows, const struct variant_runs *table)
{
    struct strmap by_name = {0};
    *rows = (struct variant_rows){0};
    for (size_t column = 0; column < table->count; column++) {
        const struct run *run = &table->runs[column];
        for (size_t i = 0; i < run->result_count; i++) {
            const struct result *result = &run->results[i];
            size_t index = rows->count;
            if (!strmap_get(&by_name, result->name, &index)) {
                strmap_put(&by_name, result->name, index);
                *MEM_PUSH(rows->items, rows->count) =
                    (struct variant_row){result, mem_new(table->count, sizeof(struct result *))};
            }
            rows->items[index].results[column] = result;
        }
    }
    strmap_release(&by_name);
}

void variant_rows_release(struct variant_rows *rows)
{
    for (size_t i = 0; i < rows->count; i++)
        free(rows->items[i].results);
    free(rows->items);
    *rows = (struct variant_rows){0};
}

json_t *variant_runs_to_json(const struct variant_runs *table, bool raw)
{
    json_t *runs = json_array();
    for (size_t i = 0; i < table->count; i++)
        json_array_append_new(runs, run_to_json(&table->runs[i], raw));
    return json_pack("{so so}", "baseline", json_text(table->baseline), "variants", runs);
}

int variant_runs_from_json(struct variant_runs *table, const json_t *object, struct error *err)
{
    const json_t *runs = json_object_get(object, "variants");
    table->baseline = str_copy(json_get_text(object, "baseline"));
    if (!table->baseline || !json_array_size(runs) || json_array_size(runs) >= VARIANT_LIMIT)
        return error_set(err, ERROR_INPUT,
                         "a table of variants needs a \"baseline\" and 1 to %d \"variants\"",
                         VARIANT_LIMIT - 1);
    for (size_t i = 0; i < json_array_size(runs); i++) {
        struct run *run = MEM_PUSH(table->runs, table->count);
        if (run_from_json(run, json_array_get(runs, i), err))
            return error_wrap(err, "variant %zu", i + 1);
        if (!run->variant)
            return error_set(err, ERROR_INPUT, "variant %zu needs its name in \"variant\"", i + 1);
    }
    return 0;
}

void variant_runs_release(struct variant_runs *table)
{
    for (size_t i = 0; i < table->count; i++)
        run_release(&table->runs[i]);
    free(table->runs);
    free(table->baseline);
    *table = (struct variant_runs){0};
}
