/* One side's built checkout, taken from the cache or made now, and the executor that runs it. */
#ifndef TARE_RUNNER_BUILD_BUILD_H
#define TARE_RUNNER_BUILD_BUILD_H

#include "runner/build/cache.h"
#include "runner/build/inputs.h"
#include "runner/config/config.h"
#include "runner/exec/spawner.h"
#include "runner/layouts/pool.h"
#include "runner/source/checkout.h"

/* Every key is this long, so the two sides' paths are too. */
#define BUILD_KEY_LENGTH 16

struct build {
    char key[BUILD_KEY_LENGTH + 1];
    char *dir; /* the host's path; a project can write only to `side_dir`, below it */
    char *side_dir;
    char *checkout, *links, *scratch; /* as its executor sees them */
    char *work_dir;                   /* likewise; the folder of tare.yml, where commands start */
    bool command_failed;              /* why build_init failed: `build` ran, and did not succeed */
    char *tree, *cache_root;
    char *clone_dir;       /* the user's working tree, or NULL */
    struct strlist linked; /* the paths that `link:` has copied into the checkout */
    bool sandboxed;
    struct inputs inputs;
    struct strlist env; /* changes for all that runs in it, which keep to its own files */
    struct executor *executor;
    struct helper *helper;
    struct pool *pool;
};

struct build_options {
    const char *title; /* of the side, for messages */
    const struct checkout *checkout;
    enum side side;
    const struct config *config;
    const struct strlist *settings; /* a variant's, as for variables_add_settings; or NULL */
    bool layouts;                   /* record link commands, to repeat them for layouts */
    const struct build *other;      /* the other side's, if made: the two never share a folder */
    uint64_t layout_seed;
    struct cache *cache;
    struct source *source;
    const struct sandbox *sandbox; /* or NULL */
    const char *project;           /* sandboxed builds of two projects share nothing */
    const cpu_set_t *cpus;
};

/* The key that build_init would give it. Builds with the same key are interchangeable. */
void build_key(const struct build_options *options, char key[BUILD_KEY_LENGTH + 1]);
/* Fills the zeroed `build`, which the caller releases either way. */
int build_init(struct build *build, const struct build_options *options, struct activity *activity,
               struct error *err);
/* Like build_init, for commands that run in the current folder, with nothing checked out or built.
 */
int build_init_here(struct build *build, const struct cache *cache, struct activity *activity,
                    struct error *err);
void build_release(struct build *build);

#endif
