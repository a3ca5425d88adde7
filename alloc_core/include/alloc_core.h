/*
 * Memory contexts: allocate in a context, then free chunks one by one or the whole context at once.
 *
 * A function that fails returns NULL or false, changes nothing, and sets errno:
 *   ENOMEM  the system has no more memory
 *   EDQUOT  the limit of the context or of an ancestor would be passed
 *   EINVAL  a size, alignment or option is out of range
 *
 * Nothing is locked and there is no global state: use a tree from one thread at a time, even if
 * only to ask for its usage.
 *
 * The common cases of ac_alloc and ac_free are compiled into the caller. For smaller code, define
 * AC_NO_FAST_PATHS before including this file: each is then one call.
 */
#ifndef ALLOC_CORE_H
#define ALLOC_CORE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The largest plain request, 1 GiB - 1. A larger one is usually a corrupt length. */
#define AC_MAX_BYTES ((size_t)0x3fffffff)
#define AC_MAX_HUGE_BYTES (SIZE_MAX / 2)
/* For retain_bytes, where 0 asks for the default. */
#define AC_RETAIN_NOTHING ((size_t)1)

typedef struct ac_context ac_context;

typedef enum {
    AC_ALLOCSET,   /* any sizes and lifetimes */
    AC_GENERATION, /* chunks that die in about the order of their birth */
    AC_SLAB,       /* chunks of one size */
    AC_BUMP,       /* chunks that all die together; they have no header and cannot be freed */
} ac_kind;

/* Zero asks for the default in every field. */
typedef struct {
    ac_kind kind;
    const char *name;         /* for reports; not copied */
    size_t chunk_bytes;       /* Slab only, and required there: its largest request, to 64 MiB */
    size_t first_block_bytes; /* 8 KiB; at least 256. In a Slab, the size of every block. */
    size_t max_block_bytes;   /* 8 MiB; at most 1 GiB */
    size_t retain_bytes;      /* 1 MiB; see ac_context_trim */
    size_t limit_bytes;       /* see ac_set_limit */
} ac_options;

/* ---- Contexts ---- */

/* A NULL parent makes a root; NULL options make an AllocSet. */
ac_context *ac_context_new(ac_context *parent, const ac_options *options);
/* Frees the context's chunks and deletes its children. */
void ac_context_reset(ac_context *context);
/* Resets the context and removes it. Accepts NULL. */
void ac_context_delete(ac_context *context);
/*
 * Gives the subtree's spare blocks back to malloc, and returns their bytes. A context keeps up to
 * retain_bytes of the blocks that resets and frees leave empty, those of large chunks included.
 * Until its next reset a Generation may pass that bound to keep one block, and a Slab to keep ten.
 * Spares count as reserved, and are given back before a limit refuses anything.
 */
size_t ac_context_trim(ac_context *context);
/* Moves a subtree. Refuses a cycle, and a subtree that does not fit the limits above its new place.
 */
bool ac_context_set_parent(ac_context *context, ac_context *parent);
ac_context *ac_context_parent(const ac_context *context);
const char *ac_context_name(const ac_context *context);
const char *ac_kind_name(ac_kind kind);

/*
 * Runs once, at the next reset or delete, while the context's chunks are still valid: children's
 * callbacks first, and the newest first. The caller owns the struct, which may live in the context.
 * A callback must not delete or move the contexts that are being reset.
 */
typedef struct ac_callback {
    void (*run)(void *argument);
    void *argument;
    struct ac_callback *next; /* private */
} ac_callback;

void ac_context_on_reset(ac_context *context, ac_callback *callback);

/* ---- Chunks ---- */

/* Aligned to 8. A size of 0 is legal and gives a distinct pointer. */
inline void *ac_alloc(ac_context *context, size_t size_bytes);
void *ac_alloc_zero(ac_context *context, size_t size_bytes);
/* The alignment is a power of two up to 128 MiB. ac_realloc keeps it. */
void *ac_alloc_aligned(ac_context *context, size_t size_bytes, size_t alignment);
void *ac_alloc_huge(ac_context *context, size_t size_bytes);
char *ac_strdup(ac_context *context, const char *text);

/* The rest find the context from the pointer, so none of them takes a chunk of a Bump context. */

/* Accepts NULL. */
inline void ac_free(void *pointer);
/* On failure the old chunk stays valid. */
void *ac_realloc(void *pointer, size_t size_bytes);
void *ac_realloc_huge(void *pointer, size_t size_bytes);
/* The bytes that the caller may use: at least what was asked for. */
size_t ac_size_of(const void *pointer);
/* What the chunk adds to used_bytes: its size, rounding and header. */
size_t ac_space_of(const void *pointer);
ac_context *ac_context_of(const void *pointer);

/* ---- Accounting ---- */

typedef struct {
    size_t used_bytes;     /* live chunks, with their headers and rounding */
    size_t reserved_bytes; /* taken from malloc, spare blocks included */
    size_t blocks;
    size_t contexts;
} ac_usage;

/* The most that a request of this size, up to AC_MAX_HUGE_BYTES, would add to used_bytes. */
size_t ac_space_for(const ac_context *context, size_t size_bytes);
/*
 * Constant time for Bump. The same for AllocSet, but that it looks once at each chunk that was
 * freed since the last call and is still free. Generation and Slab visit each of their blocks.
 */
ac_usage ac_context_usage(const ac_context *context);
ac_usage ac_subtree_usage(const ac_context *context);
/* Caps the reserved bytes of the subtree; 0 lifts the cap. Refuses less than a trim leaves. */
bool ac_set_limit(ac_context *context, size_t limit_bytes);
/* Prints a line for each context of the subtree, and a total. False if writing failed. */
bool ac_report(const ac_context *context, FILE *out);

#include "alloc_core_inline.h"

#ifdef __cplusplus
}
#endif

#endif
