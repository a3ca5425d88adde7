/* What a run compares: each side's commit, tree and tare.yml. */
#ifndef TARE_RUNNER_COMPARE_SIDES_H
#define TARE_RUNNER_COMPARE_SIDES_H

#include "runner/compare/variant.h"
#include "runner/config/config.h"
#include "runner/source/checkout.h"

/* NULL means the default. */
struct source_options {
    const char *repo_dir;
    const char *credential;      /* for private submodules on the repository's host */
    const char *base;            /* default: the merge base with the default branch */
    const char *head;            /* default: the working tree, or with `patches` the base */
    struct patch_series patches; /* for the head */
    struct patch_series both;    /* for both sides */
    const char *config_name;     /* with config_text, a tare.yml from outside the tree */
    const char *config_text;
    const char *config_path; /* the tree's tare.yml, or its folder; default: the nearest */
    const char *links_dir;   /* where `link:` takes its files from; default: the clone */
    const char *own_file;    /* see source_working_tree */
    const char
        *file_flags; /* how patches and config_text were given, for the command that repeats it */
    bool head_twice; /* the base is the head too */
    bool base_untrusted; /* if the head is untrusted, so is the base */
    bool untrusted;      /* the head is a stranger's */

    /* In a table (variant_base.h), these two take the place of `head` and `patches`. */
    const struct variant *variants[SIDE_COUNT];
    const char *shared_config; /* the tare.yml of `base` */
};

struct sides {
    char trees[SIDE_COUNT][GIT_HASH_SIZE];
    struct config configs[SIDE_COUNT];
    struct checkout checkouts[SIDE_COUNT];
    struct linked_files linked;
    const char *refused_link;    /* one that only an untrusted tare.yml asks for, or NULL */
    char *config_path;           /* of tare.yml, in the repository */
    bool has_config[SIDE_COUNT]; /* or else it uses the other side's */
    bool adopting;    /* the head adds tare.yml, and changes other files too; see adoption.h */
    bool uncommitted; /* the head is the working tree, which differs from its commit */
};

/* Fills the zeroed `sides`, which the caller releases either way, and run->sides. */
int sides_init(struct sides *sides, const struct source_options *options, struct source *source,
               struct run *run, struct error *err);
/* Fills sides->checkouts, which only a run that builds needs. */
int sides_plan_checkouts(struct sides *sides, const struct source_options *options,
                         struct source *source, const struct run *run, struct error *err);
void sides_release(struct sides *sides);

#endif
