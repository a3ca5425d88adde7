/* Where a project's forge is, and how to hear from it. */
#include "server/settings/settings.h"

const struct setting forge_settings[] = {
    {"forge", "github|gitlab|gitea", SETTING_CHOICE, NULL, "the kind of forge", NULL},
    {"forge-url", "URL", SETTING_TEXT, NULL, "the forge's API", NULL},
    {"forge-repo", "OWNER/NAME", SETTING_TEXT, NULL, "the repository's path there", NULL},
    {"forge-token", NULL, SETTING_SECRET, NULL, "a token for the forge", NULL},
    {0}};
