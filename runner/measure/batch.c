#include "runner/measure/batch.h"

#include "common/base/cpus.h"
#include "runner/measure/pairs.h"

/* What fails in a sliced batch is put down to the slicing, since unsliced pairs will tell. */
static int fail_batch(struct measurement *measurement, const struct pair *place, enum side side,
                      struct error *err)
{
    if (!place->sliced || err->kind == ERROR_INTERRUPTED)
        return pairs_fail_on_side(measurement, side, err);
    if (!measurement->sliced.trouble)
        measurement->sliced.trouble = str_copy(err->message);
    return 0;
}

static bool goes_on(const struct measurement *measurement, int status)
{
    return !status && !measurement->error && !measurement->sliced.trouble;
}

static int take_pair(struct measurement *measurement, const struct pair *place, struct error *err)
{
    const struct sampler *sampler = sampler_for(measurement->benchmark, place);
    struct sample samples[SIDE_COUNT] = {0};
    int status = 0;
    for (int turn = 0; turn < SIDE_COUNT && goes_on(measurement, status); turn++) {
        enum side side = pairs_side_in_turn(place->head_first, turn);
        if (sampler->take_both)
            sample_init(&samples[side], measurement, side);
        else if (pairs_take_sample(measurement, place, side, NULL, &samples[side], err))
            status = pairs_fail_on_side(measurement, side, err);
    }
    if (sampler->take_both && sampler->take_both(measurement, place->head_first, samples, err))
        status = fail_batch(measurement, place, SIDE_HEAD, err);
    if (goes_on(measurement, status)) {
        pairs_record(measurement, samples, place->sliced);
        pairs_close(measurement, place);
    }
    for (int side = 0; side < SIDE_COUNT; side++)
        sample_release(&samples[side]);
    return status;
}

static int prepare_side(struct measurement *measurement, enum side side, const struct batch *batch,
                        struct error *err)
{
    struct service *service = measurement->services[side];
    const struct strlist *clock =
        batch->place.sliced ? &measurement->sliced.clocks[side].env : NULL;
    /* Another benchmark may have left a layout in a binary that this one does not vary. */
    if (batch->layout == LAYOUT_AS_BUILT
            ? pool_install_as_built(measurement->workspaces[side].build.pool, err)
            : binaries_install(&measurement->binaries[side], batch->layout, err))
        return -1;
    return service ? service_start(service, (struct service_watch){.env = clock}, err) : 0;
}

int batch_take(struct measurement *measurement, struct batch batch, size_t pairs, struct error *err)
{
    bool head_first = batch.place.head_first;
    int status = 0;
    cpus_keep_off(&measurement->workspaces->cpus, measurement->benchmark->cpus);
    if (batch.place.sliced && sliced_prepare(&measurement->sliced, measurement->workspaces, err))
        status = fail_batch(measurement, &batch.place, SIDE_HEAD, err);
    for (int turn = 0; turn < SIDE_COUNT && goes_on(measurement, status); turn++) {
        enum side side = pairs_side_in_turn(head_first, turn);
        if (prepare_side(measurement, side, &batch, err))
            status = fail_batch(measurement, &batch.place, side, err);
    }
    for (size_t i = 0; i < pairs && goes_on(measurement, status); i++) {
        status = take_pair(measurement, &batch.place, err);
        batch.place.head_first = !batch.place.head_first;
    }
    return pairs_stop_services(measurement, head_first, status, err);
}
