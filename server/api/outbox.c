#include "server/api/metrics.h"
#include "server/api/route.h"

const struct route outbox_routes[] = {{0}};

void outbox_metrics(struct call *call, struct buf *out)
{
    (void)call;
    (void)out;
}
