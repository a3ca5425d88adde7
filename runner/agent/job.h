/* One run that a server has handed out. */
#ifndef TARE_RUNNER_AGENT_JOB_H
#define TARE_RUNNER_AGENT_JOB_H

#include "common/base/json.h"
#include "common/model/variants.h"
#include "runner/compare/compare.h"
#include "runner/compare/variant.h"

struct leased_job {
    int64_t id, renew_ms;
    const char *lease, *project, *repo;
    struct compare_options request;
    struct variants variants; /* none for an ordinary run */
};

/* Fills the zeroed `job`, which points into `object`; the caller releases it either way. */
int job_from_json(struct leased_job *job, const json_t *object, struct error *err);
/* Fetches its commits, then does as compare_run or variants_run does. The zeroed `outcome` gets a
 * table, or else one run and no baseline: an ordinary one, or why a table could not begin. */
void job_run(const struct leased_job *job, struct variant_runs *outcome, struct runlog *log);
void job_release(struct leased_job *job);
/* Decodes the patches of a job, or of a run's stored inputs, in the order in which they apply. */
int job_read_patches(struct patch_series *patches, struct patch_series *both, const json_t *object,
                     struct error *err);
/* The same for its variants. */
int job_read_variants(struct variants *variants, const json_t *object, struct error *err);

#endif
