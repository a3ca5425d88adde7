#include "common/report/remarks.h"

#include <math.h>
#include <stdlib.h>

#include "common/base/strmap.h"
#include "common/report/figures.h"

void remarks_on_result(struct buf *out, const struct result *result)
{
    size_t start = out->size;
    if (result->tail)
        buf_puts(out, "Only some processes got worse (the tail), so its figures are plain means. ");
    if (result->layout_effect) {
        int decimals = figures_interval_decimals(&result->as_built);
        buf_puts(out, "Layout effect: the binaries as built compare at ");
        figures_percent(out, result->as_built.compare, decimals);
        buf_putc(out, ' ');
        figures_bounds_in_brackets(out, &result->as_built, decimals);
        buf_puts(out, ", but the average over layouts shows no such change. ");
    }
    if (!isnan(result->head - result->base) && isnan(result->change) &&
        result->head != result->base)
        buf_puts(out, result->base == 0 || result->head == 0
                          ? "One side is zero, so the difference decides. "
                          : "The sides have no ratio, so the difference decides. ");
    if (result->note)
        buf_printf(out, "%s%s", out->size > start ? "Also, " : "", result->note);
    else if (out->size > start)
        buf_truncate(out, out->size - 1);
}

void remarks_init(struct remarks *remarks, const struct run *run)
{
    struct strmap known = {0};
    *remarks = (struct remarks){.items = mem_new(run->result_count + 1, sizeof *remarks->items)};
    for (size_t i = 0; i < run->result_count; i++) {
        struct buf text = {0};
        remarks_on_result(&text, &run->results[i]);
        if (!text.size)
            continue;
        size_t index = remarks->count;
        if (!strmap_get(&known, text.data, &index)) {
            strmap_put(&known, text.data, index);
            remarks->items[remarks->count++].text = buf_take(&text);
        }
        struct remark *remark = &remarks->items[index];
        buf_printf(&remark->subject, "%s%s", remark->results++ ? ", " : "", run->results[i].name);
        buf_release(&text);
    }
    if (run->result_count > 1 && remarks->items[0].results == run->result_count) {
        buf_truncate(&remarks->items[0].subject, 0);
        buf_puts(&remarks->items[0].subject, "Every result");
    }
    strmap_release(&known);
}

void remarks_release(struct remarks *remarks)
{
    for (size_t i = 0; i < remarks->count; i++) {
        buf_release(&remarks->items[i].subject);
        free(remarks->items[i].text);
    }
    free(remarks->items);
    *remarks = (struct remarks){0};
}
