/* The handlers of runner_routes. */
#ifndef TARE_SERVER_API_RUNNERS_H
#define TARE_SERVER_API_RUNNERS_H

#include "server/api/call.h"

route_handler post_lease, post_progress, post_result, post_release;
route_handler get_queue;

#endif
