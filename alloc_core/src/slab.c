/*
 * Slab, for chunks of one size. Each block has its own free list. When the current block runs out,
 * the fullest of the others takes over, so the emptier ones drain and can be given back.
 */
#include <errno.h>

#include "check.h"
#include "chunk.h"

enum {
    MAX_CHUNK_BYTES = 64 << 20,
    MIN_CHUNKS_PER_BLOCK = 8, /* as far as max_block_bytes allows */
    MIN_SPARES = 10,
    /* Blocks with room are shelved by fullness, in this many steps. */
    SHELF_COUNT = 4,
    /* A block is cut into chunks this much at a time, so that untouched pages stay untouched. */
    CARVE_BYTES = 4096,
    NEVER = -1,
};

typedef struct {
    block_t block;
    free_chunk_t *free_list;
    int32_t live_count;
    int32_t reshelve_count; /* the live_count at which it moves down a shelf; NEVER if current */
    size_t top;             /* the offset of its uncut part */
    link_t shelf;           /* links to itself while the block is on no shelf */
} slab_block_t;

_Static_assert(sizeof(slab_block_t) <= BLOCK_HEADER_MAX_BYTES, "the header must fit");

typedef struct {
    ac_context context;
    slab_block_t *current;
    size_t space_bytes;
    int32_t shelf_step; /* shelf n holds blocks with more than n steps of live chunks */
    link_t shelves[SHELF_COUNT];
} slab_t;

static size_t space_for(const ac_options *options)
{
    return AC_SLAB_HEADER_BYTES + round_up(options->chunk_bytes + CHECK_OVERHEAD_BYTES, 8);
}

static slab_block_t *block_init(block_t *base)
{
    slab_block_t *block = (slab_block_t *)base;

    block->free_list = NULL;
    block->live_count = 0;
    block->reshelve_count = NEVER;
    block->top = sizeof *block;
    list_init(&block->shelf);
    return block;
}

static void unshelve(slab_block_t *block)
{
    list_remove(&block->shelf);
    list_init(&block->shelf);
}

static OUT_OF_LINE void reshelve(slab_block_t *block)
{
    slab_t *slab = (slab_t *)block->block.head.context;
    int32_t shelf = 0;

    unshelve(block);
    if (block->live_count == 0 && &block->block != slab->context.first_block) {
        ac_block_retire(&block->block, MIN_SPARES);
        return;
    }
    while (block->live_count > (shelf + 1) * slab->shelf_step)
        shelf++;
    block->reshelve_count = shelf * slab->shelf_step;
    list_append(&slab->shelves[shelf], &block->shelf);
}

/* Puts some of the block's uncut part on its empty free list, lowest address first. */
static void carve(slab_block_t *block, size_t space_bytes)
{
    size_t first = block->top;
    size_t last = block->block.size_bytes - space_bytes;
    size_t end = first;

    do
        end += space_bytes;
    while (end <= last && end - first < CARVE_BYTES);
    block->top = end;
    do {
        end -= space_bytes;
        chunk_push(&block->free_list,
                   chunk_init(block, end + AC_SLAB_HEADER_BYTES, space_bytes, AC_TAG_SLAB));
    } while (end > first);
}

static slab_block_t *fullest_with_room(slab_t *slab)
{
    size_t size_bytes = slab->context.options.first_block_bytes;

    for (int shelf = SHELF_COUNT - 1; shelf >= 0; shelf--) {
        if (!list_is_empty(&slab->shelves[shelf])) {
            slab_block_t *block = LIST_ITEM(slab->shelves[shelf].next, slab_block_t, shelf);

            unshelve(block);
            block->reshelve_count = NEVER;
            return block;
        }
    }
    block_t *block = ac_block_acquire(&slab->context, size_bytes, size_bytes);
    return block ? block_init(block) : NULL;
}

static inline void *pop(slab_block_t *block)
{
    free_chunk_t *chunk = block->free_list;

    block->free_list = chunk->next;
    block->live_count++;
    return chunk;
}

static OUT_OF_LINE void *refill_and_alloc(slab_t *slab)
{
    slab_block_t *block = slab->current;

    if (block->top + slab->space_bytes > block->block.size_bytes) {
        slab_block_t *full = block;

        block = fullest_with_room(slab);
        if (!block)
            return NULL;
        full->reshelve_count = full->live_count - 1;
        slab->current = block;
    }
    if (!block->free_list)
        carve(block, slab->space_bytes);
    return pop(block);
}

static void *slab_alloc(ac_context *context, size_t size_bytes)
{
    slab_t *slab = (slab_t *)context;

    if (UNLIKELY(size_bytes > context->head.max_chunk_bytes))
        return ac_fail(EINVAL);
    if (UNLIKELY(!slab->current->free_list))
        return refill_and_alloc(slab);
    return pop(slab->current);
}

void ac_slab_free(void *pointer)
{
    slab_block_t *block = chunk_base(pointer);

    chunk_push(&block->free_list, pointer);
    if (UNLIKELY(--block->live_count == block->reshelve_count))
        reshelve(block);
}

static size_t live_count(const block_t *block)
{
    return (size_t)((const slab_block_t *)block)->live_count;
}

static size_t slab_uncounted_bytes(ac_context *context)
{
    return ac_block_sum(context, live_count) * ((const slab_t *)context)->space_bytes;
}

static bool slab_configure(ac_options *options)
{
    if (options->chunk_bytes == 0 || options->chunk_bytes > MAX_CHUNK_BYTES)
        return false;
    size_t space_bytes = space_for(options);
    size_t count = clamp(options->max_block_bytes / space_bytes, 1, MIN_CHUNKS_PER_BLOCK);
    size_t least_bytes = sizeof(slab_block_t) + count * space_bytes;
    options->first_block_bytes = larger(options->first_block_bytes, least_bytes);
    return true;
}

static size_t slab_space_for(const ac_context *context, size_t size_bytes)
{
    (void)size_bytes;
    return space_for(&context->options);
}

static void slab_start(ac_context *context, const ac_options *options)
{
    slab_t *slab = (slab_t *)context;

    context->head.max_chunk_bytes = options->chunk_bytes + CHECK_OVERHEAD_BYTES;
    slab->space_bytes = space_for(options);
    slab->shelf_step = (int32_t)(options->first_block_bytes / slab->space_bytes / SHELF_COUNT + 1);
    for (int shelf = 0; shelf < SHELF_COUNT; shelf++)
        list_init(&slab->shelves[shelf]);
    slab->current = block_init(context->first_block);
}

const kind_t ac_slab_kind = {
    .name = "slab",
    .struct_bytes = sizeof(slab_t),
    .configure = slab_configure,
    .start = slab_start,
    .alloc = slab_alloc,
    .space_for = slab_space_for,
    .uncounted_bytes = slab_uncounted_bytes,
};
