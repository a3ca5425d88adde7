/* Copies of the database. A backup is one SQLite file that only its owner can read. */
#ifndef TARE_SERVER_STORE_BACKUP_H
#define TARE_SERVER_STORE_BACKUP_H

#include <stdint.h>

#include "server/store/store.h"

struct backup_contents {
    int version; /* of the schema */
    int64_t projects, runs, size_bytes;
};

/* Writes the database as of one moment, while others go on writing. The copy is checked and on
 * disk before it takes the name `path`, in place of any file there. */
int backup_write(struct store *store, const char *path, struct error *err);
int backup_describe(const char *path, struct backup_contents *contents, struct error *err);

/* Makes a checked copy of the backup at `path` the database of `data_dir`, unless a process is
 * using that. Sets `*replaced`, which the caller frees, to where the former one went, or NULL. */
int backup_restore(const char *path, const char *data_dir, struct backup_contents *contents,
                   char **replaced, struct error *err);

#endif
