/* The life of a context and its place in the tree. Nothing recurses, so any depth is safe. */
#include "context.h"

#include <errno.h>
#include <stdlib.h>

#include "check.h"
#include "limit.h"

enum {
    MIN_BLOCK_BYTES = 256,
    MAX_BLOCK_BYTES = 1 << 30,
    DEFAULT_FIRST_BLOCK_BYTES = 8 << 10,
    DEFAULT_MAX_BLOCK_BYTES = 8 << 20,
    DEFAULT_RETAIN_BYTES = 1 << 20,
};

static const kind_t *const kinds[] = {
    [AC_ALLOCSET] = &ac_allocset_kind,
    [AC_GENERATION] = &ac_generation_kind,
    [AC_SLAB] = &ac_slab_kind,
    [AC_BUMP] = &ac_bump_kind,
};

void *ac_fail(int error)
{
    errno = error;
    return NULL;
}

void ac_misuse(const char *what, const void *pointer)
{
    fprintf(stderr, "alloc_core: %s (%p)\n", what, pointer);
    abort();
}

const char *ac_kind_name(ac_kind kind)
{
    return (size_t)kind < sizeof kinds / sizeof kinds[0] ? kinds[kind]->name : NULL;
}

/* Fills in the defaults. False if an option is out of range. */
static bool complete(ac_options *options)
{
    size_t first_bytes = options->first_block_bytes;
    size_t max_bytes = options->max_block_bytes;

    if (!max_bytes)
        max_bytes = larger(DEFAULT_MAX_BLOCK_BYTES, first_bytes);
    if (!first_bytes)
        first_bytes = smaller(DEFAULT_FIRST_BLOCK_BYTES, max_bytes);
    if (!ac_kind_name(options->kind) || first_bytes < MIN_BLOCK_BYTES || first_bytes > max_bytes ||
        max_bytes > MAX_BLOCK_BYTES)
        return false;
    options->first_block_bytes = round_up(first_bytes, 8);
    options->max_block_bytes = round_up(max_bytes, 8);
    if (!options->retain_bytes)
        options->retain_bytes = DEFAULT_RETAIN_BYTES;

    const kind_t *kind = kinds[options->kind];
    if (!options->name)
        options->name = kind->name;
    return !kind->configure || kind->configure(options);
}

static void start(ac_context *context)
{
    block_t *block = context->first_block;

    mark_forbidden((char *)block + BLOCK_HEADER_MAX_BYTES,
                   block->size_bytes - BLOCK_HEADER_MAX_BYTES);
    context->head.counted_bytes = 0;
    context->next_block_bytes = block->size_bytes;
    context->kind->start(context, &context->options);
    if (!CHECKING)
        context->head.inline_bytes[context->options.kind] = (uint32_t)context->head.max_chunk_bytes;
}

static void attach(ac_context *context, ac_context *parent)
{
    context->parent = parent;
    if (parent)
        list_append(&parent->children, &context->sibling);
    else
        list_init(&context->sibling);
    ac_limit_relink(context);
}

/* One malloc holds the context, aligned, and then its first block. */
static ac_context *lay_out(char *memory, size_t size_bytes, const ac_options *options)
{
    const kind_t *kind = kinds[options->kind];
    ac_context *context =
        (ac_context *)(memory + (-(uintptr_t)memory & (AC_CONTEXT_ALIGNMENT - 1)));

    *context = (ac_context){
        .head.alloc = CHECKING ? ac_check_alloc : kind->alloc,
        .kind = kind,
        .first_block = (block_t *)((char *)context + kind->struct_bytes),
        .block_count = 1,
        .reserved_bytes = size_bytes,
        .subtree_bytes = size_bytes,
        .options = *options,
        .memory = memory,
    };
    *context->first_block =
        (block_t){.head.context = context, .size_bytes = options->first_block_bytes};
    list_init(&context->blocks);
    list_init(&context->spares);
    list_init(&context->single_spares);
    list_init(&context->children);
    list_init(&context->checked_chunks);
    return context;
}

