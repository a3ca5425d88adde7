/* The library that is preloaded into a sliced benchmark: see virtual_clock.h. It is not linked into
 * Tare, and uses libc alone.
 *
 * Readings of the wall clocks lose the time for which the side was stopped. A deadline that the
 * program has worked out from such a reading gets that time back on its way to the kernel, or it
 * would have passed already and the wait would vanish. Likewise a wait lasts as long under a fast
 * clock as it would under the real one. */
#include <dlfcn.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/timerfd.h>
#include <time.h>
#include <unistd.h>

#include "runner/exec/virtual_clock.h"

#define BILLION 1000000000

static struct virtual_clock unshared, *shared = &unshared;
static struct virtual_clock *writable_clock = &unshared;
static int speed = 1;
static int64_t fast_since_ns; /* by CLOCK_MONOTONIC, less the stopped time */

/* libc's own function of that name. Other libraries' constructors may call before ours has run. */
#define REAL(name)                                                                                 \
    __extension__({                                                                                \
        static void *found;                                                                        \
        (__typeof__(&(name)))(found ? found : (found = find_real(#name)));                         \
    })

/* Before glibc 2.36, dlsym gives the obsolete one of a condition variable's two versions. */
static void *find_real(const char *name)
{
    void *function = dlvsym(RTLD_NEXT, name, "GLIBC_2.3.2");
    return function ? function : dlsym(RTLD_NEXT, name);
}

static int64_t ns_of(const struct timespec *time)
{
    return (int64_t)time->tv_sec * BILLION + time->tv_nsec;
}

static int64_t unstopped_ns(clockid_t id)
{
    struct timespec now;
    REAL(clock_gettime)(id, &now);
    return ns_of(&now) - shared->stopped_ns;
}

/* How far the fast clock is ahead at `now_ns`. */
static int64_t lead_ns(int64_t now_ns)
{
    return (now_ns - fast_since_ns) * (speed - 1);
}

/* A process of another user may only read the file. */
__attribute__((constructor)) static void map_clock(void)
{
    const char *path = getenv(VIRTUAL_CLOCK_VARIABLE);
    bool writable = path && access(path, W_OK) == 0;
    int fd = path ? open(path, (writable ? O_RDWR : O_RDONLY) | O_CLOEXEC) : -1;
    if (fd < 0)
        return;
    void *page = mmap(NULL, sizeof *shared, PROT_READ | writable * PROT_WRITE, MAP_SHARED, fd, 0);
    close(fd);
    if (page == MAP_FAILED)
        return;
    shared = page;
    if (writable)
        writable_clock = shared;
    const char *wanted_speed = getenv(CLOCK_SPEED_VARIABLE);
    fast_since_ns = unstopped_ns(CLOCK_MONOTONIC);
    speed = wanted_speed ? (int)strtol(wanted_speed, NULL, 10) : 1;
}

static void note_reading(void)
{
    /* Threads on several CPUs must not fight over the line. */
    if (!writable_clock->was_read)
        writable_clock->was_read = 1;
}

/* The clocks of CPU time stand still by themselves. */
static bool is_wall_clock(clockid_t id)
{
    return id >= 0 && id != CLOCK_PROCESS_CPUTIME_ID && id != CLOCK_THREAD_CPUTIME_ID;
}

static void add_ns(struct timespec *time, int64_t ns)
{
    time->tv_sec += ns / BILLION;
    time->tv_nsec += ns % BILLION;
    int carry = (time->tv_nsec >= BILLION) - (time->tv_nsec < 0);
    time->tv_sec += carry;
    time->tv_nsec -= carry * BILLION;
}

static void speed_up(struct timespec *time)
{
    if (!writable_clock->was_sped_up)
        writable_clock->was_sped_up = 1;
    add_ns(time, lead_ns(ns_of(time)));
}

/* The real deadline, in `real`. One that is missing, invalid or centuries away stays as it is. */
static const struct timespec *real_deadline(const struct timespec *deadline, struct timespec *real)
{
    if (!deadline || deadline->tv_nsec < 0 || deadline->tv_nsec >= BILLION ||
        (int64_t)deadline->tv_sec >= INT64_MAX / BILLION)
        return deadline;
    *real = *deadline;
    add_ns(real, shared->stopped_ns);
    /* A condition variable does not tell its clock, but the two clocks lie decades apart. */
    if (speed > 1 && ns_of(deadline) < unstopped_ns(CLOCK_REALTIME) / 2)
        add_ns(real, -lead_ns(unstopped_ns(CLOCK_MONOTONIC)));
    if (real->tv_sec < 0 && deadline->tv_sec >= 0)
        *real = (struct timespec){.tv_nsec = 1}; /* long past, yet valid */
    return real;
}

#define REAL_DEADLINE(deadline) real_deadline(deadline, &(struct timespec){0})

/* A timer that is set to zero is disarmed. */
static const struct itimerspec *real_timer(const struct itimerspec *timer, bool absolute,
                                           struct itimerspec *real)
{
    if (!absolute || !timer || (!timer->it_value.tv_sec && !timer->it_value.tv_nsec))
        return timer;
    *real = (struct itimerspec){timer->it_interval, *REAL_DEADLINE(&timer->it_value)};
    return real;
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's names are reserved

int clock_gettime(clockid_t id, struct timespec *time)
{
    note_reading();
    for (;;) {
        int64_t stopped_ns = shared->stopped_ns;
        int status = REAL(clock_gettime)(id, time);
        if (status || !is_wall_clock(id))
            return status;
        /* Otherwise we were stopped between the two readings. */
        if (stopped_ns == shared->stopped_ns) {
            if (writable_clock->watched)
                atomic_store_explicit(&writable_clock->last_read_ns,
                                      id == CLOCK_MONOTONIC ? ns_of(time) : INT64_MAX,
                                      memory_order_relaxed);
            add_ns(time, -stopped_ns);
            if (speed > 1 && id == CLOCK_MONOTONIC)
                speed_up(time);
            return 0;
        }
    }
}

int gettimeofday(struct timeval *restrict time, void *restrict zone)
{
    struct timespec now;
    struct timeval *volatile wanted = time; /* may be NULL, whatever libc's header says */
    int status = REAL(gettimeofday)(time, zone);
    if (!status && wanted && clock_gettime(CLOCK_REALTIME, &now) == 0)
        *time = (struct timeval){now.tv_sec, now.tv_nsec / 1000};
    return status;
}

int timespec_get(struct timespec *time, int base)
{
    return base == TIME_UTC && clock_gettime(CLOCK_REALTIME, time) == 0 ? base : 0;
}

time_t time(time_t *result)
{
    time_t now = REAL(time)(NULL) - (time_t)(shared->stopped_ns / BILLION);
    if (result)
        *result = now;
    return now;
}

clock_t clock(void)
{
    note_reading();
    return REAL(clock)();
}

int getrusage(__rusage_who_t who, struct rusage *usage)
{
    note_reading();
    return REAL(getrusage)(who, usage);
}

int clock_nanosleep(clockid_t id, int flags, const struct timespec *time, struct timespec *left)
{
    bool absolute = flags & TIMER_ABSTIME && is_wall_clock(id);
    return REAL(clock_nanosleep)(id, flags, absolute ? REAL_DEADLINE(time) : time, left);
}

int pthread_cond_timedwait(pthread_cond_t *condition, pthread_mutex_t *mutex,
                           const struct timespec *deadline)
{
    return REAL(pthread_cond_timedwait)(condition, mutex, REAL_DEADLINE(deadline));
}

int pthread_cond_clockwait(pthread_cond_t *condition, pthread_mutex_t *mutex, clockid_t id,
                           const struct timespec *deadline)
{
    return REAL(pthread_cond_clockwait)(condition, mutex, id, REAL_DEADLINE(deadline));
}

int pthread_mutex_timedlock(pthread_mutex_t *mutex, const struct timespec *deadline)
{
    return REAL(pthread_mutex_timedlock)(mutex, REAL_DEADLINE(deadline));
}

int pthread_mutex_clocklock(pthread_mutex_t *mutex, clockid_t id, const struct timespec *deadline)
{
    return REAL(pthread_mutex_clocklock)(mutex, id, REAL_DEADLINE(deadline));
}

int sem_timedwait(sem_t *semaphore, const struct timespec *deadline)
{
    return REAL(sem_timedwait)(semaphore, REAL_DEADLINE(deadline));
}

int sem_clockwait(sem_t *semaphore, clockid_t id, const struct timespec *deadline)
{
    return REAL(sem_clockwait)(semaphore, id, REAL_DEADLINE(deadline));
}

int timerfd_settime(int fd, int flags, const struct itimerspec *timer, struct itimerspec *old)
{
    struct itimerspec real;
    return REAL(timerfd_settime)(fd, flags, real_timer(timer, flags & TFD_TIMER_ABSTIME, &real),
                                 old);
}

/* Rust's and C++'s libraries wait on futexes by this way. */
long syscall(long number, ...)
{
    va_list list;
    va_start(list, number);
    long first = va_arg(list, long), second = va_arg(list, long), third = va_arg(list, long);
    const void *fourth = va_arg(list, const void *);
    long fifth = va_arg(list, long), sixth = va_arg(list, long);
    va_end(list);
    struct timespec real;
    if (number == SYS_futex && ((int)second & FUTEX_CMD_MASK) == FUTEX_WAIT_BITSET)
        fourth = real_deadline(fourth, &real);
    return REAL(syscall)(number, first, second, third, fourth, fifth, sixth);
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
