/*
 * Generation, for chunks that die in about the order of their birth. Chunks are laid end to end and
 * a free only adds to its block's tally; the block is used again when all of it has been freed.
 * Nothing is lost to size classes, but a single survivor holds its whole block.
 */
#include "oversize.h"

enum {
    MIN_SPARES = 1,
    /*
     * Blocks double only while they are under this share of the context. A queue of steady length
     * thus cycles through little more memory than it holds, and stays in the processor's cache.
     */
    BLOCKS_PER_CONTEXT = 16,
    MIN_CHUNKS_PER_BLOCK = 8,
    /* Where the caller's pointer to a block's first chunk lies. */
    FIRST_OFFSET = sizeof(block_t) + AC_GENERATION_HEADER_BYTES,
};

/* The filled_bytes of the current block, which no free may retire. */
#define STILL_FILLING UINT32_MAX

extern inline bool ac_generation_try_alloc(ac_context_head *head, size_t size_bytes,
                                           void **pointer);
extern inline void ac_generation_tally(void *pointer);

static inline size_t space_for(size_t size_bytes)
{
    return round_up(AC_GENERATION_HEADER_BYTES + size_bytes, 8);
}

/* Of the current block. */
static inline size_t filled_bytes(const ac_context *context)
{
    return context->head.as.cut.next_offset - FIRST_OFFSET;
}

static void start_filling(ac_context *context, block_t *block)
{
    block->head.freed_bytes = 0;
    block->head.filled_bytes = STILL_FILLING;
    start_cutting(&context->head, block, AC_GENERATION_HEADER_BYTES);
}

OUT_OF_LINE void ac_generation_retire(ac_block_head *head)
{
    block_t *block = (block_t *)head;

    if (block == head->context->first_block)
        return;
    if (block->size_bytes < head->context->next_block_bytes)
        ac_block_free(block);
    else
        ac_block_retire(block, MIN_SPARES);
}

/* At most twice the last block, unless the chunk needs more: one large chunk is not yet a queue. */
static size_t wanted_block_bytes(const ac_context *context, size_t space_bytes)
{
    size_t max_bytes = context->options.max_block_bytes;
    size_t goal_bytes =
        larger(context->reserved_bytes / BLOCKS_PER_CONTEXT, space_bytes * MIN_CHUNKS_PER_BLOCK);
    size_t size_bytes = context->options.first_block_bytes;

    goal_bytes = smaller(goal_bytes, 2 * context->next_block_bytes);
    goal_bytes = larger(goal_bytes, sizeof(block_t) + space_bytes);
    while (size_bytes < goal_bytes && size_bytes < max_bytes)
        size_bytes *= 2;
    return smaller(size_bytes, max_bytes);
}

static inline bool try_alloc(ac_context *context, size_t size_bytes, void **pointer)
{
    mark_next_header(&context->head, AC_GENERATION_HEADER_BYTES);
    return ac_generation_try_alloc(&context->head, size_bytes, pointer);
}

static OUT_OF_LINE void *alloc_in_new_block(ac_context *context, size_t size_bytes)
{
    size_t space_bytes = space_for(size_bytes);
    ac_block_head *full = context->head.as.cut.block;
    size_t wanted_bytes = wanted_block_bytes(context, space_bytes);
    block_t *block = ac_block_acquire(context, sizeof *block + space_bytes, wanted_bytes);

    if (!block)
        return NULL;
    context->next_block_bytes = wanted_bytes;
    full->filled_bytes = (uint32_t)filled_bytes(context);
    if (full->freed_bytes == full->filled_bytes)
        ac_generation_retire(full);
    start_filling(context, block);
    return context->kind->alloc(context, size_bytes);
}

static void *generation_alloc(ac_context *context, size_t size_bytes)
{
    ac_block_head *block = context->head.as.cut.block;
    void *pointer;

    if (UNLIKELY(size_bytes - 1 >= context->head.max_chunk_bytes))
        return alloc_empty_or_oversize(context, size_bytes);
    if (LIKELY(try_alloc(context, size_bytes, &pointer)))
        return pointer;

    /* The block is rewound here, not by its last free, so that no free delays an allocation. */
    if (LIKELY(block->freed_bytes == filled_bytes(context))) {
        block->freed_bytes = 0;
        context->head.as.cut.next_offset = FIRST_OFFSET;
        if (try_alloc(context, size_bytes, &pointer))
            return pointer;
    }
    return alloc_in_new_block(context, size_bytes);
}

void ac_generation_free(void *pointer)
{
    ac_generation_tally(pointer);
}

static size_t live_bytes(const block_t *block)
{
    const ac_block_head *head = &block->head;

    if (head->filled_bytes == STILL_FILLING)
        return filled_bytes(head->context) - head->freed_bytes;
    return head->filled_bytes - head->freed_bytes;
}

static size_t generation_uncounted_bytes(ac_context *context)
{
    return ac_block_sum(context, live_bytes);
}

static size_t generation_space_for(const ac_context *context, size_t size_bytes)
{
    (void)context;
    return space_for(size_bytes);
}

static void generation_start(ac_context *context, const ac_options *options)
{
    context->head.max_chunk_bytes = options->max_block_bytes / MIN_CHUNKS_PER_BLOCK;
    start_filling(context, context->first_block);
}

const kind_t ac_generation_kind = {
    .name = "generation",
    .struct_bytes = sizeof(ac_context),
    .start = generation_start,
    .alloc = generation_alloc,
    .space_for = generation_space_for,
    .uncounted_bytes = generation_uncounted_bytes,
};
