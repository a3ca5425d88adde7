/* Collects the figures of one output by commit and name. The repetitions of a name become one
 * reading, their median, which keeps them as its spread. `struct collector collector = {0}` is
 * ready to use. */
#ifndef TARE_RUNNER_FORMATS_COLLECTOR_H
#define TARE_RUNNER_FORMATS_COLLECTOR_H

#include "common/base/strlist.h"
#include "common/base/strmap.h"
#include "runner/formats/format.h"

struct figure {
    const char *scope; /* package or suite, or NULL; prefixed if several have this name */
    const char *name;
    const char *subname; /* of a secondary figure, named NAME/SUBNAME; or NULL */
    const char *unit;    /* may be NULL with `error` */
    double value;
    enum better better; /* BETTER_UNKNOWN: the unit says */
    bool incidental;    /* a by-product; dropped if NaN or negative */
    int rank;           /* among figures of one name, only those of the highest rank count */
    const char *error;  /* outranks any value */
    const struct spread *spread; /* what the value summarises, if the harness says; or NULL */
};

struct collector {
    bool normalise;     /* see unit_normalise */
    enum better better; /* of every figure, if known */
    size_t added;

    struct figure_values *items;
    size_t count;
    struct strmap keys;         /* to indexes of items */
    struct strmap scopes;       /* from a name to the hash of its one scope, or to 0 */
    struct strlist units;       /* as each was first spelled */
    struct strmap unit_indexes; /* from a unit in lower case */

    struct history history; /* the commits, still without readings */
    struct strmap commits;
    size_t commit;
};

/* The figures added from now on belong to `commit`. `subject` may be NULL and `date_ms` 0. */
void collector_select_commit(struct collector *collector, const char *commit, int64_t date_ms,
                             const char *subject);
/* `line` is 0 if unknown. Fails if the name already has a unit of another kind. */
int collector_add(struct collector *collector, const struct figure *figure, int line,
                  struct error *err);
/* Moves the readings to the zeroed `out`, in the order of first appearance. */
void collector_summarise(struct collector *collector, struct history *out);
void collector_release(struct collector *collector);

#endif
