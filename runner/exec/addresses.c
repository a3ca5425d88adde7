#include "runner/exec/addresses.h"

#include <sys/personality.h>
#include <sys/resource.h>

/* The kernel keeps at least this much for the stack, whatever the limit. */
#define LEAST_GAP_BYTES ((rlim_t)128 << 20)
#define SHIFT_BYTES ((rlim_t)512 << 20)
#define QUERY_PERSONALITY 0xffffffff

void addresses_place(uint64_t seed)
{
    struct rlimit stack;
    int persona = personality(QUERY_PERSONALITY);
    /* A larger limit was set because the program needs it. */
    if (persona < 0 || getrlimit(RLIMIT_STACK, &stack) || stack.rlim_cur > LEAST_GAP_BYTES ||
        stack.rlim_max < LEAST_GAP_BYTES + SHIFT_BYTES ||
        personality((unsigned long)persona | ADDR_NO_RANDOMIZE) < 0)
        return;
    stack.rlim_cur = LEAST_GAP_BYTES + seed % SHIFT_BYTES;
    setrlimit(RLIMIT_STACK, &stack);
}
