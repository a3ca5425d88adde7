/* One row a result, for spreadsheets and scripts: figures in the result's own unit, under the names
 * that the JSON gives them. New columns go at the end. */
#include <math.h>

#include "common/base/csv.h"
#include "common/report/report.h"
#include "common/report/standings.h"

static const char titles[] =
    "name,unit,better,base,head,change,compare,low,high,pairs,layouts,verdict,gate,exact,threshold,"
    "as_built,layout_effect,tail,could_see,budget_needed_s,base_cpu_ms,head_cpu_ms,base_peak_bytes,"
    "head_peak_bytes,base_commit,head_commit,error,note";

static void put_percent(struct buf *out, double percent)
{
    csv_put_figure(out, round(percent * 1e4) / 1e4);
}

static void put_result(struct buf *out, const struct run *run, const struct result *result)
{
    csv_put_text(out, result->name);
    csv_put_text(out, result->unit);
    csv_put_text(out, better_name(result->better));
    csv_put_figure(out, result->base);
    csv_put_figure(out, result->head);
    put_percent(out, result->change);
    put_percent(out, result->interval.compare);
    put_percent(out, result->interval.low);
    put_percent(out, result->interval.high);
    csv_put_figure(out, result->pairs);
    csv_put_figure(out, result->layouts);
    csv_put_text(out, verdict_names[result->verdict]);
    csv_put_flag(out, result->gate);
    csv_put_flag(out, result->exact);
    csv_put_figure(out, result->threshold);
    put_percent(out, result->as_built.compare);
    csv_put_flag(out, result->layout_effect);
    csv_put_flag(out, result->tail);
    put_percent(out, result->could_see);
    csv_put_figure(out, result->budget_needed_s);
    for (int side = 0; side < SIDE_COUNT; side++)
        csv_put_figure(out, result->cpu_ms[side]);
    for (int side = 0; side < SIDE_COUNT; side++)
        csv_put_figure(out, result->peak_bytes[side]);
    for (int side = 0; side < SIDE_COUNT; side++)
        csv_put_text(out, run->sides[side].commit);
    csv_put_text(out, result->error);
    csv_put_text(out, result->note);
}

void report_csv(struct buf *out, const struct run *run, const struct report_options *options)
{
    (void)options;
    buf_printf(out, "%s\n", titles);
    for (size_t i = 0; i < run->result_count; i++) {
        put_result(out, run, &run->results[i]);
        csv_end_row(out);
    }
}

static void put_variant(struct buf *out, const struct variant_runs *table, size_t index,
                        const struct result *result, enum rank rank)
{
    put_result(out, &table->runs[index], result);
    csv_put_text(out, table->runs[index].variant);
    csv_put_text(out, table->baseline);
    csv_put_text(out, rank_names[rank]);
    csv_end_row(out);
}

/* A variant that gave no result has a failed row without a name, so that it is not overlooked. */
void report_variants_csv(struct buf *out, const struct variant_runs *table,
                         const struct report_options *options)
{
    (void)options;
    struct standings standings;
    standings_init(&standings, table);
    buf_printf(out, "%s,variant,baseline,rank\n", titles);
    for (size_t row = 0; row < standings.rows.count; row++)
        for (size_t i = 0; i < table->count; i++)
            if (standings.rows.items[row].results[i])
                put_variant(out, table, i, standings.rows.items[row].results[i],
                            standings.ranks[row][i + 1]);
    for (size_t i = 0; i < table->count; i++) {
        struct result nothing;
        result_init(&nothing, NULL);
        nothing.error = table->runs[i].error;
        if (!table->runs[i].result_count)
            put_variant(out, table, i, &nothing, RANK_UNMEASURED);
    }
    standings_release(&standings);
}
