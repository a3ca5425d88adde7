/* What all kinds of context share. Each kind's struct starts with an ac_context. */
#ifndef AC_CONTEXT_H
#define AC_CONTEXT_H

#include "alloc_core.h"
#include "list.h"

#define LIKELY(condition) AC_LIKELY(condition)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
/* Keeps a rare case out of its caller, which then needs no stack frame. */
#define OUT_OF_LINE __attribute__((noinline))

typedef struct block block_t;

typedef struct {
    const char *name;
    size_t struct_bytes;
    /* Optional: adapts the block sizes to the options, or refuses them. */
    bool (*configure)(ac_options *options);
    /* Starts afresh with nothing but the first block. */
    void (*start)(ac_context *context, const ac_options *options);
    ac_alloc_function alloc;
    /* What a request of 1 to max_chunk_bytes adds to used_bytes. */
    size_t (*space_for)(const ac_context *context, size_t size_bytes);
    /* The part of used_bytes that the kind works out on demand instead of counting. It may bring
     * counted_bytes up to date first. */
    size_t (*uncounted_bytes)(ac_context *context);
} kind_t;

struct ac_context {
    ac_context_head head;
    const kind_t *kind;

    block_t *first_block; /* shares the context's malloc and lives as long */
    link_t blocks;        /* the others that are in use */
    link_t spares;        /* empty blocks, kept for reuse */
    link_t single_spares; /* the same, of oversize chunks; the newest last */
    block_t *last_single; /* newer still, and booked as if in use; or NULL */
    size_t spare_count;   /* on the list of spares */
    size_t spare_bytes;   /* on both lists */
    size_t block_count;
    size_t reserved_bytes;
    size_t next_block_bytes;

    ac_context *limiter;  /* the nearest context with a limit, from this one upwards */
    size_t subtree_bytes; /* reserved; kept up to date only where there is a limit */

    ac_context *parent;
    link_t children;
    link_t sibling;
    ac_callback *callbacks;
    link_t checked_chunks; /* the checking build's live chunks */
    ac_options options;
    void *memory; /* what malloc returned */
};

extern const kind_t ac_allocset_kind, ac_generation_kind, ac_slab_kind, ac_bump_kind;

/* Walks root's subtree, parents first, without recursion. NULL at the end. */
ac_context *ac_context_next(const ac_context *context, const ac_context *root);

/* Sets errno and returns NULL. */
void *ac_fail(int error);
/* Reports a bug in the calling program and aborts. */
_Noreturn void ac_misuse(const char *what, const void *pointer);

static inline size_t round_up(size_t value, size_t power_of_two)
{
    return (value + power_of_two - 1) & ~(power_of_two - 1);
}

static inline size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

static inline size_t larger(size_t a, size_t b)
{
    return a > b ? a : b;
}

static inline size_t clamp(size_t value, size_t least, size_t most)
{
    return smaller(larger(value, least), most);
}

#endif
