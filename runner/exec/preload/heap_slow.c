/* A harness that calibrates, or runs for a fixed time, allocates more the faster its code is. To
 * find that out, HEAP_SLOW makes each allocation and each reading of a clock first spin in
 * proportion to the work since the last. The time is really spent, so all clocks and deadlines stay
 * true, and the program only seems to be on a slower machine. */
#include <sys/resource.h>
#include <sys/time.h>
#include <time.h>

#include "runner/exec/preload/heap.h"

/* A thread's CPU time costs a system call, so a shorter gap is taken to be all work. */
enum { SPIN_FACTOR = 3, SHORT_GAP_NS = 50000 };

static int64_t read_ns(clockid_t id)
{
    struct timespec now = {0};
    NEXT(clock_gettime)(id, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

void heap_slow_down(void)
{
    /* When the last call ended, and the CPU time that is accounted for. */
    static PER_THREAD int64_t last_ns, cpu_ns;
    if (!heap_counts || heap_counts->mode != HEAP_SLOW)
        return;
    int64_t now_ns = read_ns(CLOCK_MONOTONIC), work_ns = now_ns - last_ns;
    bool is_long = work_ns > SHORT_GAP_NS;
    if (is_long) {
        int64_t used_ns = read_ns(CLOCK_THREAD_CPUTIME_ID) - cpu_ns;
        work_ns = !last_ns || used_ns < 0 ? 0 : used_ns < work_ns ? used_ns : work_ns;
    }
    /* Set first, so that a signal's handler that reads a clock does not spin for the same work. */
    int64_t end_ns = last_ns = now_ns + SPIN_FACTOR * work_ns;
    while (now_ns < end_ns)
        now_ns = read_ns(CLOCK_MONOTONIC);
    last_ns = now_ns;
    cpu_ns = is_long ? read_ns(CLOCK_THREAD_CPUTIME_ID) : cpu_ns + (1 + SPIN_FACTOR) * work_ns;
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's names are reserved
EXPORTED int clock_gettime(clockid_t id, struct timespec *now)
{
    heap_slow_down();
    return NEXT(clock_gettime)(id, now);
}

EXPORTED int gettimeofday(struct timeval *restrict now, void *restrict zone)
{
    heap_slow_down();
    return NEXT(gettimeofday)(now, zone);
}

EXPORTED int getrusage(__rusage_who_t who, struct rusage *usage)
{
    heap_slow_down();
    return NEXT(getrusage)(who, usage);
}

EXPORTED clock_t clock(void)
{
    heap_slow_down();
    return NEXT(clock)();
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
