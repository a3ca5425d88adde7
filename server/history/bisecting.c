#include "server/history/bisecting.h"

#include <inttypes.h>
#include <math.h>

#include "common/base/log.h"
#include "common/base/text.h"
#include "server/queue/place.h"
#include "server/settings/settings.h"
#include "server/store/commits.h"
#include "server/store/history_read.h"
#include "server/store/results.h"
#include "verdict/judge/history.h"
#include "verdict/stats/bisect.h"

struct search {
    struct store *store;
    struct project project;
    struct bisection_record bisection;
    struct bisect_reading readings[BISECT_MOST_READINGS];
    size_t reading_count;
    bool cancelled;
    int64_t waiting_id; /* its run that is still queued */
};

const struct result *bisecting_read_step(struct store *store,
                                         const struct bisection_record *bisection, size_t index,
                                         struct run_record *record)
{
    int64_t id = bisection->run_ids[index];
    run_record_read(store, id, record);
    int64_t position = results_position(store, id, NULL, bisection->name);
    /* A benchmark that was skipped or failed has one result, under its own name. */
    if (position < 0 && bisection->benchmark)
        position = results_position(store, id, NULL, bisection->benchmark);
    results_read_one(store, id, position, false, &record->run);
    return record->run.result_count ? record->run.results : NULL;
}

static size_t number_of(const struct search *search, const char *hash)
{
    return (size_t)(mainline_position(search->store, search->project.id, hash) -
                    search->bisection.from.position);
}

static void read_readings(struct search *search)
{
    for (size_t i = 0; i < search->bisection.run_count && i < BISECT_MOST_READINGS; i++) {
        struct run_record record = {0};
        const struct result *result =
            bisecting_read_step(search->store, &search->bisection, i, &record);
        struct bisect_reading reading =
            history_bisect_reading(result, number_of(search, record.run.sides[SIDE_BASE].commit),
                                   number_of(search, record.run.sides[SIDE_HEAD].commit));
        if (record.run.state == RUN_CANCELLED)
            search->cancelled = true;
        else if (record.run.state == RUN_QUEUED)
            search->waiting_id = record.run.id;
        else
            search->readings[search->reading_count++] = reading;
        run_record_release(&record);
    }
}

static void read_numbered(const struct search *search, size_t number, struct known_commit *commit)
{
    known_commit_at(search->store, search->project.id,
                    search->bisection.from.position + (int64_t)number, commit);
}

/* Measures only the benchmark being bisected, except that a commit against its parent gets all
 * of the alert's benchmarks. Which benchmark gives an imported result is not known until all have
 * run once. */
static void queue_step(const struct search *search, const struct bisect_step *step)
{
    const struct bisection_record *bisection = &search->bisection;
    struct known_commit base = {0}, head = {0};
    struct run_record like = {0};
    struct buf filters = {0}, inputs = {0};
    read_numbered(search, step->base, &base);
    read_numbered(search, step->head, &head);
    run_record_read(search->store, bisection->like_id, &like);
    inputs_read(search->store, like.inputs_id, &inputs);
    struct strlist classes = {0};
    queue_classes(&search->project, &classes);
    if (step->head == step->base + 1)
        bisection_benchmarks(search->store, bisection->alert_id, &filters);
    else
        buf_printf(&filters, "%s\n", bisection->benchmark ? bisection->benchmark : "*");
    char *title = str_format("Bisecting alert %" PRId64, bisection->alert_id);
    struct order order = {.origin = ORIGIN_BISECT,
                          .commits = {base.hash, head.hash},
                          .subjects = {base.subject, head.subject},
                          .against_parent = step->head == step->base + 1,
                          .threshold = NAN,
                          .filters = filters.data,
                          .inputs = inputs.data,
                          .title = title,
                          .branch = search->project.branch,
                          .again = true,
                          .labels = like.labels ? like.labels : classes.items[0],
                          .untrusted = like.untrusted,
                          .approved_by = "its backfill"};
    struct placed placed;
    struct error full; /* it is tried again when a run has ended */
    if (base.hash && head.hash &&
        !queue_place(search->store, &search->project, &order, &placed, &full))
        bisection_add_run(search->store, bisection->alert_id, placed.ids[0]);
    free(title);
    strlist_release(&classes);
    buf_release(&filters);
    buf_release(&inputs);
    run_record_release(&like);
    known_commit_release(&base);
    known_commit_release(&head);
}

static void end_search(struct search *search, enum bisection_state state, const char *note)
{
    search->bisection.state = state;
    search->bisection.note = str_copy(note);
    bisection_end(search->store, &search->bisection);
    histories_mark_stale(search->store, search->project.id);
    if (search->waiting_id)
        queue_cancel(search->store, search->waiting_id, NULL, "its bisection has ended");
    log_event("%s: the bisection of alert %" PRId64 " ended: %s", search->project.name,
              search->bisection.alert_id, bisection_state_names[state]);
}

static void add_culprit(struct search *search, size_t good, size_t bad, double compare)
{
    struct culprit *culprit = MEM_PUSH(search->bisection.culprits, search->bisection.culprit_count);
    read_numbered(search, good, &culprit->from);
    read_numbered(search, bad, &culprit->to);
    culprit->compare = compare;
}

