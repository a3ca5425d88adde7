#include "common/report/families.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/strmap.h"
#include "common/base/text.h"

/* 8, 2048, "64kB" and "4MB" as numbers; NAN for a word. */
static double magnitude(const char *value)
{
    static const char multiples[] = "kmgt";
    char *end = NULL;
    double number = strtod(value, &end);
    if (!isdigit((unsigned char)value[*value == '-']))
        return NAN;
    end += *end == ' ';
    const char *multiple = *end ? strchr(multiples, tolower((unsigned char)*end)) : NULL;
    if (multiple) {
        number *= pow(1024, (double)(multiple - multiples + 1));
        end += 1 + (tolower((unsigned char)end[1]) == 'i');
    }
    end += tolower((unsigned char)*end) == 'b';
    return *end ? NAN : number;
}

static const char *value_of(const struct result *result, const char *param)
{
    for (size_t i = 0; i < result->param_count; i++)
        if (text_equal(result->params[i].name, param))
            return result->params[i].value;
    return NULL;
}

/* Finds the curve of this title among `curves`, or starts it. Takes over `title`. */
static struct curve *curve_named(struct curves *curves, struct strmap *known, char *title)
{
    size_t index = curves->count;
    if (strmap_get(known, title, &index)) {
        free(title);
    } else {
        strmap_put(known, title, index);
        MEM_PUSH(curves->items, curves->count)->title = title;
    }
    return &curves->items[index];
}

/* Sets the parameter to draw along: numbers before words, then the one with most values. Returns
 * whether it is numbers. */
static bool choose_axis(struct curve *family)
{
    const struct result *first = family->points[0].row->first;
    size_t most = 0;
    bool numeric = false;
    for (const struct param *param = first->params; param < first->params + first->param_count;
         param++) {
        struct strmap values = {0};
        bool numbers = true;
        for (size_t i = 0; i < family->count; i++) {
            const char *value = value_of(family->points[i].row->first, param->name);
            numbers &= value && !isnan(magnitude(value));
            strmap_put(&values, value ? value : "", 0);
        }
        numbers &= values.count > 1;
        if (numbers > numeric || (numbers == numeric && values.count > most)) {
            family->param = param->name;
            most = values.count;
            numeric = numbers;
        }
        strmap_release(&values);
    }
    return numeric;
}

static char *title_of(const struct result *result, const char *axis)
{
    struct buf title = {0};
    for (const char *at = result->family; *at; at++) {
        size_t size = strcspn(at + 1, "{}");
        char *key = *at == '{' && at[1 + size] == '}' ? str_slice(at + 1, size) : NULL;
        const char *value = key && !text_equal(key, axis) ? value_of(result, key) : NULL;
        buf_append(&title, value ? value : at, value ? strlen(value) : 1);
        at += value ? size + 1 : 0;
        free(key);
    }
    return buf_take(&title);
}

static int by_order(const void *left, const void *right)
{
    double first = ((const struct curve_point *)left)->order;
    double second = ((const struct curve_point *)right)->order;
    return (first > second) - (first < second);
}

/* Exact figures that all stayed the same would be a flat line that says nothing. */
static bool is_worth_drawing(const struct curve *curve, size_t runs)
{
    size_t drawn = 0;
    bool moves = false;
    for (size_t i = 0; i < curve->count; i++) {
        bool any = false;
        for (size_t run = 0; run < runs; run++) {
            const struct result *result = curve->points[i].row->results[run];
            if (result && isfinite(result->interval.compare)) {
                any = true;
                moves |= !result->exact || result->interval.compare != 100;
            }
        }
        drawn += any;
    }
    return drawn > 1 && moves;
}

static void split_family(struct curves *curves, struct curve *family, size_t runs)
{
    struct curves parts = {0};
    struct strmap known = {0};
    bool numeric = choose_axis(family);
    for (size_t i = 0; i < family->count; i++) {
        const struct variant_row *row = family->points[i].row;
        const char *value = value_of(row->first, family->param);
        struct curve *part = curve_named(&parts, &known, title_of(row->first, family->param));
        part->param = family->param;
        *MEM_PUSH(part->points, part->count) =
            (struct curve_point){row, value ? value : "", numeric ? magnitude(value) : (double)i};
    }
    for (struct curve *part = parts.items; part < parts.items + parts.count; part++) {
        qsort(part->points, part->count, sizeof *part->points, by_order);
        if (is_worth_drawing(part, runs)) {
            *MEM_PUSH(curves->items, curves->count) = *part;
            *part = (struct curve){0};
        }
        for (size_t i = 0; i < part->count; i++)
            *MEM_PUSH(curves->rest, curves->rest_count) = part->points[i].row;
    }
    strmap_release(&known);
    curves_release(&parts);
}

void curves_init(struct curves *curves, const struct standings *standings)
{
    struct curves families = {0};
    struct strmap known = {0};
    *curves = (struct curves){0};
    for (size_t i = 0; i < standings->rows.count; i++) {
        const struct variant_row *row = &standings->rows.items[i];
        if (standings_folds(standings, row))
            continue;
        if (row->first->family && row->first->param_count) {
            struct curve *family = curve_named(&families, &known, str_copy(row->first->family));
            MEM_PUSH(family->points, family->count)->row = row;
        } else {
            *MEM_PUSH(curves->rest, curves->rest_count) = row;
        }
    }
    for (size_t i = 0; i < families.count; i++)
        split_family(curves, &families.items[i], standings->table->count);
    strmap_release(&known);
    curves_release(&families);
}

void curves_release(struct curves *curves)
{
    for (size_t i = 0; i < curves->count; i++) {
        free(curves->items[i].title);
        free(curves->items[i].points);
    }
    free(curves->items);
    free(curves->rest);
}
