/*
 * Bump, for chunks that all die together. Allocating moves a pointer. Chunks have no header, so
 * they are as dense as can be, and nothing can be done with one but to use it until the reset.
 */
#include "oversize.h"

typedef struct {
    ac_context context;
    char *start; /* of the current block's chunks */
} bump_t;

extern inline bool ac_bump_try_alloc(ac_context_head *head, size_t size_bytes, void **pointer);

static inline size_t space_for(size_t size_bytes)
{
    return round_up(size_bytes, 8);
}

static void start_filling(bump_t *bump, block_t *block)
{
    bump->start = bump->context.head.as.bump.next = (char *)(block + 1);
    bump->context.head.as.bump.end = (char *)block + block->size_bytes;
}

static size_t bump_uncounted_bytes(ac_context *context)
{
    return (size_t)(context->head.as.bump.next - ((const bump_t *)context)->start);
}

static OUT_OF_LINE void *alloc_empty_or_past_end(ac_context *context, size_t size_bytes)
{
    if (size_bytes - 1 >= context->head.max_chunk_bytes)
        return alloc_empty_or_oversize(context, size_bytes);
    block_t *block = ac_block_acquire_doubling(context, sizeof *block + space_for(size_bytes));
    if (!block)
        return NULL;
    context->head.counted_bytes += bump_uncounted_bytes(context);
    start_filling((bump_t *)context, block);
    return context->kind->alloc(context, size_bytes);
}

static void *bump_alloc(ac_context *context, size_t size_bytes)
{
    void *pointer;

    if (ac_bump_try_alloc(&context->head, size_bytes, &pointer))
        return pointer;
    return alloc_empty_or_past_end(context, size_bytes);
}

static size_t bump_space_for(const ac_context *context, size_t size_bytes)
{
    (void)context;
    return space_for(size_bytes);
}

static void bump_start(ac_context *context, const ac_options *options)
{
    context->head.max_chunk_bytes = options->max_block_bytes / 8;
    start_filling((bump_t *)context, context->first_block);
}

const kind_t ac_bump_kind = {
    .name = "bump",
    .struct_bytes = sizeof(bump_t),
    .start = bump_start,
    .alloc = bump_alloc,
    .space_for = bump_space_for,
    .uncounted_bytes = bump_uncounted_bytes,
};
