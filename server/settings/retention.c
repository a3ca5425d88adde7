/* How long a project's samples and logs are kept. */
#include "server/settings/settings.h"

const struct setting retention_settings[] = {{0}};
