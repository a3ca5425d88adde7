#include "verdict/stats/cell_variance.h"

#include <math.h>
#include <stdlib.h>

#include "verdict/stats/allocate.h"

#define DEVIATIONS 2.5

struct cell {
    double count, sum;
};

/* The warm-up and each check pair have a cell of their own, numbered down from UINT32_MAX. */
static bool counts(const struct pair *pair)
{
    return !pair->as_built && pair->base > 0 && pair->head > 0 && pair->cell <= INT32_MAX;
}

bool cells_differ(const struct pair *pairs, size_t count)
{
    size_t size = 1;
    for (size_t i = 0; i < count; i++)
        if (counts(&pairs[i]) && pairs[i].cell >= size)
            size = (size_t)pairs[i].cell + 1;
    struct cell *cells = allocate(size, sizeof *cells), all = {0};
    double squares = 0, cell_squares = 0, cell_count = 0;
    for (size_t i = 0; i < count; i++) {
        if (!counts(&pairs[i]))
            continue;
        double ratio = log(pairs[i].head / pairs[i].base);
        cells[pairs[i].cell].count++;
        cells[pairs[i].cell].sum += ratio;
        squares += ratio * ratio;
    }
    for (const struct cell *cell = cells; cell < cells + size; cell++) {
        cell_count += cell->count > 0;
        cell_squares += cell->count > 0 ? cell->sum * cell->sum / cell->count : 0;
        all.count += cell->count;
        all.sum += cell->sum;
    }
    free(cells);
    double between_freedom = cell_count - 1, within_freedom = all.count - cell_count;
    if (between_freedom < 1 || within_freedom < 1)
        return false;
    double between = (cell_squares - all.sum * all.sum / all.count) / between_freedom;
    double within = fmax(squares - cell_squares, 1e-12) / within_freedom;
    return between > within * exp(DEVIATIONS * sqrt(2 / between_freedom + 2 / within_freedom));
}
