#include "server/queue/repeat.h"

#include "common/base/text.h"
#include "server/store/broken_bases.h"
#include "server/store/current_runs.h"
#include "server/store/decisions.h"

int queue_repeat(struct store *store, const struct project *project,
                 const struct run_record *record, struct placed *placed, struct error *err)
{
    struct buf filters = {0}, inputs = {0};
    struct run_decision submission = {0};
    for (size_t i = 0; i < record->filters.count; i++)
        buf_printf(&filters, "%s\n", record->filters.items[i]);
    inputs_read(store, record->inputs_id, &inputs);
    decision_read(store, record->run.id, DECISION_SUBMIT, &submission);
    struct broken_base first = broken_base_read(store, record->run.id);
    const struct run_side *base = &record->run.sides[SIDE_BASE],
                          *head = &record->run.sides[SIDE_HEAD];
    struct order order = {.commits = {first.moves ? first.commit : base->commit, head->commit},
                          .subjects = {first.moves ? first.subject : base->subject, head->subject},
                          .against_parent =
                              first.moves ? first.against_parent : record->against_parent,
                          .threshold = record->threshold,
                          .filters = filters.data,
                          .inputs = inputs.data,
                          .columns = record->columns,
                          .title = record->title,
                          .branch = record->branch,
                          .parent_id = record->run.id,
                          .again = true,
                          .labels = record->labels,
                          .official = record->official,
                          .untrusted = record->untrusted,
                          .submitted_by = submission.who};
    while (order.origin + 1 < ORIGIN_COUNT &&
           !text_equal(origin_names[order.origin], record->origin))
        order.origin++;
    int status = queue_place(store, project, &order, placed, err);
    if (!status)
        run_pulls_copy(store, record->run.id, placed->ids[0]);
    free(first.subject);
    decision_release(&submission);
    buf_release(&filters);
    buf_release(&inputs);
    return status;
}

static int repeat_class(struct store *store, const struct project *project, const char *commit,
                        const char *labels, struct error *err)
{
    size_t count = 0;
    struct current_run *runs = current_runs_of_commit(store, project->id, commit, labels, &count);
    int status = 0;
    for (size_t i = 0; i < count && !status; i++) {
        bool seen = false; /* several pull requests may share a run */
        for (size_t k = 0; k < i; k++)
            seen |= runs[k].run_id == runs[i].run_id;
        struct run_record record = {0};
        struct placed placed;
        if (!seen && run_record_read(store, runs[i].run_id, &record) &&
            run_is_finished(&record.run) && *record.run.sides[SIDE_BASE].commit)
            status = queue_repeat(store, project, &record, &placed, err);
        run_record_release(&record);
    }
    current_runs_free(runs, count);
    return status;
}

int queue_repeat_commit(struct store *store, const struct project *project, const char *commit,
                        int64_t like_id, struct error *err)
{
    struct strlist classes = {0};
    struct run_record like = {0};
    if (!like_id)
        queue_classes(project, &classes);
    else if (run_record_read(store, like_id, &like) && like.project_id == project->id)
        strlist_add(&classes, like.labels);
    int status = 0;
    for (size_t i = 0; i < classes.count && !status; i++)
        status = repeat_class(store, project, commit, classes.items[i], err);
    run_record_release(&like);
    strlist_release(&classes);
    return status;
}
