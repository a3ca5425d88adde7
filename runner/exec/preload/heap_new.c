/* C++'s operators new and delete. Those of the C++ library call malloc and free, but those of
 * jemalloc, mimalloc and tcmalloc do not. These always do. When memory runs out they leave it to
 * the real operator, which calls the handler and throws. */
#include <malloc.h>
#include <stdlib.h>

#include "runner/exec/preload/heap.h"

/* The names below are mangled for a size_t of 64 bits. */
#if __SIZEOF_SIZE_T__ == 8

/* Each takes a size and up to two words more, which are passed on whether they are there or not. */
typedef void *new_operator(size_t size, size_t second, size_t third);

static void *or_else(void *pointer, const char *name, size_t size, size_t second, size_t third)
{
    if (pointer)
        return pointer;
    new_operator *next = __extension__(new_operator *) dlsym(RTLD_NEXT, name);
    if (!next)
        abort();
    return next(size, second, third);
}

#define NEW(name, call)                                                                            \
    EXPORTED new_operator counted##name __asm__(#name);                                            \
    void *counted##name(size_t size, size_t second, size_t third)                                  \
    {                                                                                              \
        return or_else(call, #name, size, second, third);                                          \
    }

NEW(_Znwm, malloc(size))
NEW(_Znam, malloc(size))
NEW(_ZnwmRKSt9nothrow_t, malloc(size))
NEW(_ZnamRKSt9nothrow_t, malloc(size))
NEW(_ZnwmSt11align_val_t, memalign(second, size))
NEW(_ZnamSt11align_val_t, memalign(second, size))
NEW(_ZnwmSt11align_val_tRKSt9nothrow_t, memalign(second, size))
NEW(_ZnamSt11align_val_tRKSt9nothrow_t, memalign(second, size))

#define DELETE(name)                                                                               \
    EXPORTED void counted##name(void *pointer) __asm__(#name);                                     \
    void counted##name(void *pointer)                                                              \
    {                                                                                              \
        free(pointer);                                                                             \
    }

DELETE(_ZdlPv)
DELETE(_ZdaPv)
DELETE(_ZdlPvm)
DELETE(_ZdaPvm)
DELETE(_ZdlPvRKSt9nothrow_t)
DELETE(_ZdaPvRKSt9nothrow_t)
DELETE(_ZdlPvSt11align_val_t)
DELETE(_ZdaPvSt11align_val_t)
DELETE(_ZdlPvmSt11align_val_t)
DELETE(_ZdaPvmSt11align_val_t)
DELETE(_ZdlPvSt11align_val_tRKSt9nothrow_t)
DELETE(_ZdaPvSt11align_val_tRKSt9nothrow_t)

#endif
