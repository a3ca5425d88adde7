/* What makes one variant differ from BASE and its tare.yml. */
#ifndef TARE_RUNNER_COMPARE_VARIANT_H
#define TARE_RUNNER_COMPARE_VARIANT_H

#include "common/base/strlist.h"
#include "runner/patches/patch.h"

/* It owns all that it points to. What is NULL or empty is taken from BASE. */
struct variant {
    char *name;
    char *rev;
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
void variants_release(struct variants *variants);

#endif
