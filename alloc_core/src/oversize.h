/*
 * A chunk too large to share a block gets its own. When it is freed, the block is kept for the next
 * request of about its size. The newest such spare stays among the blocks in use and in
 * counted_bytes, so a buffer that is taken and given back in a loop costs no bookkeeping.
 */
#ifndef AC_OVERSIZE_H
#define AC_OVERSIZE_H

#include <errno.h>

#include "chunk.h"

enum { OVERSIZE_OFFSET = sizeof(block_t) + sizeof(ac_chunk_header) };

/* Refuses more than AC_MAX_HUGE_BYTES. */
void *ac_oversize_alloc(ac_context *context, size_t size_bytes);
void *ac_oversize_realloc(void *pointer, size_t size_bytes);
void ac_oversize_free(void *pointer);
size_t ac_oversize_space(const void *pointer);

static inline size_t oversize_space_for(size_t size_bytes)
{
    return round_up(sizeof(ac_chunk_header) + size_bytes, 8);
}

/* For a request of 0 bytes, or of more than max_chunk_bytes. */
static inline void *alloc_empty_or_oversize(ac_context *context, size_t size_bytes)
{
    block_t *block = context->last_single;

    if (UNLIKELY(size_bytes - 1 >= AC_MAX_BYTES))
        return size_bytes ? ac_fail(EINVAL) : context->kind->alloc(context, 1);
    size_t space_bytes = oversize_space_for(size_bytes);
    if (UNLIKELY(!block || block->single_bytes != space_bytes))
        return ac_oversize_alloc(context, size_bytes);
    context->last_single = NULL;
    return (char *)block + OVERSIZE_OFFSET;
}

#endif
