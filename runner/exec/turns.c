#include "runner/exec/turns.h"

#include <fcntl.h>
#include <linux/sched.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "common/base/clock.h"
#include "common/base/cpus.h"
#include "runner/exec/protocol.h"

/* A switch costs less than this; a longer gap in a turn is a wait or a disturbance. */
#define SWITCH_NS 150000

struct token {
    int64_t total_ns; /* that its sender has had, over its weight */
    bool done;
};

/* Since Linux 6.12 a thread that asks for short runs gets the CPU as soon as it wakes. Earlier
 * kernels pass over the request. Children do not inherit it. */
static void ask_for_prompt_wakeups(void)
{
    struct {
        uint32_t size, policy;
        uint64_t flags;
        int32_t nice;
        uint32_t priority;
        uint64_t runtime_ns, deadline_ns, period_ns;
    } attributes = {.size = sizeof attributes,
                    .flags = SCHED_FLAG_RESET_ON_FORK,
                    .nice = getpriority(PRIO_PROCESS, 0),
                    .runtime_ns = 100000};
    if (sched_getscheduler(0) == SCHED_OTHER)
        syscall(SYS_sched_setattr, 0, &attributes, 0);
}

static struct virtual_clock *map_clock(const char *path)
{
    int fd = path ? open(path, O_RDWR | O_CLOEXEC) : -1;
    if (fd < 0)
        return NULL;
    struct virtual_clock *clock =
        mmap(NULL, sizeof *clock, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    close(fd);
    return clock == MAP_FAILED ? NULL : clock;
}

static bool give_up(struct turns *turns, enum slicing_trouble trouble)
{
    if (!turns->outcome.trouble)
        turns->outcome.trouble = trouble;
    return false;
}

static bool send_token(struct turns *turns, bool done)
{
    struct token token = {(int64_t)((double)turns->own_ns / turns->plan.weight), done};
    return send(turns->rival_fd, &token, sizeof token, MSG_NOSIGNAL) == sizeof token ||
           give_up(turns, SLICING_RIVAL_GONE);
}

static bool await_token(struct turns *turns)
{
    struct token token;
    struct pollfd fds[2] = {{turns->rival_fd, POLLIN, 0}, {OWNER, POLLIN, 0}};
    while (poll(fds, 2, -1) < 0)
        continue;
    if (fds[1].revents || recv(turns->rival_fd, &token, sizeof token, 0) != sizeof token)
        return give_up(turns, SLICING_RIVAL_GONE);
    turns->rival_ns = token.total_ns;
    turns->rival_done = token.done;
    return true;
}

/* The length varies, so that it cannot fall in step with anything that the benchmark repeats. */
static void start_turn(struct turns *turns)
{
    double lead_ns = (double)turns->plan.slice_ns * (0.25 + random_unit(&turns->random) / 2);
    int64_t now_ns = clock_now_ns();
    if (turns->clock) {
        turns->clock->stopped_ns += now_ns - turns->switched_ns;
        turns->clock->last_read_ns = 0;
    }
    turns->switched_ns = now_ns;
    turns->due_ns = now_ns - turns->own_ns +
                    (int64_t)(((double)turns->rival_ns + lead_ns) * turns->plan.weight);
    process_tree_continue(&turns->tree);
}

static void end_turn(struct turns *turns)
{
    process_tree_stop(&turns->tree);
    int64_t now_ns = clock_now_ns();
    turns->own_ns += now_ns - turns->switched_ns;
    turns->switched_ns = now_ns;
}

void turns_begin(struct turns *turns, const struct slicing *plan, int rival_fd,
                 const char *clock_path)
{
    *turns = (struct turns){.plan = *plan,
                            .rival_fd = rival_fd,
                            .clock = map_clock(clock_path),
                            .random = {plan->seed}};
    ask_for_prompt_wakeups();
    cpu_set_t cpus;
    cpus_allowed(&cpus);
    turns->one_cpu = CPU_COUNT(&cpus) == 1;
    if (turns->clock) {
        turns->clock->was_read = 0;
        turns->clock->watched = turns->one_cpu;
    }
    process_tree_init(&turns->tree, plan->service_spawner);
    process_tree_stop(&turns->tree);
    process_tree_cpu_since(&turns->tree);
    turns->switched_ns = clock_now_ns();
    if (plan->goes_first || send_token(turns, false))
        await_token(turns);
    start_turn(turns);
}

static bool keep_waiting(struct turns *turns)
{
    int64_t now_ns = clock_now_ns();
    if (!turns->waiting_since_ns)
        turns->waiting_since_ns = now_ns;
    if (now_ns - turns->waiting_since_ns > turns->outcome.longest_wait_ns)
        turns->outcome.longest_wait_ns = now_ns - turns->waiting_since_ns;
    turns->outcome.waits++;
    turns->due_ns = now_ns + turns->plan.slice_ns;
    return turns->outcome.longest_wait_ns < turns->plan.patience_ns ||
           give_up(turns, SLICING_BLOCKED);
}

int64_t turns_lost_after(int64_t read_ns, int64_t started_ns, int64_t lost_ns)
{
    int64_t before_ns = read_ns > started_ns ? read_ns - started_ns : 0;
    return lost_ns > before_ns ? lost_ns - before_ns : 0;
}

/* What the side neither ran nor waited for, in the turn of `turn_ns` that has just ended. If one
 * thread ran through it without blocking, that is all of the gap; otherwise only as much is certain
 * as our own timer was `late_ns`. Being stopped counts as one block. */
static int64_t disturbed_ns(struct turns *turns, int64_t turn_ns, int64_t late_ns, bool waited)
{
    struct tree_thread last = turns->runner;
    int64_t cpu_ns = process_tree_cpu_since(&turns->tree);
    if (!turns->one_cpu || !turns->tree.count || cpu_ns < 0)
        return 0;
    turns->runner = turns->tree.threads[0];
    bool never_blocked =
        !waited && last.id == turns->runner.id && turns->runner.blocks == last.blocks + 1;
    int64_t lost_ns = turn_ns - cpu_ns;
    if (!never_blocked && late_ns < lost_ns)
        lost_ns = late_ns;
    return lost_ns > SWITCH_NS ? lost_ns - SWITCH_NS : 0;
}

bool turns_switch(struct turns *turns)
{
    int64_t late_ns = clock_now_ns() - turns->due_ns, started_ns = turns->switched_ns;
    process_tree_update(&turns->tree);
    if (turns->tree.incomplete || !turns->tree.count)
        return give_up(turns, SLICING_LOST_TRACK);
    if (!process_tree_runnable(&turns->tree, 1))
        return keep_waiting(turns);
    bool waited = turns->waiting_since_ns;
    turns->waiting_since_ns = 0;
    turns->outcome.turns++;
    turns->outcome.thread_turns += (int64_t)turns->tree.count;
    end_turn(turns);
    int64_t lost_ns = disturbed_ns(turns, turns->switched_ns - started_ns, late_ns, waited);
    turns->own_ns -= lost_ns;
    if (turns->clock)
        turns->switched_ns -= turns_lost_after(turns->clock->last_read_ns, started_ns, lost_ns);
    bool going_on = !turns->outcome.trouble && send_token(turns, false) && await_token(turns);
    start_turn(turns);
    return going_on;
}

/* It keeps the CPU awake meanwhile, as its benchmark did. */
static void take_empty_turns(struct turns *turns)
{
    for (;;) {
        while (!turns->rival_done && clock_now_ns() < turns->due_ns)
            sched_yield();
        end_turn(turns);
        if (!send_token(turns, true) || turns->rival_done || !await_token(turns) ||
            turns->rival_done)
            return;
        start_turn(turns);
    }
}

int64_t turns_end(struct turns *turns, bool failed)
{
    int64_t wall_ns = turns->own_ns + clock_now_ns() - turns->switched_ns;
    if (!failed && !turns->outcome.trouble) {
        take_empty_turns(turns);
        /* The other side may have gone as soon as it saw that we were done. */
        if (turns->rival_done)
            turns->outcome.trouble = SLICING_FINE;
        start_turn(turns);
    }
    process_tree_release(&turns->tree);
    if (turns->clock) {
        turns->outcome.clock_was_read = turns->clock->was_read;
        munmap(turns->clock, sizeof *turns->clock);
    }
    return wall_ns;
}
