/* Which machines measure a project. */
#include "server/settings/settings.h"

const struct setting runner_settings[] = {
    {"machine-classes", "LABELS", SETTING_TEXT, NULL,
     "the runners to use: \"x86,quiet arm64\" measures on one with both labels and on an arm64",
     NULL},
    {0}};
