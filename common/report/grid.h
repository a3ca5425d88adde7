/* The head-against-base table as cells of text, which each form lays out in its own way. */
#ifndef TARE_COMMON_REPORT_GRID_H
#define TARE_COMMON_REPORT_GRID_H

#include "common/report/report.h"

enum grid_column {
    GRID_NAME,
    GRID_HEAD,
    GRID_BASE,
    GRID_COMPARE,
    GRID_INTERVAL, /* of compare; only JUnit has it */
    GRID_CHANGE,
    GRID_CHANGE_BOUNDS, /* shares its title with the change */
    GRID_AS_BUILT,
    GRID_MEMORY,
    GRID_VERDICT,
    GRID_COLUMNS
};

/* A cell is one clean line; it is empty where its figure does not apply. */
struct grid_row {
    struct buf cells[GRID_COLUMNS];
};

void grid_row_init_titles(struct grid_row *row, const struct run *run);
void grid_row_init_result(struct grid_row *row, const struct result *result);
void grid_row_init_group(struct grid_row *row, const struct group *group);
void grid_row_release(struct grid_row *row);

bool grid_has_as_built(const struct run *run);
/* Whether a table for people has the column. */
bool grid_shows(const struct run *run, enum grid_column column,
                const struct report_options *options);
bool grid_aligns_right(enum grid_column column);

#endif
