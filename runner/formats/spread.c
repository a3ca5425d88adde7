#include "runner/formats/spread.h"

#include <math.h>

#include "common/base/text.h"
#include "common/model/percentile.h"
#include "runner/formats/number.h"

static void add_values(struct spread *spread, const json_t *array)
{
    size_t i = 0;
    json_t *item = NULL;
    json_array_foreach (array, i, item)
        if (!json_is_array(item))
            *MEM_PUSH(spread->values, spread->count) =
                json_is_number(item) ? json_number_value(item) : NAN;
}

static double percentile_of_key(const char *key)
{
    double percent = NAN;
    if (text_equal(key, "median"))
        return 50;
    return number_is(key, &percent) ? percent : percentile_in_name(key);
}

void parser_add_summary(struct parser *parser, const struct figure *figure,
                        struct json_spread source)
{
    struct spread spread = {0};
    size_t i = 0;
    const char *key = NULL;
    json_t *item = NULL;
    add_values(&spread, source.values);
    json_array_foreach (source.values, i, item)
        add_values(&spread, item);
    json_object_foreach ((json_t *)source.percentiles, key, item)
        if (json_is_number(item) && !isnan(percentile_of_key(key)) && source.count > 0)
            *MEM_PUSH(spread.stated, spread.stated_count) = (struct stated_percentile){
                percentile_of_key(key), json_number_value(item), source.count};
    struct figure summary = *figure;
    summary.spread = &spread;
    parser_add(parser, &summary);
    spread_release(&spread);
}