static void end_with_findings(struct search *search, const struct bisect_step *step)
{
    static const char *const notes[] = {
        [BISECT_BLOCKED] = "The commits within the range cannot be measured.",
        [BISECT_UNSURE] = "The loss is spread over the range, or noise hides its place."};
    const char *note = NULL;
    for (size_t i = 0; i < step->finding_count; i++) {
        const struct bisect_finding *finding = &step->findings[i];
        add_culprit(search, finding->good, finding->bad, finding->compare);
        note = note ? note : notes[finding->kind];
    }
    end_search(search, note ? BISECTION_RANGE : BISECTION_FOUND, note);
}

static void end_at_bound(struct search *search, size_t commit_count)
{
    struct bisect_reading best =
        history_narrowest_reading(search->bisection.rule, search->readings, search->reading_count);
    add_culprit(search, best.failed ? 0 : best.base, best.failed ? commit_count - 1 : best.head,
                best.compare);
    end_search(search, BISECTION_RANGE, "It has used all the runs that bisect-runs allows.");
}

static void take_step(struct search *search, const struct alert *alert, size_t commit_count)
{
    const struct bisection_record *bisection = &search->bisection;
    struct bisect_step step = bisect_next(commit_count, search->readings, search->reading_count,
                                          history_least_size(bisection->rule));
    if (step.state == BISECT_FOUND) {
        end_with_findings(search, &step);
    } else if (step.state == BISECT_NO_LOSS) {
        end_search(search, BISECTION_NONE, "Measured again, the two ends do not differ that much.");
    } else if (step.state != BISECT_MEASURE) {
        end_search(search, BISECTION_STOPPED,
                   step.state == BISECT_FAILED
                       ? "The two ends could not be compared."
                       : "The result is too noisy; give it a larger budget.");
    } else if (search->cancelled) {
        end_search(search, BISECTION_STOPPED, "One of its runs was cancelled.");
    } else if (alert->id != bisection->alert_id || alert->state != ALERT_OPEN) {
        end_search(search, BISECTION_STOPPED, "The alert is no longer open.");
    } else if (search->reading_count && (int64_t)search->reading_count >= bisection->most_runs) {
        end_at_bound(search, commit_count);
    } else {
        queue_step(search, &step);
    }
}

static int advance(struct store *store, int64_t alert_id, struct error *err)
{
    struct search search = {.store = store};
    struct alert alert = {0};
    store_begin(store);
    if (bisection_next_ready(store, alert_id - 1) == alert_id &&
        bisection_record_read(store, alert_id, &search.bisection) &&
        project_read(store, search.bisection.project_id, &search.project) &&
        alert_read_worst(store, alert_id, 0, &alert)) {
        int64_t apart = known_commits_apart(&search.bisection.from, &search.bisection.to);
        read_readings(&search);
        if (apart)
            take_step(&search, &alert, (size_t)apart + 1);
        else
            end_search(&search, BISECTION_STOPPED, "Its commits have left the branch.");
    }
    alert_release(&alert);
    bisection_record_release(&search.bisection);
    project_release(&search.project);
    return store_commit(store, err);
}

bool bisecting_is_possible(const struct alert *alert, const struct bisection_record *bisection)
{
    return alert->state == ALERT_OPEN && alert->commits > 1 &&
           (!bisection->alert_id || bisection->state != BISECTION_RUNNING);
}

void bisecting_start(struct store *store, const struct alert *alert)
{
    struct project project = {0};
    if (project_read(store, alert->project_id, &project))
        bisection_insert(store, alert->id, setting_number(&project, "bisect-runs"));
    project_release(&project);
}

/* Starts an automatic search, unless the project has one running, or queued runs or a pending
 * analysis may still narrow the alert. */
static int consider(struct store *store, int64_t alert_id, struct error *err)
{
    struct alert alert = {0};
    struct bisection_record bisection = {0};
    struct project project = {0};
    bisection_record_read(store, alert_id, &bisection);
    bool wanted = alert_read_worst(store, alert_id, 0, &alert) && !bisection.alert_id &&
                  bisecting_is_possible(&alert, &bisection) &&
                  project_read(store, alert.project_id, &project) &&
                  text_equal(setting_text(&project, "bisect"), "on");
    bool later =
        wanted && (bisections_running(store, project.id) ||
                   bisection_is_early(store, project.id, alert.from.position, alert.to.position) ||
                   histories_waiting(store, project.id));
    int status = store_check(store, err);
    if (!status && !later) {
        store_begin(store);
        if (wanted)
            bisecting_start(store, &alert);
        else
            bisection_forgo(store, alert_id);
        status = store_commit(store, err);
    }
    project_release(&project);
    bisection_record_release(&bisection);
    alert_release(&alert);
    return status;
}

static int advance_all(struct store *store, struct error *err)
{
    for (int64_t id = 0; (id = bisection_next_ready(store, id));)
        if (advance(store, id, err))
            return -1;
    return 0;
}

/* A search that ends makes room for the next, which then takes its first step. */
int bisecting_advance(struct store *store, struct error *err)
{
    if (advance_all(store, err))
        return -1;
    for (int64_t id = 0; (id = bisection_next_due(store, id));)
        if (consider(store, id, err))
            return -1;
    return advance_all(store, err);
}
