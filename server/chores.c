#include "server/chores.h"

#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "common/clock.h"
#include "common/interrupt.h"
#include "common/log.h"
#include "common/mem.h"

enum {
    GATHER_MS = 20, /* after a wake-up, so that a burst of requests shares one step */
    AFTER_FAILURE_MS = 1000,
    LONGEST_WAIT_MS = 60000, /* commands write to the database too, and wake nobody */
};

static chore_step *const steps[] = {deliveries_chore, polling_chore, outbox_chore,
                                    history_chore,    slurm_chore,   retention_chore};

struct chores {
    atomic_bool stopping;
    bool started;
    struct hand {
        struct chore chore;
        chore_step *step;
        pthread_t thread;
        int wake_fd;
    } hands[COUNT_OF(steps)];
};

static void wake_all_but(struct chores *chores, const struct hand *awake)
{
    for (struct hand *hand = chores->hands; hand < chores->hands + COUNT_OF(steps); hand++)
        if (hand != awake)
            eventfd_write(hand->wake_fd, 1);
}

void chores_wake(struct chores *chores)
{
    wake_all_but(chores, NULL);
}

static void rest(const struct hand *hand, int64_t wait_ms)
{
    eventfd_t count = 0;
    int most_ms = wait_ms < LONGEST_WAIT_MS ? (int)wait_ms : LONGEST_WAIT_MS;
    if (most_ms <= 0 || poll(&(struct pollfd){hand->wake_fd, POLLIN, 0}, 1, most_ms) <= 0)
        return;
    if (!hand->chore.all->stopping)
        clock_sleep_ms(GATHER_MS);
    eventfd_read(hand->wake_fd, &count);
}

static void *work(void *context)
{
    struct hand *hand = context;
    struct store *store = hand->chore.store;
    while (!hand->chore.all->stopping && !interrupt_signal()) {
        int64_t changes = store_changes(store), wait_ms = hand->step(&hand->chore);
        struct error err;
        if (store_check(store, &err)) {
            log_event("%s", err.message);
            wait_ms = AFTER_FAILURE_MS;
        } else if (store_changes(store) != changes) {
            wake_all_but(hand->chore.all, hand);
        }
        rest(hand, wait_ms);
    }
    if (hand->chore.release)
        hand->chore.release(hand->chore.state);
    return NULL;
}

struct chores *chores_new(const struct chore *shared, struct error *err)
{
    struct chores *chores = mem_new(1, sizeof *chores);
    bool ready = true;
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        struct hand *hand = &chores->hands[i];
        *hand =
            (struct hand){.chore = *shared, .step = steps[i], .wake_fd = eventfd(0, EFD_CLOEXEC)};
        hand->chore.all = chores;
        if (hand->wake_fd < 0)
            abort();
        hand->chore.store = ready ? store_new(shared->options->data_dir, false, err) : NULL;
        ready = hand->chore.store != NULL;
    }
    if (!ready) {
        chores_free(chores);
        return NULL;
    }
    chores->started = true;
    for (struct hand *hand = chores->hands; hand < chores->hands + COUNT_OF(steps); hand++)
        if (pthread_create(&hand->thread, NULL, work, hand))
            abort();
    return chores;
}

void chores_free(struct chores *chores)
{
    if (!chores)
        return;
    chores->stopping = true;
    chores_wake(chores);
    for (size_t i = 0; chores->started && i < COUNT_OF(steps); i++)
        pthread_join(chores->hands[i].thread, NULL);
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        close(chores->hands[i].wake_fd);
        store_free(chores->hands[i].chore.store);
    }
    free(chores);
}
