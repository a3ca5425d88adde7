/* How much memory contexts hold, as figures and as a report. */
#include "block.h"

enum { MAX_INDENT_LEVELS = 32 };

ac_usage ac_context_usage(const ac_context *context)
{
    const kind_t *kind = context->kind;
    /* Only the books change, and every context comes from malloc. */
    size_t uncounted_bytes = kind->uncounted_bytes((ac_context *)context);
    size_t spare_bytes = context->last_single ? context->last_single->single_bytes : 0;

    return (ac_usage){
        .used_bytes = context->head.counted_bytes + uncounted_bytes - spare_bytes,
        .reserved_bytes = context->reserved_bytes,
        .blocks = context->block_count,
        .contexts = 1,
    };
}

ac_usage ac_subtree_usage(const ac_context *context)
{
    ac_usage total = {0};

    for (const ac_context *each = context; each; each = ac_context_next(each, context)) {
        ac_usage usage = ac_context_usage(each);

        total.used_bytes += usage.used_bytes;
        total.reserved_bytes += usage.reserved_bytes;
        total.blocks += usage.blocks;
        total.contexts++;
    }
    return total;
}

static int indent_levels(const ac_context *context, const ac_context *root)
{
    int levels = 0;

    for (; context != root && levels < MAX_INDENT_LEVELS; context = context->parent)
        levels++;
    return levels;
}

static void print_usage(ac_usage usage, FILE *out)
{
    fprintf(out, "%zu of %zu bytes used, %zu block%s", usage.used_bytes, usage.reserved_bytes,
            usage.blocks, usage.blocks == 1 ? "" : "s");
}

bool ac_report(const ac_context *context, FILE *out)
{
    for (const ac_context *each = context; each; each = ac_context_next(each, context)) {
        fprintf(out, "%*s%s (%s): ", 2 * indent_levels(each, context), "", each->options.name,
                each->kind->name);
        print_usage(ac_context_usage(each), out);
        if (each->options.limit_bytes)
            fprintf(out, ", limit %zu", each->options.limit_bytes);
        fputc('\n', out);
    }
    fputs("total: ", out);
    print_usage(ac_subtree_usage(context), out);
    fputc('\n', out);
    return fflush(out) == 0 && !ferror(out);
}
