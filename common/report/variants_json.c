#include "common/report/variants_json.h"

#include "common/report/standings.h"

json_t *variants_report_to_json(const struct variant_runs *table, bool raw, bool no_gate)
{
    struct buf headline = {0};
    struct standings standings;
    standings_init(&standings, table);
    standings_headline(&headline, &standings, no_gate);
    json_t *object = variant_runs_to_json(table, raw);
    json_object_set_new(object, "ranking", ranking_to_json(table));
    json_object_set_new(object, "gated", json_boolean(!no_gate));
    json_object_set_new(object, "headline", json_text(headline.data));
    standings_release(&standings);
    buf_release(&headline);
    return object;
}
