/* What makes one variant differ from BASE and its tare.yml. */
#ifndef TARE_RUNNER_COMPARE_VARIANT_H
#define TARE_RUNNER_COMPARE_VARIANT_H

#include "common/base/strlist.h"
#include "common/model/variants.h"
#include "runner/patches/patch.h"

/* As a `rev`: the working tree, with its uncommitted changes. */
#define VARIANT_WORKING_TREE "."

/* It owns all that it points to. What is NULL or empty is taken from BASE. */
struct variant {
    char *name;
    char *rev;
    bool own_config; /* `rev` is built and run by its own tare.yml, if it has one */
    struct patch_series patches;
    char *build;
    struct strlist env;     /* NAME=VALUE, for the build and the benchmarks */
    struct strlist run_env; /* for the benchmarks alone */
};

/* The first is the baseline. */
struct variants {
    struct variant *items;
    size_t count;
};

/* Appends one with nothing but its name. Returns NULL, with an ERROR_INPUT, for a name that is
 * empty, too long or taken, and past VARIANT_LIMIT. The pointer lasts until the next call. */
struct variant *variants_add(struct variants *variants, const char *name, struct error *err);
/* Fills the zeroed `table` with an empty run for each variant after the baseline. */
void variants_name_runs(const struct variants *variants, struct variant_runs *table);

/* Whether it has a build command or an environment of its own. */
bool variant_has_settings(const struct variant *variant);
/* The value that it gives a variable for its benchmarks, or NULL. */
const char *variant_setting(const struct variant *variant, const char *name);
/* Its variables as a shell would set them; the caller frees it. NULL if it has none. */
char *variant_describe_settings(const struct variant *variant);

void variants_release(struct variants *variants);

#endif