static ac_context *create(ac_context *parent, ac_options options)
{
    if (!complete(&options))
        return ac_fail(EINVAL);
    size_t size_bytes =
        AC_CONTEXT_ALIGNMENT + kinds[options.kind]->struct_bytes + options.first_block_bytes;
    if ((options.limit_bytes && size_bytes > options.limit_bytes) ||
        !limit_charge(parent, size_bytes))
        return ac_fail(EDQUOT);
    char *memory = malloc(size_bytes);
    if (!memory) {
        limit_refund(parent, size_bytes);
        return ac_fail(ENOMEM);
    }
    ac_context *context = lay_out(memory, size_bytes, &options);
    attach(context, parent);
    start(context);
    return context;
}

ac_context *ac_context_new(ac_context *parent, const ac_options *options)
{
    return create(parent, options ? *options : (ac_options){0});
}

static void release_chunks(ac_context *context, size_t retain_bytes)
{
    if (CHECKING)
        ac_check_release_all(context);
    ac_block_release_all(context, retain_bytes);
}

/* The context has neither children nor callbacks left. */
static void destroy(ac_context *context)
{
    release_chunks(context, 0);
    limit_refund(context->parent, context->reserved_bytes);
    list_remove(&context->sibling);
    free(context->memory);
}

/* Deletes the descendants and runs the callbacks, even those that a callback adds. */
static void unwind(ac_context *root)
{
    for (ac_context *context = root;;) {
        ac_callback *callback = context->callbacks;

        if (!list_is_empty(&context->children)) {
            context = LIST_ITEM(context->children.previous, ac_context, sibling);
        } else if (callback) {
            context->callbacks = callback->next;
            callback->run(callback->argument);
        } else if (context != root) {
            ac_context *parent = context->parent;

            destroy(context);
            context = parent;
        } else {
            return;
        }
    }
}

void ac_context_reset(ac_context *context)
{
    unwind(context);
    release_chunks(context, context->options.retain_bytes);
    start(context);
}

void ac_context_delete(ac_context *context)
{
    if (context) {
        unwind(context);
        destroy(context);
    }
}

size_t ac_context_trim(ac_context *context)
{
    size_t freed_bytes = 0;

    for (ac_context *each = context; each; each = ac_context_next(each, context))
        freed_bytes += ac_block_free_spares(each);
    return freed_bytes;
}

bool ac_context_set_parent(ac_context *context, ac_context *parent)
{
    for (const ac_context *ancestor = parent; ancestor; ancestor = ancestor->parent) {
        if (ancestor == context) {
            errno = EINVAL;
            return false;
        }
    }
    /* The subtree is off the books for a moment, when no limit may find spares to free in it. */
    if (parent && parent->limiter)
        ac_context_trim(context);
    size_t size_bytes = ac_subtree_usage(context).reserved_bytes;
    limit_refund(context->parent, size_bytes);
    if (!limit_charge(parent, size_bytes)) {
        limit_charge(context->parent, size_bytes);
        errno = EDQUOT;
        return false;
    }
    list_remove(&context->sibling);
    attach(context, parent);
    return true;
}

ac_context *ac_context_next(const ac_context *context, const ac_context *root)
{
    if (!list_is_empty(&context->children))
        return LIST_ITEM(context->children.next, ac_context, sibling);
    for (; context != root; context = context->parent)
        if (context->sibling.next != &context->parent->children)
            return LIST_ITEM(context->sibling.next, ac_context, sibling);
    return NULL;
}

ac_context *ac_context_parent(const ac_context *context)
{
    return context->parent;
}

const char *ac_context_name(const ac_context *context)
{
    return context->options.name;
}

void ac_context_on_reset(ac_context *context, ac_callback *callback)
{
    callback->next = context->callbacks;
    context->callbacks = callback;
}
