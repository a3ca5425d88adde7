#include "common/report/grid.h"

#include <math.h>
#include <stdlib.h>

#include "common/report/figures.h"
#include "common/report/wording.h"

/* Names and units are the user's. */
static void clean(struct grid_row *row)
{
    for (int column = 0; column < GRID_COLUMNS; column++) {
        char *text = buf_take(&row->cells[column]);
        wording_line(&row->cells[column], text);
        free(text);
    }
}

void grid_row_init_titles(struct grid_row *row, const struct run *run)
{
    char *head = wording_side_title(run, SIDE_HEAD), *base = wording_side_title(run, SIDE_BASE);
    const char *titles[GRID_COLUMNS] = {"benchmark", head, base,       "compare",     "interval",
                                        "change",    "",   "as built", "peak memory", "verdict"};
    *row = (struct grid_row){0};
    for (int column = 0; column < GRID_COLUMNS; column++)
        buf_puts(&row->cells[column], titles[column]);
    clean(row);
    free(head);
    free(base);
}

void grid_row_init_result(struct grid_row *row, const struct result *result)
{
    struct buf sides[SIDE_COUNT] = {0}, *cells = row->cells;
    int decimals = figures_decimals(result);
    figures_sides(sides, result);
    *row = (struct grid_row){
        .cells = {[GRID_HEAD] = sides[SIDE_HEAD], [GRID_BASE] = sides[SIDE_BASE]}};
    buf_puts(&cells[GRID_NAME], result->name);
    figures_percent(&cells[GRID_COMPARE], result->interval.compare, decimals);
    if (result->exact && !isnan(result->head - result->base))
        buf_puts(&cells[GRID_INTERVAL], "exact");
    else
        figures_bounds(&cells[GRID_INTERVAL], &result->interval, decimals);
    figures_change(&cells[GRID_CHANGE], result);
    figures_change_bounds(&cells[GRID_CHANGE_BOUNDS], result);
    figures_quantity(&cells[GRID_MEMORY], result->peak_bytes[SIDE_HEAD], "B");
    if (isfinite(result->peak_bytes[SIDE_BASE])) {
        buf_puts(&cells[GRID_MEMORY], " vs ");
        figures_quantity(&cells[GRID_MEMORY], result->peak_bytes[SIDE_BASE], "B");
    }
    bool rough = figures_is_rough(&result->as_built);
    buf_puts(&cells[GRID_AS_BUILT], rough ? "~" : "");
    figures_percent(&cells[GRID_AS_BUILT], result->as_built.compare,
                    rough ? 0 : figures_interval_decimals(&result->as_built));
    wording_verdict(&cells[GRID_VERDICT], result);
    clean(row);
}

void grid_row_init_group(struct grid_row *row, const struct group *group)
{
    int decimals = figures_interval_decimals(&group->interval);
    *row = (struct grid_row){0};
    buf_puts(&row->cells[GRID_NAME], group->name);
    figures_percent(&row->cells[GRID_COMPARE], group->interval.compare, decimals);
    /* Its results may differ in unit, so it has no change; its bounds stand beside compare. */
    figures_bounds_in_brackets(&row->cells[GRID_CHANGE], &group->interval, decimals);
    buf_printf(&row->cells[GRID_VERDICT], "geomean of %d", group->results);
    clean(row);
}

void grid_row_release(struct grid_row *row)
{
    for (int column = 0; column < GRID_COLUMNS; column++)
        buf_release(&row->cells[column]);
}

bool grid_has_as_built(const struct run *run)
{
    for (size_t i = 0; i < run->result_count; i++)
        if (isfinite(run->results[i].as_built.compare))
            return true;
    return false;
}

bool grid_shows(const struct run *run, enum grid_column column,
                const struct report_options *options)
{
    if (column == GRID_AS_BUILT)
        return options->verbose && grid_has_as_built(run);
    return column == GRID_MEMORY ? options->memory : column != GRID_INTERVAL;
}

bool grid_aligns_right(enum grid_column column)
{
    return column != GRID_NAME && column != GRID_CHANGE_BOUNDS && column != GRID_VERDICT;
}
