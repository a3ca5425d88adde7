/* Chunks as the library sees them. Their header is in alloc_core_inline.h. */
#ifndef AC_CHUNK_H
#define AC_CHUNK_H

#include "block.h"
#include "marks.h"

_Static_assert(sizeof(ac_chunk_header) == 8, "a chunk header is one word");

/* A free chunk's first bytes. */
typedef struct free_chunk {
    struct free_chunk *next;
} free_chunk_t;

static inline const ac_chunk_header *chunk_of(const void *pointer)
{
    return (const ac_chunk_header *)pointer - 1;
}

static inline ac_tag chunk_tag(const void *pointer)
{
    return chunk_of(pointer)->space_and_tag & AC_TAG_MASK;
}

/* The chunk's block or, if it lies inside another chunk, that one. Not for AllocSet's. */
static inline void *chunk_base(const void *pointer)
{
    return (char *)pointer - chunk_of(pointer)->offset;
}

_Static_assert(offsetof(ac_context_head, free_lists[AC_CLASS_COUNT - 1]) < AC_CONTEXT_ALIGNMENT,
               "a free list must lead back to its context");

static inline ac_context *allocset_context_of(const void *pointer)
{
    char *list = (char *)ac_allocset_list(pointer);

    return (ac_context *)(list - (uintptr_t)list % AC_CONTEXT_ALIGNMENT);
}

static inline size_t allocset_class_of(const void *pointer)
{
    return (size_t)(ac_allocset_list(pointer) - allocset_context_of(pointer)->head.free_lists);
}

/* Writes the header before base + offset, and returns that address. */
static inline void *chunk_init(void *base, size_t offset, size_t space_bytes, ac_tag tag)
{
    char *pointer = (char *)base + offset;

    mark_writable(pointer - sizeof(ac_chunk_header), sizeof(ac_chunk_header));
    ac_chunk_write(pointer, offset, space_bytes + tag);
    return pointer;
}

/* Makes the block the one that AllocSet or Generation cuts chunks from. */
static inline void start_cutting(ac_context_head *head, block_t *block, size_t header_bytes)
{
    head->as.cut.block = &block->head;
    head->as.cut.next_offset = sizeof *block + header_bytes;
    head->as.cut.last_offset = block->size_bytes + header_bytes;
}

static inline size_t uncut_bytes(const ac_context_head *head)
{
    return head->as.cut.last_offset - head->as.cut.next_offset;
}

/* Lets the checking build write the header of the next chunk to be cut. */
static inline void mark_next_header(const ac_context_head *head, size_t header_bytes)
{
    if (uncut_bytes(head) >= header_bytes)
        mark_writable((char *)head->as.cut.block + head->as.cut.next_offset - header_bytes,
                      header_bytes);
}

static inline void chunk_push(free_chunk_t **list, void *pointer)
{
    free_chunk_t *chunk = pointer;

    mark_writable(chunk, sizeof *chunk);
    chunk->next = *list;
    *list = chunk;
}

void ac_allocset_free(void *pointer);
void ac_generation_free(void *pointer);
void ac_slab_free(void *pointer);

#endif
