/* What all the variants of a table start from: the commit BASE, and its tare.yml. */
#ifndef TARE_RUNNER_COMPARE_VARIANT_BASE_H
#define TARE_RUNNER_COMPARE_VARIANT_BASE_H

#include "runner/compare/sides.h"

struct variant_base {
    const struct variants *variants;
    char commit[GIT_HASH_SIZE];
    char *config_path;
    struct buf config; /* empty if the options bring one from outside the tree */
    struct strlist notes;
};

/* Fills all but `variants`. Fails if BASE or a variant's revision does not exist. */
int variant_base_find(struct variant_base *base, const struct source_options *options,
                      struct source *source, struct error *err);
/* Makes `options` compare the variant at `index` with the baseline. They point into `base`. */
void variant_base_apply(const struct variant_base *base, size_t index,
                        struct source_options *options, struct run *run);
void variant_base_release(struct variant_base *base);

#endif
