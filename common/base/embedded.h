/* The files that are compiled in: schema.sql, migrations/ and web/. */
#ifndef TARE_COMMON_BASE_EMBEDDED_H
#define TARE_COMMON_BASE_EMBEDDED_H

#include <stddef.h>

struct embedded_file {
    const char *path; /* in the source tree; NULL ends the table */
    size_t size;
    const char *bytes; /* followed by a NUL */
};

extern const struct embedded_file embedded_files[];

/* NULL if there is none. */
const struct embedded_file *embedded_find(const char *path);

#endif
