#ifndef TARE_SERVER_HISTORY_TITLE_H
#define TARE_SERVER_HISTORY_TITLE_H

#include "server/store/alerts.h"

/* "fifo/8 and 2 more got up to 6.8% worse at 9c07e1d". The caller frees it. */
char *alert_title(const struct alert *alert);

#endif
