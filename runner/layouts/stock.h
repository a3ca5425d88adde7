/* A pool's files, in the hands of its side's clerk. These are the errands behind pool.h, each with
 * its words; BINARY is an index into what stock_open answered. */
#ifndef TARE_RUNNER_LAYOUTS_STOCK_H
#define TARE_RUNNER_LAYOUTS_STOCK_H

#include "runner/layouts/script.h"
#include "runner/spawn/clerk.h"

/* The first letter of each NUL-terminated path that stock_open answers. */
enum { STOCK_PROGRAM = 'P', STOCK_LIBRARY = 'L', STOCK_COPY = '+' /* of the one before */ };

struct layout_cost {
    int64_t link_ns, size_bytes;
};

errand stock_settle;        /* LINKS_DIR CHECKOUT */
errand stock_open;          /* LINKS_DIR CHECKOUT SEED */
errand stock_take_opened;   /* answers a byte a binary: whether it was opened */
errand stock_stop_watching; /* (none) */
errand stock_probe;         /* BINARY; answers a struct layout_cost */
errand stock_install;       /* LAYOUT BINARY... */
errand stock_has_set;       /* FIRST_LAYOUT BINARY... */
errand stock_link_set;      /* AT_ONCE FIRST_LAYOUT BINARY... */

#endif
