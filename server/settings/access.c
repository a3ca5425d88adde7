/* Who may see a project, and whose code runs without being looked at. */
#include "server/settings/settings.h"

const struct setting access_settings[] = {
    {"private", NULL, SETTING_FLAG, "no", "hide it from whoever has no token for it", NULL},
    {"forks", "approve|run", SETTING_CHOICE, "approve",
     "whether a fork's code waits for a maintainer", NULL},
    {"patches", "approve|run", SETTING_CHOICE, "approve",
     "the same for what is uploaded without an admin's token", NULL},
    {0}};
