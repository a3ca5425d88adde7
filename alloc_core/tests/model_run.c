/* The model is a table of live chunks, each filled with its own byte: overlap or loss shows. */
#include "support.h"

enum { CONTEXT_COUNT = 3, CHUNK_COUNT = 400, STEP_COUNT = 4000, SLAB_BYTES = 400 };

typedef struct {
    unsigned char *pointer;
    size_t size_bytes;
    size_t alignment;
    ac_context *context;
    unsigned char fill;
} model_chunk_t;

typedef struct {
    ac_kind kind;
    uint64_t random;
    size_t limit_bytes;
    unsigned refusals;
    ac_context *root;
    ac_context *contexts[CONTEXT_COUNT];
    model_chunk_t chunks[CHUNK_COUNT];
} model_t;

static size_t draw_size(model_t *model)
{
    static const size_t bounds[] = {1, 20, 20, 300, 300, 300, 3000, 40000};
    size_t bound = bounds[random_below(&model->random, COUNT_OF(bounds))];

    /* A large size that recurs, and so finds a spare that fits exactly. */
    if (model->kind != AC_SLAB && random_below(&model->random, 16) == 0)
        return 12000;
    return random_below(&model->random, model->kind == AC_SLAB ? 257 : bound);
}

static bool refused(model_t *model, const void *pointer)
{
    if (!pointer) {
        assert_int_equal(errno, model->limit_bytes ? EDQUOT : ENOMEM);
        model->refusals++;
    }
    return !pointer;
}

static void adopt(model_t *model, model_chunk_t *chunk, void *pointer, size_t size_bytes)
{
    assert_int_equal((uintptr_t)pointer % chunk->alignment, 0);
    if (model->kind != AC_BUMP) {
        assert_ptr_equal(ac_context_of(pointer), chunk->context);
        assert_true(ac_size_of(pointer) >= size_bytes);
        size_bytes = ac_size_of(pointer);
    }
    chunk->fill = (unsigned char)random_below(&model->random, 256);
    chunk->pointer = memset(pointer, chunk->fill, size_bytes);
    chunk->size_bytes = size_bytes;
}

/* The next two do what a program without the header's fast paths does. */
static void *alloc_by_call(ac_context *context, size_t size_bytes)
{
    return context->head.alloc(context, size_bytes);
}

static void free_by_call(void *pointer)
{
    ac_free_by_tag[chunk_tag(pointer)](pointer);
}

static void allocate(model_t *model, model_chunk_t *chunk)
{
    size_t size_bytes = draw_size(model);
    size_t way = random_below(&model->random, 8);
    ac_context *context = model->contexts[random_below(&model->random, CONTEXT_COUNT)];
    size_t before_bytes = used_bytes(context);

    *chunk = (model_chunk_t){.context = context, .alignment = way > 5 ? (size_t)1 << way : 8};
    void *pointer = way > 5    ? ac_alloc_aligned(context, size_bytes, chunk->alignment)
                    : way == 5 ? ac_alloc_zero(context, size_bytes)
                    : way > 2  ? alloc_by_call(context, size_bytes)
                               : ac_alloc(context, size_bytes);
    size_t added_bytes = used_bytes(context) - before_bytes;
    if (refused(model, pointer)) {
        assert_int_equal(added_bytes, 0);
        return;
    }
    if (way == 5)
        assert_filled(pointer, size_bytes, 0);
    if (way <= 5)
        assert_in_range(added_bytes, size_bytes, ac_space_for(context, size_bytes));
    adopt(model, chunk, pointer, size_bytes);
}

static void resize(model_t *model, model_chunk_t *chunk)
{
    size_t size_bytes = draw_size(model);
    void *pointer = ac_realloc(chunk->pointer, size_bytes);

    if (!refused(model, pointer)) {
        assert_filled(pointer, smaller(size_bytes, chunk->size_bytes), chunk->fill);
        adopt(model, chunk, pointer, size_bytes);
    }
}

