/* How a run gets into the queue, and out of it unmeasured. All that writes here belongs inside a
 * transaction. */
#ifndef TARE_SERVER_STORE_QUEUE_H
#define TARE_SERVER_STORE_QUEUE_H

#include "common/base/crypto.h"
#include "common/model/run.h"
#include "server/store/projects.h"
#include "server/store/variants.h"

#define QUEUE_LIMIT 10000 /* queued runs of one project */
#define MOST_CLASSES 8    /* of machines, for one project */

enum origin {
    ORIGIN_PUSH,
    ORIGIN_API, /* the gate or the API */
    ORIGIN_PATCH,
    ORIGIN_PULL, /* a forge's pull or merge request */
    ORIGIN_BACKFILL,
    ORIGIN_ANCHOR,
    ORIGIN_BISECT,
    ORIGIN_VARIANTS, /* a table of them; see variants.h */
    ORIGIN_COUNT
};

extern const char *const origin_names[ORIGIN_COUNT];

/* What to compare. An order owns nothing. */
struct order {
    enum origin origin;
    const char *commits[SIDE_COUNT], *subjects[SIDE_COUNT];
    bool against_parent;          /* the base is the head's first parent */
    double threshold;             /* NAN: as tare.yml says */
    const char *filters;          /* a glob a line, or NULL */
    const char *inputs;           /* JSON, or NULL */
    struct table_columns columns; /* of ORIGIN_VARIANTS, whose two commits are the same */
    const char *title, *branch;
    int64_t parent_id;
    bool again;         /* do not join a run of the same comparison */
    const char *labels; /* one machine class; NULL for each of the project's */
    /* It compares all benchmarks with the head's usual base, so its status is posted. A push or a
     * pull request is always official, unless it repeats a run. */
    bool official;
    /* A fork's code or an upload. It is held, unless it is approved or the project lets it run. */
    bool untrusted;
    const char *approved_by, *submitted_by;
};

/* An order for one machine class. */
struct placing {
    const struct project *project;
    const struct order *order;
    const char *labels;
    char comparison[CRYPTO_HEX_SIZE]; /* a hash of all that decides what is measured and how */
    int priority;
    bool held;
};

/* The newest run of the same comparison, or 0. A trusted order never finds a run that was started
 * as untrusted. */
int64_t queue_find(struct store *store, const struct placing *placing, bool failed_too,
                   bool cancelled_too);
int64_t queue_insert(struct store *store, const struct placing *placing);
/* Gives an unfinished run the order's priority if that is higher, and any branch or title it lacks.
 */
void queue_join(struct store *store, const struct placing *placing, int64_t id);
/* Makes a queued run trusted, so that it needs no approval. */
void queue_trust(struct store *store, int64_t id);
void queue_make_official(struct store *store, int64_t id);
bool queue_is_held(struct store *store, int64_t id);
/* Each returns false if the run's state does not allow it. `who` is NULL for the server itself. */
bool queue_approve(struct store *store, int64_t id, const char *who);
bool queue_cancel(struct store *store, int64_t id, const char *who, const char *why);

/* Returns how many more runs the project may queue, and puts into `err` what to say if that is too
 * few. */
int64_t queue_room(struct store *store, const struct project *project, struct error *err);
int64_t queue_count(struct store *store, int64_t project_id, enum run_state state);
int64_t queue_count_held(struct store *store, int64_t project_id);
bool queue_has_commit(struct store *store, int64_t project_id, const char *head);

#endif
