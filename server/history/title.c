#include "server/history/title.h"

#include <inttypes.h>
#include <math.h>

char *alert_title(const struct alert *alert)
{
    struct buf title = {0};
    double change = alert->result_count ? fabs(alert->results[0].change) : NAN;
    bool several = alert->all_results > 1;
    buf_puts(&title, alert->result_count ? alert->results[0].name : "A benchmark");
    if (several)
        buf_printf(&title, " and %zu more", alert->all_results - 1);
    if (isfinite(change))
        buf_printf(&title, " got %s%.1f%% worse", several ? "up to " : "", change);
    else
        buf_puts(&title, " got worse");
    if (alert->commits > 1)
        buf_printf(&title, " over %" PRId64 " commits", alert->commits);
    else
        buf_printf(&title, " at %.7s", alert->to.hash ? alert->to.hash : "");
    return buf_take(&title);
}
