#include "check.h"

#include <errno.h>

#include "oversize.h"

enum { GUARD_BYTE = 0x7e, FRESH_BYTE = 0xa5, WIPED_BYTE = 0x7f };

#define STATE_LIVE UINT64_C(0x11fec0de11fec0de)
#define STATE_FREED UINT64_C(0xdeadc0dedeadc0de)

static void *wrap(ac_context *context, check_record_t *record, size_t size_bytes)
{
    if (!record)
        return NULL;
    mark_writable(record, size_bytes + CHECK_OVERHEAD_BYTES);
    record->context = context;
    record->size_bytes = size_bytes;
    record->state = STATE_LIVE;
    list_append(&context->checked_chunks, &record->link);

    char *pointer = chunk_init(record, sizeof *record, 0, AC_TAG_CHECKED);
    memset(pointer, FRESH_BYTE, size_bytes);
    memset(pointer + size_bytes, GUARD_BYTE, CHECK_GUARD_BYTES);
    mark_writable(pointer, size_bytes);
    mark_forbidden(pointer + size_bytes, CHECK_GUARD_BYTES);
    return pointer;
}

void *ac_check_alloc_huge(ac_context *context, size_t size_bytes)
{
    if (size_bytes > AC_MAX_HUGE_BYTES)
        return ac_fail(EINVAL);
    size_t outer_bytes = size_bytes + CHECK_OVERHEAD_BYTES;
    ac_alloc_function alloc = outer_bytes > AC_MAX_BYTES ? ac_oversize_alloc : context->kind->alloc;
    return wrap(context, alloc(context, outer_bytes), size_bytes);
}

void *ac_check_alloc(ac_context *context, size_t size_bytes)
{
    return size_bytes > AC_MAX_BYTES ? ac_fail(EINVAL) : ac_check_alloc_huge(context, size_bytes);
}

static void verify(check_record_t *record)
{
    unsigned char *pointer = (unsigned char *)(record + 1);

    if (record->state == STATE_FREED)
        ac_misuse("chunk was freed already", pointer);
    if (record->state != STATE_LIVE || record->chunk.offset != sizeof *record)
        ac_misuse("write before the start of a chunk", pointer);

    unsigned char *guard = pointer + record->size_bytes;
    mark_readable(guard, CHECK_GUARD_BYTES);
    for (int i = 0; i < CHECK_GUARD_BYTES; i++)
        if (guard[i] != GUARD_BYTE)
            ac_misuse("write past the end of a chunk", pointer);
    mark_forbidden(guard, CHECK_GUARD_BYTES);
}

static void wipe(check_record_t *record)
{
    list_remove(&record->link);
    record->state = STATE_FREED;
    memset(record + 1, WIPED_BYTE, record->size_bytes);
    mark_forbidden(record + 1, record->size_bytes);
}

const check_record_t *ac_check_record(const void *pointer)
{
    check_record_t *record = (check_record_t *)pointer - 1;

    verify(record);
    if (record->context->options.kind == AC_BUMP)
        ac_misuse("a Bump chunk cannot be freed, resized or asked about", pointer);
    return record;
}

void ac_check_free(void *pointer)
{
    check_record_t *record = (check_record_t *)ac_check_record(pointer);

    wipe(record);
    ac_free(record);
}

void ac_check_release_all(ac_context *context)
{
    while (!list_is_empty(&context->checked_chunks)) {
        check_record_t *record = LIST_ITEM(context->checked_chunks.next, check_record_t, link);

        verify(record);
        wipe(record);
    }
}
