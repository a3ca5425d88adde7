/* Who is calling: a program with a bearer token, or a browser with a session's cookie. */
#ifndef TARE_SERVER_API_CALLER_H
#define TARE_SERVER_API_CALLER_H

#include "server/api/call.h"

/* Fills call->grant, and returns false for a stranger. */
bool caller_identify(struct call *call);
/* The same for a write. A browser must show that the request came from our own page. If the caller
 * will not do, makes the reply and returns false. */
bool caller_require(struct call *call);

#endif