/* The spares, all of which a trim must find, stay within the bound that the header states. */
static void trim(model_t *model, ac_context *context)
{
    ac_usage before = ac_context_usage(context);
    size_t freed_bytes = ac_context_trim(context);
    ac_usage after = ac_context_usage(context);
    size_t extra_count = model->kind == AC_SLAB ? 10 : model->kind == AC_GENERATION;
    size_t block_bytes = model->kind == AC_SLAB ? context->options.first_block_bytes
                                                : context->options.max_block_bytes;

    assert_int_equal(after.reserved_bytes, before.reserved_bytes - freed_bytes);
    assert_int_equal(after.used_bytes, before.used_bytes);
    assert_in_range(freed_bytes, 0, context->options.retain_bytes + extra_count * block_bytes);
    assert_int_equal(context->spare_bytes + context->spare_count, 0);
}

static void audit_and_maybe_reset(model_t *model)
{
    ac_context *context = model->contexts[random_below(&model->random, CONTEXT_COUNT)];
    bool resets = random_below(&model->random, 4) == 0;
    size_t space_bytes = 0;

    for (model_chunk_t *chunk = model->chunks; chunk < model->chunks + CHUNK_COUNT; chunk++) {
        if (!chunk->pointer || chunk->context != context)
            continue;
        assert_filled(chunk->pointer, chunk->size_bytes, chunk->fill);
        space_bytes += model->kind == AC_BUMP ? 0 : ac_space_of(chunk->pointer);
        if (resets)
            chunk->pointer = NULL;
    }
    if (model->kind != AC_BUMP)
        assert_int_equal(used_bytes(context), space_bytes);
    assert_true(used_bytes(context) < reserved_bytes(context));
    if (resets) {
        ac_context_reset(context);
        assert_int_equal(used_bytes(context), 0);
        assert_in_range(reserved_bytes(context) - context->options.first_block_bytes, 0,
                        context->options.retain_bytes + KIB);
    }
    if (random_below(&model->random, 4) == 0) {
        trim(model, context);
        assert_true(!resets || ac_context_usage(context).blocks == 1);
    }
}

static void step(model_t *model)
{
    model_chunk_t *chunk = &model->chunks[random_below(&model->random, CHUNK_COUNT)];
    size_t choice = random_below(&model->random, 100);

    if (chunk->pointer)
        assert_filled(chunk->pointer, chunk->size_bytes, chunk->fill);
    if (choice == 0) {
        audit_and_maybe_reset(model);
    } else if (!chunk->pointer || model->kind == AC_BUMP) {
        allocate(model, chunk);
    } else if (choice < 30) {
        resize(model, chunk);
    } else {
        (choice % 2 ? ac_free : free_by_call)(chunk->pointer);
        chunk->pointer = NULL;
    }
    if (model->limit_bytes) {
        assert_true(reserved_bytes(model->root) <= model->limit_bytes);
        assert_int_equal(model->root->subtree_bytes, reserved_bytes(model->root));
    }
}

static ac_context *new_despite_failures(ac_context *parent, ac_options options)
{
    ac_context *context = ac_context_new(parent, &options);

    return context ? context : ac_context_new(parent, &options);
}

unsigned model_run(ac_kind kind, uint64_t seed, size_t limit_bytes)
{
    model_t model = {.kind = kind, .random = seed, .limit_bytes = limit_bytes};
    const ac_options shapes[CONTEXT_COUNT] = {
        {.kind = kind, .chunk_bytes = SLAB_BYTES},
        {.kind = kind, .chunk_bytes = SLAB_BYTES, .max_block_bytes = 300, .retain_bytes = 1},
        {.kind = kind, .chunk_bytes = SLAB_BYTES, .max_block_bytes = 50000, .retain_bytes = 70000},
    };

    model.root = new_despite_failures(NULL, (ac_options){.limit_bytes = limit_bytes});
    for (size_t i = 0; i < CONTEXT_COUNT; i++)
        model.contexts[i] = new_despite_failures(model.root, shapes[i]);
    for (size_t i = 0; i < STEP_COUNT; i++)
        step(&model);
    ac_context_delete(model.root);
    return model.refusals;
}
