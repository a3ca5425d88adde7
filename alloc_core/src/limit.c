#include "limit.h"

#include <errno.h>

static ac_context *limiter_above(const ac_context *context)
{
    return context->parent ? context->parent->limiter : NULL;
}

static bool has_room(const ac_context *limiter, size_t size_bytes)
{
    return size_bytes <= limiter->options.limit_bytes - limiter->subtree_bytes;
}

bool ac_limit_charge(ac_context *limiter, size_t size_bytes)
{
    for (ac_context *each = limiter; each; each = limiter_above(each)) {
        if (!has_room(each, size_bytes))
            ac_context_trim(each);
        if (!has_room(each, size_bytes))
            return false;
    }
    for (ac_context *each = limiter; each; each = limiter_above(each))
        each->subtree_bytes += size_bytes;
    return true;
}

void ac_limit_refund(ac_context *limiter, size_t size_bytes)
{
    for (ac_context *each = limiter; each; each = limiter_above(each))
        each->subtree_bytes -= size_bytes;
}

void ac_limit_relink(ac_context *root)
{
    for (ac_context *each = root; each; each = ac_context_next(each, root))
        each->limiter = each->options.limit_bytes ? each : limiter_above(each);
}

bool ac_set_limit(ac_context *context, size_t limit_bytes)
{
    size_t reserved_bytes = ac_subtree_usage(context).reserved_bytes;

    if (limit_bytes && limit_bytes < reserved_bytes)
        reserved_bytes -= ac_context_trim(context);
    if (limit_bytes && limit_bytes < reserved_bytes) {
        errno = EDQUOT;
        return false;
    }
    context->options.limit_bytes = limit_bytes;
    context->subtree_bytes = reserved_bytes;
    ac_limit_relink(context);
    return true;
}
