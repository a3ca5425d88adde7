/* What a runner hands in, read and checked. */
#ifndef TARE_SERVER_API_OUTCOME_H
#define TARE_SERVER_API_OUTCOME_H

#include "common/model/variants.h"
#include "server/api/call.h"

struct outcome {
    struct variant_runs table; /* if it is empty, there is a `run` instead */
    struct run run;
    struct buf log;
};

/* Fills the zeroed `outcome` from the call's body; the caller releases it either way. Verdicts are
 * worked out from the results, whatever the runner says. */
int outcome_read(struct outcome *outcome, const struct call *call, struct error *err);
void outcome_release(struct outcome *outcome);

#endif
