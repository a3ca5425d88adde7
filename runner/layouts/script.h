/* A layout as a linker script: which function goes where. */
#ifndef TARE_RUNNER_LAYOUTS_SCRIPT_H
#define TARE_RUNNER_LAYOUTS_SCRIPT_H

#include <stdint.h>

#include "common/base/buf.h"
#include "common/base/strlist.h"

/* Compilers start functions at multiples of 16, so a cache line offers four places. Layouts 4n to
 * 4n + 3 are a balanced set: each function takes each place once. */
#define LAYOUTS_PER_SET 4
#define LAYOUT_AS_BUILT (-1)
#define LINE_BYTES 64
#define PAGE_BYTES 4096

/* How many bytes into a cache line the function `name` starts in this layout. */
size_t script_place(const char *name, uint64_t seed, int layout);
/* The indexes of `count` functions in this layout's order, which the caller frees, and how many
 * bytes go before the first. */
size_t *script_order(size_t count, uint64_t seed, int layout, size_t *lead_bytes);

/* Adds the sections that hold one function each, in the order of a linker's map. */
void script_find_sections(const char *map, struct strlist *sections);
/* Appends a script for GNU ld and lld that adds to the linker's own. */
void script_write(struct buf *script, const struct strlist *sections, uint64_t seed, int layout);

#endif
