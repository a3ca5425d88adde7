#include "server/queue/forecast.h"

#include "common/base/clock.h"
#include "common/model/labels.h"
#include "server/queue/scheduler.h"
#include "server/settings/settings.h"

enum { LEAST_ABSENCE_MS = 5000 }; /* an idle runner asks once a second, however short the lease */

struct subqueue_state {
    enum wait wait;
    struct waiting_run *runs; /* NULL until a second one is needed */
    size_t count, taken;
};

struct forecast {
    struct store *store;
    struct live *live;
    int64_t lease_ms;
    struct subqueues subqueues;
    struct subqueue_state *states; /* one for each subqueue */
    bool at_stuck;
    struct start {
        int64_t run_id;
        size_t subqueue;
    } * starts;
    size_t start_count;
};

int64_t runner_seen_ms(struct live *live, const struct runner_entry *runner)
{
    int64_t silence_ms = live_runner_silence_ms(live, runner->id);
    return silence_ms < 0 ? runner->seen_ms : clock_unix_ms() - silence_ms;
}

bool runner_is_present(struct live *live, const struct runner_entry *runner, int64_t lease_ms)
{
    if (runner->run_id)
        return true;
    return !live_runner_is_gone(live, runner->id) &&
           clock_unix_ms() - runner_seen_ms(live, runner) <=
               (lease_ms > LEAST_ABSENCE_MS ? lease_ms : LEAST_ABSENCE_MS);
}

enum wait wait_with(const struct runner_offer *runner, const struct subqueue *subqueue)
{
    if (runner->project_id && runner->project_id != subqueue->project_id)
        return WAIT_RUNNER;
    if (!labels_cover(runner->labels, subqueue->labels))
        return WAIT_LABELS;
    if (subqueue->of_variants && !runner->variants)
        return WAIT_UPGRADE;
    return subqueue->untrusted && !runner->sandbox ? WAIT_SANDBOX : WAIT_TURN;
}

static void consider_runner(const struct runner_entry *runner, void *context)
{
    struct forecast *forecast = context;
    if (!runner_is_present(forecast->live, runner, forecast->lease_ms))
        return;
    for (size_t i = 0; i < forecast->subqueues.count; i++) {
        enum wait wait = wait_with(&runner->offer, &forecast->subqueues.items[i]);
        if (wait > forecast->states[i].wait)
            forecast->states[i].wait = wait;
    }
}

static bool uses_slurm(struct store *store, int64_t project_id)
{
    struct project project = {0};
    bool uses = project_read(store, project_id, &project) && setting_number(&project, "slurm-jobs");
    project_release(&project);
    return uses;
}

struct forecast *forecast_new(struct store *store, struct live *live,
                              const struct server_options *options)
{
    struct forecast *forecast = mem_new(1, sizeof *forecast);
    *forecast = (struct forecast){.store = store, .live = live, .lease_ms = options->lease_ms};
    subqueues_load(store, 0, &forecast->subqueues);
    forecast->states = mem_new(forecast->subqueues.count + 1, sizeof *forecast->states);
    if (forecast->subqueues.count)
        runners_visit(store, consider_runner, forecast);
    for (size_t i = 0; i < forecast->subqueues.count; i++) {
        struct subqueue *subqueue = &forecast->subqueues.items[i];
        if (options->slurm && uses_slurm(store, subqueue->project_id))
            forecast->states[i].wait = WAIT_SLURM;
        subqueue->open = forecast->states[i].wait >= WAIT_TURN;
    }
    return forecast;
}

void forecast_free(struct forecast *forecast)
{
    if (!forecast)
        return;
    for (size_t i = 0; i < forecast->subqueues.count; i++)
        free(forecast->states[i].runs);
    free(forecast->states);
    free(forecast->starts);
    subqueues_release(&forecast->subqueues);
    free(forecast);
}

/* Removes the first run of a subqueue. */
static void move_up(struct forecast *forecast, size_t index)
{
    struct subqueue *subqueue = &forecast->subqueues.items[index];
    struct subqueue_state *state = &forecast->states[index];
    if (!state->runs)
        state->runs = subqueue_runs(forecast->store, subqueue, -1, &state->count);
    subqueue->open = ++state->taken < state->count;
    if (subqueue->open)
        subqueue->first = state->runs[state->taken];
}

static bool add_start(struct forecast *forecast)
{
    struct subqueue *subqueue = scheduler_pick(&forecast->subqueues);
    if (!subqueue && !forecast->at_stuck) {
        forecast->at_stuck = true;
        for (size_t i = 0; i < forecast->subqueues.count; i++)
            forecast->subqueues.items[i].open = forecast->states[i].wait < WAIT_TURN;
        subqueue = scheduler_pick(&forecast->subqueues);
    }
    if (!subqueue)
        return false;
    size_t index = (size_t)(subqueue - forecast->subqueues.items);
    *MEM_PUSH(forecast->starts, forecast->start_count) = (struct start){subqueue->first.id, index};
    move_up(forecast, index);
    return true;
}

bool forecast_at(struct forecast *forecast, int64_t position, struct forecast_step *step)
{
    while ((int64_t)forecast->start_count < position)
        if (!add_start(forecast))
            return false;
    const struct start *start = &forecast->starts[position - 1];
    *step = (struct forecast_step){start->run_id, &forecast->subqueues.items[start->subqueue],
                                   forecast->states[start->subqueue].wait};
    return true;
}

int64_t forecast_position(struct forecast *forecast, int64_t run_id)
{
    for (size_t i = 0; i < forecast->start_count || add_start(forecast); i++)
        if (forecast->starts[i].run_id == run_id)
            return (int64_t)i + 1;
    return 0;
}

int64_t forecast_count_stuck(struct forecast *forecast, int64_t project_id)
{
    int64_t count = 0;
    for (size_t i = 0; i < forecast->subqueues.count; i++)
        if (forecast->subqueues.items[i].project_id == project_id &&
            forecast->states[i].wait < WAIT_TURN)
            count += subqueue_length(forecast->store, &forecast->subqueues.items[i]);
    return count;
}
