/*
 * AllocSet, the general-purpose kind. A request is rounded up to a power of two, and a freed chunk
 * waits on its class's list for the next request of that class. Any order of frees is fast; the
 * price is the rounding, and blocks that go back to the system only at a reset.
 *
 * Allocating and freeing count nothing, since even one increment slows them measurably. The used
 * bytes are what has been cut less what is free. Asking for them takes the free lists' chunks off
 * counted_bytes and moves them to the counted lists, so that no chunk is visited twice for one
 * free.
 */
#include "oversize.h"

const uint8_t ac_class_by_size[AC_MAX_CLASS_BYTES / 8] = {
    [0] = 0,           [1] = 1,           [2 ... 3] = 2,       [4 ... 7] = 3,
    [8 ... 15] = 4,    [16 ... 31] = 5,   [32 ... 63] = 6,     [64 ... 127] = 7,
    [128 ... 255] = 8, [256 ... 511] = 9, [512 ... 1023] = 10,
};

extern inline void **ac_allocset_list(const void *pointer);
extern inline size_t ac_class_space(size_t size_class);
extern inline bool ac_allocset_try_cut(ac_context_head *head, size_t size_class, void **pointer);
extern inline bool ac_allocset_try_alloc(ac_context_head *head, size_t size_bytes, void **pointer);
extern inline void ac_allocset_push(void *pointer);

static inline size_t highest_bit(size_t value)
{
    return 63 ^ (size_t)__builtin_clzll(value);
}

/* The smallest class that holds size_bytes, which is not 0. */
static inline size_t class_for(size_t size_bytes)
{
    return ac_class_by_size[(size_bytes - 1) / 8];
}

/* The largest class that fits in room_bytes, which is at least 8. */
static inline size_t class_within(size_t room_bytes)
{
    return highest_bit(room_bytes) - 3;
}

/* Of the current block. */
static inline size_t cut_bytes(const ac_context_head *head)
{
    return head->as.cut.next_offset - sizeof(block_t) - AC_ALLOCSET_HEADER_BYTES;
}

/* What is left of a block becomes free chunks instead of waste. */
static void carve_tail(ac_context_head *head)
{
    while (uncut_bytes(head) >= ac_class_space(0)) {
        size_t class = class_within(uncut_bytes(head) - AC_ALLOCSET_HEADER_BYTES);
        void *pointer;

        mark_next_header(head, AC_ALLOCSET_HEADER_BYTES);
        if (ac_allocset_try_cut(head, class, &pointer))
            ac_allocset_free(pointer);
    }
}

static OUT_OF_LINE void *alloc_in_new_block(ac_context *context, size_t size_bytes)
{
    size_t space_bytes = ac_class_space(class_for(size_bytes));
    block_t *block = ac_block_acquire_doubling(context, sizeof *block + space_bytes);

    if (!block)
        return NULL;
    carve_tail(&context->head);
    context->head.counted_bytes += cut_bytes(&context->head);
    start_cutting(&context->head, block, AC_ALLOCSET_HEADER_BYTES);
    return context->kind->alloc(context, size_bytes);
}

static OUT_OF_LINE void *alloc_counted_or_in_new_block(ac_context *context, size_t size_bytes)
{
    size_t class = class_for(size_bytes);
    free_chunk_t *chunk = context->head.counted_lists[class];

    if (!chunk)
        return alloc_in_new_block(context, size_bytes);
    context->head.counted_lists[class] = chunk->next;
    context->head.counted_bytes += ac_class_space(class);
    return chunk;
}

static void *allocset_alloc(ac_context *context, size_t size_bytes)
{
    void *pointer;

    if (UNLIKELY(size_bytes - 1 >= context->head.max_chunk_bytes))
        return alloc_empty_or_oversize(context, size_bytes);
    mark_next_header(&context->head, AC_ALLOCSET_HEADER_BYTES);
    if (ac_allocset_try_alloc(&context->head, size_bytes, &pointer))
        return pointer;
    return alloc_counted_or_in_new_block(context, size_bytes);
}

void ac_allocset_free(void *pointer)
{
    mark_writable(pointer, sizeof pointer);
    ac_allocset_push(pointer);
}

/* The chunks keep their order, so asking does not change which one is handed out next. */
static OUT_OF_LINE void count_free_list(ac_context_head *head, size_t class)
{
    free_chunk_t *last = head->free_lists[class];
    size_t count = 1;

    for (; last->next; last = last->next)
        count++;
    last->next = head->counted_lists[class];
    head->counted_lists[class] = head->free_lists[class];
    head->free_lists[class] = NULL;
    head->counted_bytes -= count * ac_class_space(class);
}

static size_t allocset_uncounted_bytes(ac_context *context)
{
    /* A cache with a limit asks at every insertion. */
#pragma GCC unroll 16
    for (size_t i = 0; i < AC_CLASS_COUNT; i++)
        if (UNLIKELY(context->head.free_lists[i]))
            count_free_list(&context->head, i);
    return cut_bytes(&context->head);
}

static size_t allocset_space_for(const ac_context *context, size_t size_bytes)
{
    (void)context;
    return ac_class_space(class_for(size_bytes));
}

static void allocset_start(ac_context *context, const ac_options *options)
{
    size_t share_bytes = (size_t)1 << highest_bit(options->max_block_bytes / 8);

    context->head.max_chunk_bytes = smaller(AC_MAX_CLASS_BYTES, share_bytes);
    memset(context->head.free_lists, 0, sizeof context->head.free_lists);
    memset(context->head.counted_lists, 0, sizeof context->head.counted_lists);
    start_cutting(&context->head, context->first_block, AC_ALLOCSET_HEADER_BYTES);
}

const kind_t ac_allocset_kind = {
    .name = "allocset",
    .struct_bytes = sizeof(ac_context),
    .start = allocset_start,
    .alloc = allocset_alloc,
    .space_for = allocset_space_for,
    .uncounted_bytes = allocset_uncounted_bytes,
};
