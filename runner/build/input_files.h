/* The half of inputs.h that runs in the helper. Both calls take the checkout, and then the four
 * fields of each input: its kind, name, stamp and digest. */
#ifndef TARE_RUNNER_BUILD_INPUT_FILES_H
#define TARE_RUNNER_BUILD_INPUT_FILES_H

#include "runner/build/inputs.h"

enum { INPUT_FIELDS = 4 };

#define INPUT_MISSING "missing"

/* Appends one input's fields, each with a NUL. */
void input_append(struct buf *reply, enum input_kind kind, const char *name, const char *stamp,
                  const char *digest);

/* Replies with the inputs as they are now. It is given, for a stamp, the "SIZE TIME" that the build
 * saw, or INPUT_MISSING; for a digest, any earlier stamp and its digest, on a line each; and for
 * INPUT_VARIABLE, a file in which to look for variables' names. */
helper_call input_files_describe;
/* Fails with a message that names the first that has changed. */
helper_call input_files_check;

#endif
