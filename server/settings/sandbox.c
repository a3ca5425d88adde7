/* What a project's builds and benchmarks may do. */
#include "server/settings/settings.h"

const struct setting sandbox_settings[] = {
    {"sandbox", NULL, SETTING_FLAG, "yes", "confine trusted runs too, where the runner can", NULL},
    {"build-network", NULL, SETTING_FLAG, "no", "let builds use the network", NULL},
    {"memory-limit", "SIZE", SETTING_SIZE, NULL, "of one side's processes", NULL},
    {"process-limit", "N", SETTING_NUMBER, NULL, "of one side", NULL},
    {"time-limit", "TIME", SETTING_DURATION, NULL, "of a run", NULL},
    {0}};
