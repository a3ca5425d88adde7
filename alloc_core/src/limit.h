/*
 * Hard limits on reserved bytes. They are tested when a block is taken, never for a chunk, and only
 * against the ancestors that have one: a tree without limits pays one branch a block.
 */
#ifndef AC_LIMIT_H
#define AC_LIMIT_H

#include "context.h"

bool ac_limit_charge(ac_context *limiter, size_t size_bytes);
void ac_limit_refund(ac_context *limiter, size_t size_bytes);
/* Points every context of the subtree at its nearest limit. */
void ac_limit_relink(ac_context *root);

/*
 * Charges every limit from the context upwards, or none of them. The context may be NULL. A limit
 * that has no room first frees the spare blocks below it.
 */
static inline bool limit_charge(ac_context *context, size_t size_bytes)
{
    return !context || !context->limiter || ac_limit_charge(context->limiter, size_bytes);
}

static inline void limit_refund(ac_context *context, size_t size_bytes)
{
    if (context && context->limiter)
        ac_limit_refund(context->limiter, size_bytes);
}

#endif
