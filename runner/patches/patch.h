/* Patches as people mail them, taken apart into plain diffs. */
#ifndef TARE_RUNNER_PATCHES_PATCH_H
#define TARE_RUNNER_PATCHES_PATCH_H

#include "common/base/buf.h"

#define PATCH_LIMIT_BYTES (32 * MIB)
#define PATCH_COUNT_LIMIT 1000 /* in one file */

struct patch {
    char *name;    /* for messages: the file, and the member or mail inside it */
    char *subject; /* or NULL */
    char *author;  /* the From of its mail, or NULL */
    struct buf diff;
};

struct patch_series {
    struct patch *items;
    size_t count;
};

/* Appends the patches in one file's `bytes`, in the order in which they apply. Finding none, or
 * passing the limit once unpacked, is an ERROR_INPUT. */
int patch_series_read(struct patch_series *series, const char *name, const char *bytes, size_t size,
                      struct error *err);
/* The same for the file at `path`, or standard input for "-". */
int patch_series_read_file(struct patch_series *series, const char *path, struct error *err);
/* Appends the name and the subject of each patch, on one line. */
void patch_series_describe(struct buf *out, const struct patch_series *series);
void patch_series_release(struct patch_series *series);

#endif
