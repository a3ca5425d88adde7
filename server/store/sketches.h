/* A track's small chart, kept ready so that a page of hundreds reads a row for each. The blob holds
 * little-endian doubles: `chained`, `latest`, then a value and a mark for each point. */
#ifndef TARE_SERVER_STORE_SKETCHES_H
#define TARE_SERVER_STORE_SKETCHES_H

#include <stddef.h>
#include <stdint.h>

#include "server/store/store.h"

#define SKETCH_POINTS 60
#define NO_MARK (-1)

struct sketch {
    const char *unit;
    int64_t total, newest; /* all of the track's points; the last one's position on the line */
    bool chained;
    double latest; /* the newest raw value */
    size_t count;
    double values[SKETCH_POINTS];
    double marks[SKETCH_POINTS]; /* the `compare` of a change at that point, or NO_MARK */
};

/* Also takes `stale`, as it was when the track was read, off the track's count of changes. */
void sketch_store(struct store *store, int64_t track_id, int64_t stale,
                  const struct sketch *sketch);

typedef void sketch_visitor(const char *machine, const struct sketch *sketch, int64_t open_alerts,
                            void *context);
/* Visits a series' chart on `machine`, or with NULL on the one with the newest point, if it has
 * one.
 */
void sketch_visit(struct store *store, int64_t series_id, const char *machine,
                  sketch_visitor *visit, void *context);

typedef void machine_visitor(const char *name, const char *cpu, void *context);
/* Visits the machines on which a project has charts, the one with the newest point first. */
void sketch_machines(struct store *store, int64_t project_id, machine_visitor *visit,
                     void *context);

#endif
