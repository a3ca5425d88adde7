/* Finding runs, and what the server knows about one beyond what was measured. */
#ifndef TARE_SERVER_STORE_RUNS_H
#define TARE_SERVER_STORE_RUNS_H

#include "server/store/queue.h"

struct run_record {
    struct run run; /* its id, state, verdict, error and sides; results_read adds the rest */
    int64_t project_id, parent_id, project_inputs_id, inputs_id;
    char *project, *origin, *title, *branch, *runner, *labels;
    bool against_parent, untrusted, held, official;
    double threshold;
    struct strlist filters;
    int64_t created_ms, started_ms, finished_ms; /* 0: not yet */
    int counts[VERDICT_COUNT];
    int64_t worst_position; /* among its results; -1 if it has none */
    struct table_columns columns;
};

/* Zero and NULL match any run. */
struct run_query {
    int64_t project_id, before_id, parent_id;
    const char *state, *verdict, *branch;
    const char *head;    /* a hash, or its start */
    const char *has;     /* the verdict of the run or of any of its results */
    const char *origins; /* with commas between */
    bool finished;
    int64_t pull_number;
    int64_t limit;
    bool all_private;           /* without a project_id: private projects are listed too */
    int64_t private_project_id; /* or only this one of them */
};

/* Fills the zeroed `record`, which the caller releases, if there is such a run. */
bool run_record_read(struct store *store, int64_t id, struct run_record *record);
/* The same for one variant of a table, as if it were a run of its own against the baseline. */
bool run_record_read_variant(struct store *store, int64_t id, const char *name,
                             struct run_record *record);
void run_record_release(struct run_record *record);
/* Whether it is a whole table, and not an ordinary run or one variant. */
bool run_record_is_table(const struct run_record *record);
/* 0 if there is no such run. */
int64_t run_project_id(struct store *store, int64_t id);
/* Returns the ids, newest first, in an array that the caller frees. */
int64_t *runs_find(struct store *store, const struct run_query *query, size_t *count);
/* The finished run of the newest commit of the default branch that has one, or 0. */
int64_t runs_latest(struct store *store, int64_t project_id);
/* Returns the ids of a commit's runs that found a regression, in an array that the caller frees. */
int64_t *runs_regressed_at(struct store *store, int64_t project_id, const char *head,
                           size_t *count);
/* The newest run of the same comparison on each other machine class, in an array that the caller
 * frees. */
int64_t *runs_of_other_classes(struct store *store, int64_t id, size_t *count);
/* How long the project's latest runs took on average, tables of variants aside; 0 if it has
 * none. */
int64_t runs_usual_ms(struct store *store, int64_t project_id);

/* Visits the pull request that the run answers, if any; of several, the newest that is open. */
typedef void pull_visitor(int64_t number, const char *title, const char *url, void *context);
void run_pull_visit(struct store *store, int64_t id, pull_visitor *visit, void *context);
/* Makes a run answer the pull requests of the one that it repeats. */
void run_pulls_copy(struct store *store, int64_t from_id, int64_t to_id);

#endif
