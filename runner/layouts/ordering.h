/* A layout for lld without a script, each line of which lld matches against every section: in a
 * large program that takes ten times as long as the rest of the link. Instead, an object holds one
 * section of padding for each function, and --symbol-ordering-file puts each before its function.
 * The padding starts a cache line, and is as long as the function's place in it. */
#ifndef TARE_RUNNER_LAYOUTS_ORDERING_H
#define TARE_RUNNER_LAYOUTS_ORDERING_H

#include <stdint.h>

#include "common/base/buf.h"
#include "common/base/strlist.h"

/* Fills the empty `symbols` with the file's text, and `object` with the padding. Returns false on a
 * processor for which Tare cannot write an object. */
bool ordering_write(struct buf *symbols, struct buf *object, const struct strlist *sections,
                    uint64_t seed, int layout);

#endif
