/*
 * Private: the parts of ac_alloc and ac_free that are compiled into the caller. Include
 * alloc_core.h, not this. The library's own functions are made of the same pieces.
 *
 * Objects compiled against version 1.0 rely on two things, which therefore never change: a context
 * starts with its alloc function, and the 32 bits before a chunk end in an index of ac_free_by_tag.
 *
 * A chunk's bytes are reached only through memcpy, since the caller gives them types of its own.
 */
#ifndef ALLOC_CORE_INLINE_H
#define ALLOC_CORE_INLINE_H

#ifdef __GNUC__
#define AC_LIKELY(condition) __builtin_expect(!!(condition), 1)
#else
#define AC_LIKELY(condition) (condition)
#endif

#if defined(__BYTE_ORDER__) && __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
#define AC_BIG_ENDIAN 1
#else
#define AC_BIG_ENDIAN 0
#endif

/* Zero and all ones are left invalid, since stray memory so often looks like them. */
typedef enum {
    AC_TAG_ALLOCSET = 1,
    AC_TAG_GENERATION,
    AC_TAG_SLAB,
    AC_TAG_OVERSIZE, /* has a block of its own, in a context of any kind */
    AC_TAG_ALIGNED,  /* lies inside another chunk */
    AC_TAG_CHECKED,  /* lies inside another chunk, between guards */
    AC_TAG_MASK
} ac_tag;

/*
 * The 8 bytes before a chunk, from which everything else about it is found. In an AllocSet the two
 * fields are instead the high and low half of one number: the address of the chunk's free list plus
 * the tag. That saves a free two loads, for which the next allocation would have to wait.
 */
typedef struct {
    uint32_t offset;        /* from the start of the block to the caller's pointer */
    uint32_t space_and_tag; /* the space is a multiple of 8, which leaves 3 bits for the tag */
} ac_chunk_header;

/* The whole header of each kind. It ends in an ac_chunk_header. */
enum {
    AC_ALLOCSET_HEADER_BYTES = sizeof(ac_chunk_header),
    AC_SLAB_HEADER_BYTES = sizeof(ac_chunk_header),
    AC_GENERATION_HEADER_BYTES = sizeof(ac_chunk_header)
};

enum { AC_CLASS_COUNT = 11, AC_MAX_CLASS_BYTES = 8 << (AC_CLASS_COUNT - 1) };
/* A context's free lists lie within this many bytes of its start, so each leads back to it. */
enum { AC_CONTEXT_ALIGNMENT = 128 };

typedef void *(*ac_alloc_function)(ac_context *context, size_t size_bytes);

/* The start of every block. */
typedef struct {
    ac_context *context;
    /* Generation only: the block is empty when the two are equal. */
    uint32_t freed_bytes;
    uint32_t filled_bytes;
} ac_block_head;

/* The start of every context. */
typedef struct {
    ac_alloc_function alloc;
    size_t counted_bytes; /* the used bytes, less those that the kind works out on demand */
    /* The largest request for each kind's inline path: 0 for other kinds, and when checking. */
    uint32_t inline_bytes[AC_BUMP + 1];
    size_t max_chunk_bytes; /* a larger request gets a block of its own */
    /* AllocSet's chunks that were freed since its usage was asked for, linked by their first bytes.
     */
    void *free_lists[AC_CLASS_COUNT];
    union {
        struct {
            ac_block_head *block;
            size_t next_offset; /* of the caller's pointer to the next chunk */
            size_t last_offset; /* the most that next_offset may become */
        } cut;                  /* AllocSet and Generation */
        struct {
            char *next;
            char *end;
        } bump;
    } as;
    void *counted_lists[AC_CLASS_COUNT]; /* older free chunks, which counted_bytes leaves out */
} ac_context_head;

extern void (*const ac_free_by_tag[8])(void *pointer);
/* AllocSet's class for a size, by (size - 1) / 8. On AMD a bit scan takes far longer. */
extern const uint8_t ac_class_by_size[AC_MAX_CLASS_BYTES / 8];
void ac_generation_retire(ac_block_head *head);

inline uint32_t ac_chunk_word(const void *pointer)
{
    uint32_t space_and_tag;

    memcpy(&space_and_tag, (const char *)pointer - sizeof space_and_tag, sizeof space_and_tag);
    return space_and_tag;
}

inline size_t ac_chunk_space(const void *pointer)
{
    return ac_chunk_word(pointer) & ~(uint32_t)AC_TAG_MASK;
}

inline ac_block_head *ac_chunk_block(void *pointer)
{
    uint32_t offset;

    memcpy(&offset, (char *)pointer - sizeof(ac_chunk_header), sizeof offset);
    return (ac_block_head *)(void *)((char *)pointer - offset);
}

/* One store for both fields makes a queue about 4% faster than two. */
inline void ac_chunk_write(void *pointer, uint64_t offset, uint64_t space_and_tag)
{
    uint64_t header = AC_BIG_ENDIAN ? offset << 32 | space_and_tag : space_and_tag << 32 | offset;

    memcpy((char *)pointer - sizeof header, &header, sizeof header);
}

