/* The operations on chunks that are the same for every kind of context. */
#include "chunk.h"

#include <errno.h>

#include "check.h"
#include "oversize.h"

enum { MAX_ALIGNMENT = 128 << 20 };

/* For callers that do not inline, and for other languages. */
extern inline void *ac_alloc(ac_context *context, size_t size_bytes);
extern inline void ac_free(void *pointer);
extern inline uint32_t ac_chunk_word(const void *pointer);
extern inline size_t ac_chunk_space(const void *pointer);
extern inline ac_block_head *ac_chunk_block(void *pointer);
extern inline void ac_chunk_write(void *pointer, uint64_t offset, uint64_t space_and_tag);

static _Noreturn void reject(const void *pointer)
{
    ac_misuse("not a live chunk of a context", pointer);
}

static void free_invalid(void *pointer)
{
    reject(pointer);
}

static void free_aligned(void *pointer)
{
    ac_free(chunk_base(pointer));
}

void (*const ac_free_by_tag[8])(void *pointer) = {
    [0] = free_invalid,
    [AC_TAG_ALLOCSET] = ac_allocset_free,
    [AC_TAG_GENERATION] = ac_generation_free,
    [AC_TAG_SLAB] = ac_slab_free,
    [AC_TAG_OVERSIZE] = ac_oversize_free,
    [AC_TAG_ALIGNED] = free_aligned,
    [AC_TAG_CHECKED] = CHECKING ? ac_check_free : free_invalid,
    [AC_TAG_MASK] = free_invalid,
};

void *ac_alloc_zero(ac_context *context, size_t size_bytes)
{
    void *pointer = ac_alloc(context, size_bytes);

    return pointer ? memset(pointer, 0, size_bytes) : NULL;
}

void *ac_alloc_huge(ac_context *context, size_t size_bytes)
{
    if (size_bytes <= AC_MAX_BYTES)
        return ac_alloc(context, size_bytes);
    return CHECKING ? ac_check_alloc_huge(context, size_bytes)
                    : ac_oversize_alloc(context, size_bytes);
}

/* The inner header records the alignment in place of a size, for ac_realloc. */
static void *alloc_aligned(ac_context *context, size_t size_bytes, size_t alignment)
{
    if (alignment <= 8)
        return ac_alloc_huge(context, size_bytes);
    char *outer = ac_alloc_huge(context, size_bytes + alignment);
    if (!outer)
        return NULL;
    size_t offset = alignment - ((uintptr_t)outer & (alignment - 1));
    return chunk_init(outer, offset, alignment, AC_TAG_ALIGNED);
}

void *ac_alloc_aligned(ac_context *context, size_t size_bytes, size_t alignment)
{
    if (size_bytes > AC_MAX_BYTES || alignment == 0 || alignment > MAX_ALIGNMENT ||
        (alignment & (alignment - 1)))
        return ac_fail(EINVAL);
    return alloc_aligned(context, size_bytes, alignment);
}

char *ac_strdup(ac_context *context, const char *text)
{
    size_t size_bytes = strlen(text) + 1;
    char *copy = ac_alloc(context, size_bytes);

    return copy ? memcpy(copy, text, size_bytes) : NULL;
}

/* The chunk as its context knows it, without the wrappers for alignment and checking. */
static const void *outermost(const void *pointer)
{
    if (chunk_tag(pointer) == AC_TAG_ALIGNED)
        pointer = chunk_base(pointer);
    if (CHECKING && chunk_tag(pointer) == AC_TAG_CHECKED)
        pointer = ac_check_record(pointer);
    if (chunk_tag(pointer) < AC_TAG_ALLOCSET || chunk_tag(pointer) > AC_TAG_OVERSIZE)
        reject(pointer);
    return pointer;
}

ac_context *ac_context_of(const void *pointer)
{
    pointer = outermost(pointer);
    if (chunk_tag(pointer) == AC_TAG_ALLOCSET)
        return allocset_context_of(pointer);
    return ((const block_t *)chunk_base(pointer))->head.context;
}

size_t ac_space_of(const void *pointer)
{
    pointer = outermost(pointer);
    if (chunk_tag(pointer) == AC_TAG_OVERSIZE)
        return ac_oversize_space(pointer);
    if (chunk_tag(pointer) != AC_TAG_ALLOCSET)
        return ac_chunk_space(pointer);
    return ac_class_space(allocset_class_of(pointer));
}

size_t ac_space_for(const ac_context *context, size_t size_bytes)
{
    size_bytes = larger(size_bytes + CHECK_OVERHEAD_BYTES, 1);
    if (size_bytes > context->head.max_chunk_bytes)
        return oversize_space_for(size_bytes);
    return context->kind->space_for(context, size_bytes);
}

size_t ac_size_of(const void *pointer)
{
    static const size_t header_bytes[] = {
        [AC_TAG_ALLOCSET] = AC_ALLOCSET_HEADER_BYTES,
        [AC_TAG_GENERATION] = AC_GENERATION_HEADER_BYTES,
        [AC_TAG_SLAB] = AC_SLAB_HEADER_BYTES,
        [AC_TAG_OVERSIZE] = sizeof(ac_chunk_header),
    };
    size_t padding_bytes = chunk_tag(pointer) == AC_TAG_ALIGNED ? chunk_of(pointer)->offset : 0;

    pointer = (const char *)pointer - padding_bytes;
    if (CHECKING && chunk_tag(pointer) == AC_TAG_CHECKED)
        return ac_check_record(pointer)->size_bytes - padding_bytes;
    size_t space_bytes = ac_space_of(pointer);
    return space_bytes - header_bytes[chunk_tag(pointer)] - padding_bytes;
}

void *ac_realloc_huge(void *pointer, size_t size_bytes)
{
    if (!pointer || size_bytes > AC_MAX_HUGE_BYTES)
        return ac_fail(EINVAL);
    if (chunk_tag(pointer) == AC_TAG_OVERSIZE)
        return ac_oversize_realloc(pointer, size_bytes);

    /* The checking build always moves the chunk, which exposes any use of the old pointer. */
    size_t old_bytes = ac_size_of(pointer);
    if (size_bytes <= old_bytes && !CHECKING)
        return pointer;
    size_t alignment = chunk_tag(pointer) == AC_TAG_ALIGNED ? ac_chunk_space(pointer) : 8;
    void *moved = alloc_aligned(ac_context_of(pointer), size_bytes, alignment);
    if (moved) {
        memcpy(moved, pointer, smaller(old_bytes, size_bytes));
        ac_free(pointer);
    }
    return moved;
}

void *ac_realloc(void *pointer, size_t size_bytes)
{
    return size_bytes > AC_MAX_BYTES ? ac_fail(EINVAL) : ac_realloc_huge(pointer, size_bytes);
}
