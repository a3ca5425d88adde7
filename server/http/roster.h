/* The open connections, by how long ago each was last answered. A client that trickles bytes never
 * times out, so when there are too many the stalest makes room for the newest. For one thread. */
#ifndef TARE_SERVER_HTTP_ROSTER_H
#define TARE_SERVER_HTTP_ROSTER_H

#include <stdbool.h>
#include <stddef.h>
#include <sys/queue.h>

/* Connections past the limit that have yet to see that they are closed. */
#define ROSTER_SLACK 100

struct visitor {
    TAILQ_ENTRY(visitor) link;
    int fd;      /* -1 once it is turned out */
    bool served; /* its reply is being made, so it stays */
};

struct roster {
    TAILQ_HEAD(visitors, visitor) visitors;
    size_t count, limit;
};

/* Raises the process's limit on open files as far as is needed and allowed. */
void roster_init(struct roster *roster);
struct visitor *roster_add(struct roster *roster, int fd);
void roster_renew(struct roster *roster, struct visitor *visitor);
/* Frees `visitor`. Its socket is the caller's to close. */
void roster_remove(struct roster *roster, struct visitor *visitor);

#endif
