/* --variant and --variants, for the commands that measure a table. */
#ifndef TARE_CLI_VARIANT_FLAGS_H
#define TARE_CLI_VARIANT_FLAGS_H

#include "cli/args.h"
#include "runner/compare/variant.h"

struct variant_flags {
    struct strlist words; /* --variant */
    const char *file;     /* --variants */
    struct flag flags[3];
};

void variant_flags_init(struct variant_flags *flags);
void variant_flags_release(struct variant_flags *flags);
bool variant_flags_given(const struct variant_flags *flags);
/* Fills the zeroed `variants`, which the caller releases either way. Without a file, the baseline
 * is named after `base`: the revision as the user gave it, or NULL for the default branch. */
int variant_flags_read(const struct variant_flags *flags, const char *base,
                       struct variants *variants, struct error *err);
/* Appends the flags as they were given, each after a space. */
void variant_flags_append(struct buf *line, const struct variant_flags *flags);

#endif