/* The free list to which an AllocSet chunk returns. */
inline void **ac_allocset_list(const void *pointer)
{
    uint64_t header;

    memcpy(&header, (const char *)pointer - sizeof header, sizeof header);
    header = AC_BIG_ENDIAN ? header : header << 32 | header >> 32;
    return (void **)(uintptr_t)(header - AC_TAG_ALLOCSET);
}

inline size_t ac_class_space(size_t size_class)
{
    return AC_ALLOCSET_HEADER_BYTES + ((size_t)8 << size_class);
}

/* Takes a new chunk from the current block, if that has room. */
inline bool ac_allocset_try_cut(ac_context_head *head, size_t size_class, void **pointer)
{
    size_t offset = head->as.cut.next_offset;
    size_t space_bytes = ac_class_space(size_class);
    uint64_t header = (uintptr_t)&head->free_lists[size_class] + AC_TAG_ALLOCSET;

    if (!AC_LIKELY(offset + space_bytes <= head->as.cut.last_offset))
        return false;
    head->as.cut.next_offset = offset + space_bytes;
    *pointer = (char *)head->as.cut.block + offset;
    ac_chunk_write(*pointer, header >> 32, (uint32_t)header);
    return true;
}

/* The next three take a size from 1 to max_chunk_bytes, and fail where there is more to do. */

inline bool ac_allocset_try_alloc(ac_context_head *head, size_t size_bytes, void **pointer)
{
    size_t size_class = ac_class_by_size[(size_bytes - 1) / 8];
    void *chunk = head->free_lists[size_class];

    if (!AC_LIKELY(chunk))
        return !head->counted_lists[size_class] && ac_allocset_try_cut(head, size_class, pointer);
    memcpy(&head->free_lists[size_class], chunk, sizeof chunk);
    *pointer = chunk;
    return true;
}

inline bool ac_generation_try_alloc(ac_context_head *head, size_t size_bytes, void **pointer)
{
    size_t offset = head->as.cut.next_offset;
    size_t space_bytes = (AC_GENERATION_HEADER_BYTES + size_bytes + 7) & ~(size_t)7;

    if (!AC_LIKELY(offset + space_bytes <= head->as.cut.last_offset))
        return false;
    head->as.cut.next_offset = offset + space_bytes;
    *pointer = (char *)head->as.cut.block + offset;
    ac_chunk_write(*pointer, offset, space_bytes + AC_TAG_GENERATION);
    return true;
}

inline bool ac_bump_try_alloc(ac_context_head *head, size_t size_bytes, void **pointer)
{
    char *next = head->as.bump.next;

    if (!AC_LIKELY(size_bytes - 1 < (size_t)(head->as.bump.end - next)))
        return false;
    head->as.bump.next = next + ((size_bytes + 7) & ~(size_t)7);
#ifdef __GNUC__
    /* Chunks are written in address order, so the memory a little ahead is wanted next. */
    __builtin_prefetch((void *)((uintptr_t)next + 512), 1);
#endif
    *pointer = next;
    return true;
}

inline void ac_allocset_push(void *pointer)
{
    void **list = ac_allocset_list(pointer);

    memcpy(pointer, list, sizeof pointer);
    *list = pointer;
}

inline void ac_generation_tally(void *pointer)
{
    ac_block_head *block = ac_chunk_block(pointer);

    block->freed_bytes += (uint32_t)ac_chunk_space(pointer);
    if (!AC_LIKELY(block->freed_bytes != block->filled_bytes))
        ac_generation_retire(block);
}

inline void *ac_alloc(ac_context *context, size_t size_bytes)
{
    ac_context_head *head = (ac_context_head *)(void *)context;
#ifndef AC_NO_FAST_PATHS
    void *pointer;

    if (size_bytes - 1 < head->inline_bytes[AC_ALLOCSET]) {
        if (ac_allocset_try_alloc(head, size_bytes, &pointer))
            return pointer;
    } else if (size_bytes - 1 < head->inline_bytes[AC_BUMP]) {
        if (ac_bump_try_alloc(head, size_bytes, &pointer))
            return pointer;
    } else if (size_bytes - 1 < head->inline_bytes[AC_GENERATION]) {
        if (ac_generation_try_alloc(head, size_bytes, &pointer))
            return pointer;
    }
#endif
    return head->alloc(context, size_bytes);
}

inline void ac_free(void *pointer)
{
    uint32_t tag;

    if (!pointer)
        return;
    tag = ac_chunk_word(pointer) & AC_TAG_MASK;
#ifndef AC_NO_FAST_PATHS
    if (tag == AC_TAG_ALLOCSET) {
        ac_allocset_push(pointer);
        return;
    }
    if (tag == AC_TAG_GENERATION) {
        ac_generation_tally(pointer);
        return;
    }
#endif
    ac_free_by_tag[tag](pointer);
}

#endif
