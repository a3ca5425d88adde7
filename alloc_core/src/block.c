/* Every byte that a context reserves after its birth passes through here, and so past its limit. */
#include "block.h"

#include <errno.h>
#include <stdlib.h>

#include "limit.h"
#include "marks.h"

enum {
    /* An oversize chunk takes one of the newest spares, if that is at most a quarter too large. */
    MAX_TRIES = 8,
    SLACK_DIVISOR = 4,
};

static block_t *block_of(const link_t *link)
{
    return LIST_ITEM(link, block_t, link);
}

void ac_block_free(block_t *block)
{
    ac_context *context = block->head.context;

    list_remove(&block->link);
    context->block_count--;
    context->reserved_bytes -= block->size_bytes;
    limit_refund(context, block->size_bytes);
    free(block);
}

static void add_spare(block_t *block)
{
    ac_context *context = block->head.context;

    list_remove(&block->link);
    list_append(block->single_bytes ? &context->single_spares : &context->spares, &block->link);
    context->spare_count += !block->single_bytes;
    context->spare_bytes += block->size_bytes;
}

/* Puts a spare back among the blocks in use. */
static block_t *take_spare(link_t *link)
{
    block_t *block = block_of(link);
    ac_context *context = block->head.context;

    list_remove(link);
    list_append(&context->blocks, link);
    context->spare_count -= !block->single_bytes;
    context->spare_bytes -= block->size_bytes;
    return block;
}

/* Makes the lists of spares complete. */
static void list_last_single(ac_context *context)
{
    block_t *block = context->last_single;

    if (block) {
        context->head.counted_bytes -= block->single_bytes;
        context->last_single = NULL;
        add_spare(block);
    }
}

/* Those of oversize chunks go first, the oldest first; then the others, the newest first. */
static void trim_spares(ac_context *context, size_t retain_bytes)
{
    list_last_single(context);
    while (context->spare_bytes > retain_bytes) {
        bool any_single = !list_is_empty(&context->single_spares);
        link_t *link = any_single ? context->single_spares.next : context->spares.previous;

        /* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): ac_block_free unlinks what it frees */
        ac_block_free(take_spare(link));
    }
}

size_t ac_block_free_spares(ac_context *context)
{
    size_t before_bytes = context->reserved_bytes;

    trim_spares(context, 0);
    return before_bytes - context->reserved_bytes;
}

static block_t *block_new(ac_context *context, size_t size_bytes)
{
    if (!limit_charge(context, size_bytes))
        return ac_fail(EDQUOT);
    /* NOLINTNEXTLINE(clang-analyzer-optin.portability.UnixAPI): the size includes a header */
    block_t *block = malloc(size_bytes);
    if (!block && ac_block_free_spares(context))
        block = malloc(size_bytes);
    if (!block) {
        limit_refund(context, size_bytes);
        return ac_fail(ENOMEM);
    }
    *block = (block_t){.head.context = context, .size_bytes = size_bytes};
    list_append(&context->blocks, &block->link);
    context->block_count++;
    context->reserved_bytes += size_bytes;
    return block;
}

block_t *ac_block_resize(block_t *block, size_t size_bytes)
{
    ac_context *context = block->head.context;
    size_t old_bytes = block->size_bytes;
    size_t charged_bytes = larger(size_bytes, old_bytes);

    if (!limit_charge(context, charged_bytes - old_bytes))
        return ac_fail(EDQUOT);
    list_remove(&block->link);
    block_t *moved = realloc(block, size_bytes);
    if (moved) {
        block = moved;
        block->size_bytes = size_bytes;
        context->reserved_bytes += size_bytes - old_bytes;
    }
    list_append(&context->blocks, &block->link);
    limit_refund(context, charged_bytes - block->size_bytes);
    return moved ? moved : ac_fail(ENOMEM);
}

/* Under a limit no slack is allowed, since it could later be the reason for a refusal. */
block_t *ac_block_acquire_single(ac_context *context, size_t size_bytes)
{
    size_t slack_bytes = context->limiter ? 0 : size_bytes / SLACK_DIVISOR;
    link_t *spares = &context->single_spares;

    list_last_single(context);
    link_t *link = spares->previous;
    for (int tries = 0; tries < MAX_TRIES && link != spares; tries++, link = link->previous)
        if (block_of(link)->size_bytes - size_bytes <= slack_bytes)
            return take_spare(link);

    /* The new block takes the place of as many bytes of spares, so that those raise no peak. */
    for (size_t freed_bytes = 0; freed_bytes < size_bytes && !list_is_empty(spares);) {
        /* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): ac_block_free unlinks what it frees */
        block_t *oldest = take_spare(spares->next);

        freed_bytes += oldest->size_bytes;
        ac_block_free(oldest);
    }
    return block_new(context, size_bytes);
}

block_t *ac_block_acquire(ac_context *context, size_t needed_bytes, size_t wanted_bytes)
{
    block_t *block;

    while (!list_is_empty(&context->spares)) {
        /* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): ac_block_free unlinks what it frees */
        block = take_spare(context->spares.next);
        if (block->size_bytes >= needed_bytes)
            return block;
        ac_block_free(block);
    }
    size_t size_bytes = larger(wanted_bytes, needed_bytes);
    while (!(block = block_new(context, size_bytes))) {
        if (size_bytes == needed_bytes)
            return NULL;
        size_bytes = larger(round_up(size_bytes / 2, 8), needed_bytes);
    }
    if (size_bytes > BLOCK_HEADER_MAX_BYTES)
        mark_forbidden((char *)block + BLOCK_HEADER_MAX_BYTES, size_bytes - BLOCK_HEADER_MAX_BYTES);
    return block;
}

block_t *ac_block_acquire_doubling(ac_context *context, size_t needed_bytes)
{
    size_t max_bytes = context->options.max_block_bytes;
    size_t wanted_bytes = context->next_block_bytes;

    do
        wanted_bytes = smaller(2 * wanted_bytes, max_bytes);
    while (wanted_bytes < needed_bytes && wanted_bytes < max_bytes);
    block_t *block = ac_block_acquire(context, needed_bytes, wanted_bytes);
    if (block)
        context->next_block_bytes = wanted_bytes;
    return block;
}

void ac_block_retire(block_t *block, size_t min_spares)
{
    ac_context *context = block->head.context;

    list_last_single(context);
    if (context->spare_count < min_spares || block_fits_spares(block))
        add_spare(block);
    else
        ac_block_free(block);
}

void ac_block_retire_single(block_t *block)
{
    ac_context *context = block->head.context;

    list_last_single(context);
    if (block_fits_spares(block)) {
        context->last_single = block;
    } else {
        context->head.counted_bytes -= block->single_bytes;
        ac_block_free(block);
    }
}

void ac_block_release_all(ac_context *context, size_t retain_bytes)
{
    list_last_single(context);
    while (!list_is_empty(&context->blocks)) {
        /* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): ac_block_free unlinks what it frees */
        block_t *block = block_of(context->blocks.next);

        if (block->size_bytes <= retain_bytes)
            add_spare(block);
        else
            ac_block_free(block);
    }
    trim_spares(context, retain_bytes);
}

size_t ac_block_sum(const ac_context *context, size_t (*figure)(const block_t *block))
{
    size_t sum = figure(context->first_block);

    for (const link_t *link = context->blocks.next; link != &context->blocks; link = link->next)
        if (!block_of(link)->single_bytes)
            sum += figure(block_of(link));
    return sum;
}
