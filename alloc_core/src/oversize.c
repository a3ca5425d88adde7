#include "oversize.h"

size_t ac_oversize_space(const void *pointer)
{
    const block_t *block = chunk_base(pointer);

    return block->single_bytes;
}

void *ac_oversize_alloc(ac_context *context, size_t size_bytes)
{
    if (size_bytes > AC_MAX_HUGE_BYTES || context->options.kind == AC_SLAB)
        return ac_fail(EINVAL);
    size_t space_bytes = oversize_space_for(size_bytes);
    block_t *block = ac_block_acquire_single(context, sizeof *block + space_bytes);
    if (!block)
        return NULL;
    block->single_bytes = space_bytes;
    context->head.counted_bytes += space_bytes;
    return chunk_init(block, OVERSIZE_OFFSET, 0, AC_TAG_OVERSIZE);
}

void *ac_oversize_realloc(void *pointer, size_t size_bytes)
{
    size_t space_bytes = oversize_space_for(size_bytes);
    block_t *block = ac_block_resize(chunk_base(pointer), sizeof *block + space_bytes);

    if (!block)
        return NULL;
    block->head.context->head.counted_bytes += space_bytes - block->single_bytes;
    block->single_bytes = space_bytes;
    return (char *)block + OVERSIZE_OFFSET;
}

void ac_oversize_free(void *pointer)
{
    block_t *block = (block_t *)((char *)pointer - OVERSIZE_OFFSET);
    ac_context *context = block->head.context;

    if (LIKELY(!context->last_single && block_fits_spares(block)))
        context->last_single = block;
    else
        ac_block_retire_single(block);
}
