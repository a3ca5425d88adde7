/* What is posted about a project's runs. */
#include "server/settings/settings.h"

const struct setting report_settings[] = {{0}};
