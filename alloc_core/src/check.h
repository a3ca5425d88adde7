/* The checking build (-DAC_CHECKING) wraps every chunk, of every kind, in a record and a guard. */
#ifndef AC_CHECK_H
#define AC_CHECK_H

#include "chunk.h"

#ifdef AC_CHECKING
enum { CHECKING = 1 };
#else
enum { CHECKING = 0 };
#endif

typedef struct {
    free_chunk_t reserved; /* the kind links a freed chunk here, which spares the rest */
    link_t link;
    ac_context *context;
    size_t size_bytes;
    uint64_t state;
    ac_chunk_header chunk;
} check_record_t;

enum {
    CHECK_GUARD_BYTES = 8,
    CHECK_OVERHEAD_BYTES = CHECKING ? sizeof(check_record_t) + CHECK_GUARD_BYTES : 0,
};

void *ac_check_alloc(ac_context *context, size_t size_bytes);
void *ac_check_alloc_huge(ac_context *context, size_t size_bytes);
void ac_check_free(void *pointer);
/* Aborts unless the chunk is live, unharmed, and of a kind that supports pointer operations. */
const check_record_t *ac_check_record(const void *pointer);
/* Checks and wipes every live chunk, ahead of a reset. */
void ac_check_release_all(ac_context *context);

#endif
