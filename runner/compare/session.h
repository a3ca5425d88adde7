/* The comparisons that one command makes, and what they share: the cache, the sandbox, the builds
 * and the measuring loop. An ordinary run is a session of one comparison. A table has one for each
 * variant, against the same base. */
#ifndef TARE_RUNNER_COMPARE_SESSION_H
#define TARE_RUNNER_COMPARE_SESSION_H

#include "runner/compare/compare.h"

struct comparison {
    struct run *run; /* once that is finished, the comparison takes no further part */
    struct source_options source;
    struct sides sides;
    struct workspace workspaces[SIDE_COUNT];
    struct measurements measurements;
};

struct session {
    struct compare_options options; /* with the seed and the layouts settled */
    struct comparison *items;
    size_t count;
    enum side first_side; /* the head, if the base is not to be built */
    bool layouts_apart;

    struct activity activity;
    cpu_set_t cpus;
    struct cache cache;
    struct sandbox sandbox;
    bool sandboxed;
    struct source *source; /* or NULL */
    struct builds builds;
    struct spawner **spawners; /* one for each build; without a sandbox, only the first */
};

#define FOR_EACH_UNFINISHED(each, session)                                                         \
    for (struct comparison * (each) = (session)->items;                                            \
         (each) < (session)->items + (session)->count; (each)++)                                   \
        if (!run_is_finished((each)->run))

/* Starts a comparison for each of the zeroed `runs`. The session must not move. */
void session_init(struct session *session, const struct compare_options *options, struct run *runs,
                  size_t count, struct runlog *log);
/* Makes the scratch folder and the sandbox. */
int session_open(struct session *session, struct error *err);
/* Room for one more build, which the session will release. */
struct build *session_new_build(struct session *session);
/* Makes one of the session's builds the place where a side runs. `variant` may be NULL. */
int session_use_build(struct session *session, struct workspace *workspace,
                      const struct build *build, const struct variant *variant, struct error *err);
/* Measures the unfinished comparisons together, and finishes them. Returns -1 if it was stopped. */
int session_measure(struct session *session, struct error *err);
/* Fails one comparison; the others go on. */
void session_fail_one(struct session *session, struct comparison *comparison,
                      const struct error *err);
/* Fails every comparison that is unfinished or was cut short. */
void session_fail(struct session *session, struct error *err);
/* Ends all its processes. The runs stay the caller's. */
void session_release(struct session *session);

#endif
