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
    const char *titles[GRID_COLUMNS] = {"benchmark",
                                        wording_side_title(run, SIDE_HEAD),
                                        wording_side_title(run, SIDE_BASE),
                                        "compare",
                                        "interval",
                                        "change",
                                        "as built",
                                        "verdict"};
    *row = (struct grid_row){0};
    for (int column = 0; column < GRID_COLUMNS; column++)
        buf_puts(&row->cells[column], titles[column]);
    clean(row);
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
    figures_bounds(&row->cells[GRID_INTERVAL], &group->interval, decimals);
    buf_printf(&row->cells[GRID_VERDICT], "geomean of %d", group->results);
    clean(row);
}

void grid_row_release(struct grid_row *row)
{
    for (int column = 0; column < GRID_COLUMNS; column++)
        buf_release(&row->cells[column]);
}

bool grid_shows(const struct run *run, enum grid_column column)
{
    if (column != GRID_AS_BUILT)
        return true;
    for (size_t i = 0; i < run->result_count; i++)
        if (isfinite(run->results[i].as_built.compare))
            return true;
    return false;
}

bool grid_aligns_right(enum grid_column column)
{
    return column != GRID_NAME && column != GRID_VERDICT;
}
