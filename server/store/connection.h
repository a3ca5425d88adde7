/* A connection as a whole, for the files that open, migrate and copy databases. sql.c has the code.
 */
#ifndef TARE_SERVER_STORE_CONNECTION_H
#define TARE_SERVER_STORE_CONNECTION_H

#include "server/store/store.h"

/* Opens an existing file and reads nothing of it. Returns NULL with `err`, which lacks the path. */
struct store *connection_new(const char *path, bool writable, struct error *err);
/* Reads the file's first bytes, padded with zeroes, without the recovery that a query may start.
 * Returns false if they cannot be read. */
bool connection_peek(struct store *store, unsigned char *bytes, int size);
/* Keeps store_free from moving the write-ahead log into the file. */
void connection_leave_log(struct store *store);
/* From now on, a signal fails the query that is running. */
void connection_heed_signals(struct store *store);
/* Switches to a write-ahead log, with which readers and a writer do not wait for each other. */
void connection_use_log(struct store *store);
/* Locks every other connection out until store_free. Returns false if one stays open. */
bool connection_monopolise(struct store *store, int wait_ms);

#endif
