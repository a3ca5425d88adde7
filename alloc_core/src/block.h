/* Blocks: the pieces of malloc's memory that contexts cut into chunks. */
#ifndef AC_BLOCK_H
#define AC_BLOCK_H

#include "context.h"

/* A kind that keeps more per block puts this first in its own struct. */
struct block {
    ac_block_head head;
    size_t size_bytes;
    link_t link;
    size_t single_bytes; /* the space of its one oversize chunk; 0 in a block that chunks share */
};

/* Room for any kind's block header. */
enum { BLOCK_HEADER_MAX_BYTES = 96 };

/*
 * A spare of at least needed_bytes, or else a new block of wanted_bytes. Short of memory it settles
 * for less, down to needed_bytes. Both sizes include the block's header.
 */
block_t *ac_block_acquire(ac_context *context, size_t needed_bytes, size_t wanted_bytes);
/* The same, wanting twice as much each time. */
block_t *ac_block_acquire_doubling(ac_context *context, size_t needed_bytes);
/* For an oversize chunk: a spare of this size or a little more, or else a new block. */
block_t *ac_block_acquire_single(ac_context *context, size_t size_bytes);
/* May move the block. On failure it stays as it was. */
block_t *ac_block_resize(block_t *block, size_t size_bytes);
void ac_block_free(block_t *block);
/* Keeps an empty block if retain_bytes allows, or if there are fewer than min_spares. */
void ac_block_retire(block_t *block, size_t min_spares);
/* Keeps the block of a freed oversize chunk if retain_bytes allows. */
void ac_block_retire_single(block_t *block);
/* Frees the spares of this context alone, and returns their bytes. */
size_t ac_block_free_spares(ac_context *context);
/* Gives up every block but the first, keeping at most retain_bytes of them as spares. */
void ac_block_release_all(ac_context *context, size_t retain_bytes);
/* Adds up a figure over the blocks in use, leaving out those of oversize chunks. */
size_t ac_block_sum(const ac_context *context, size_t (*figure)(const block_t *block));

/* Whether retain_bytes has room for this block beside the spares on the lists. */
static inline bool block_fits_spares(const block_t *block)
{
    const ac_context *context = block->head.context;

    return context->spare_bytes + block->size_bytes <= context->options.retain_bytes;
}

#endif
