/*
 * Valid as C and as C++. programs.sh compiles it against version 1.0's header and, with -DCURRENT,
 * against today's, and links the two: each frees chunks that the other allocated.
 */
#include <alloc_core.h>

#ifdef __cplusplus
extern "C" {
#endif
void *old_alloc(ac_context *context, size_t size_bytes);
void old_free(void *pointer);
#ifdef __cplusplus
}
#endif

#ifndef CURRENT
void *old_alloc(ac_context *context, size_t size_bytes)
{
    return ac_alloc(context, size_bytes);
}

void old_free(void *pointer)
{
    ac_free(pointer);
}
#else
enum { CHUNK_COUNT = 120 };

static bool fill_and_empty(ac_context *context, ac_kind kind)
{
    static const size_t sizes[] = {1, 24, 800, 8192, 20000};
    unsigned char *chunks[CHUNK_COUNT];

    for (int i = 0; i < CHUNK_COUNT; i++) {
        size_t size_bytes = sizes[i % 5];
        void *chunk = i & 1 ? old_alloc(context, size_bytes) : ac_alloc(context, size_bytes);

        chunks[i] = (unsigned char *)memset(chunk, i, size_bytes);
    }
    for (int i = 0; i < CHUNK_COUNT; i++) {
        if (chunks[i][0] != i || chunks[i][sizes[i % 5] - 1] != i)
            return false;
        if (kind != AC_BUMP && i & 2)
            old_free(chunks[i]);
        else if (kind != AC_BUMP)
            ac_free(chunks[i]);
    }
    if (kind == AC_BUMP)
        ac_context_reset(context);
    return ac_context_usage(context).used_bytes == 0;
}

int main(void)
{
    for (int number = AC_ALLOCSET; number <= AC_BUMP; number++) {
        ac_options options = {(ac_kind)number, NULL, 20000, 0, 0, 0, 0};
        ac_context *context = ac_context_new(NULL, &options);

        for (int round = 0; round < 2; round++)
            if (!fill_and_empty(context, options.kind))
                return 1;
        ac_context_delete(context);
    }
    return puts("both agree") < 0;
}
#endif
