/* How a project's history is looked after. */
#include "server/settings/settings.h"

const struct setting history_settings[] = {{0}};
