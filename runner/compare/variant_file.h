/* Variants as a user gives them: in a YAML file, or as NAME=PATCH_OR_REV. Patches are read at once.
 * Faults are ERROR_INPUT. */
#ifndef TARE_RUNNER_COMPARE_VARIANT_FILE_H
#define TARE_RUNNER_COMPARE_VARIANT_FILE_H

#include "runner/compare/variant.h"

/* Appends the file's variants, the baseline first. Its patches are named from its own folder. */
int variants_read_file(struct variants *variants, const char *path, struct error *err);
/* Appends one. What follows the "=" is a patch if there is such a file, and otherwise a revision.
 * With no "NAME=", it names itself. */
int variants_read_word(struct variants *variants, const char *word, struct error *err);

#endif
