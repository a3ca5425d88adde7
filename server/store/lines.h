/* The queue as lines: the runs of one project that the same runners can take, by falling priority
 * and then oldest first. Held runs stand in none. Reading the lines costs the same however long
 * they are. */
#ifndef TARE_SERVER_STORE_LINES_H
#define TARE_SERVER_STORE_LINES_H

#include <stddef.h>
#include <stdint.h>

#include "server/store/store.h"

struct waiting_run {
    int64_t id;
    int priority;
};

struct line {
    int64_t project_id;
    char *labels;
    bool untrusted;
    struct waiting_run first;
    int64_t last_turn, passed; /* as in the table `turns` */
    bool open;                 /* the caller's: it takes part in the choice */
};

struct lines {
    struct line *items; /* those of a project stand together */
    size_t count;
    int64_t last_turn; /* of all lines, the empty ones too */
};

/* Fills the zeroed `lines` with those of one project or (with 0) of all. */
void lines_load(struct store *store, int64_t project_id, struct lines *lines);
/* Inside a transaction: stores the turns of the open lines. */
void lines_write_turns(struct store *store, const struct lines *lines);
void lines_release(struct lines *lines);

/* Returns the first `most` runs of a line (-1: all), in an array that the caller frees. */
struct waiting_run *line_runs(struct store *store, const struct line *line, int64_t most,
                              size_t *count);
int64_t line_length(struct store *store, const struct line *line);
/* Returns the ids of a project's oldest held runs, in an array that the caller frees. */
int64_t *lines_held_runs(struct store *store, int64_t project_id, int64_t most, size_t *count);

#endif
