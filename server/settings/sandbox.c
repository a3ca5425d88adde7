/* What a project's builds and benchmarks may do. */
#include "server/settings/settings.h"

const struct setting sandbox_settings[] = {
    {"sandbox", NULL, SETTING_FLAG, "yes", "confine trusted runs too, where the runner can", NULL},
    {"build-network", NULL, SETTING_FLAG, "no", "let builds use the network", NULL},
    {"memory-limit", "SIZE", SETTING_SIZE, NULL,
     "of one side's processes (default: 3/4 of the runner's)", NULL},
    {"process-limit", "N", SETTING_NUMBER, NULL, "processes and threads of one side (default 4096)",
     NULL},
    {"time-limit", "TIME", SETTING_DURATION, NULL, "of a run (default: 4h if untrusted, else none)",
     NULL},
    {0}};
