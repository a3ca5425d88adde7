/* What a build's environment means for the cache, and keeping it from leading out of a checkout. */
#ifndef TARE_RUNNER_BUILD_VARIABLES_H
#define TARE_RUNNER_BUILD_VARIABLES_H

#include "common/base/buf.h"
#include "common/base/strlist.h"

/* Appends our environment in sorted order, without the volatile variables: those that shells and
 * CI systems set anew for each session or job, and credentials. */
void variables_append_stable(struct buf *text);
/* Adds the names of the volatile variables that `text` mentions. Those do count for a build. */
void variables_find_volatile(const char *text, size_t size, struct strlist *names);

/* The value that a variable has after the `changes` of a process_spec, or NULL. */
const char *variables_get(const struct strlist *changes, const char *name);
/* Adds `settings`, each NAME=VALUE. A value is taken as it is, except that a search path may name
 * itself as one of its parts, as in PATH=/opt/bin:$PATH. The changes will apply to `confined`, a
 * sandbox's environment, or if that is NULL to ours. */
void variables_add_settings(struct strlist *changes, const struct strlist *settings,
                            const struct strlist *confined);
/* Adds changes that turn search paths into `clone_dir`, which may be NULL, to the same place in
 * `checkout`, and give the checkout a Cargo target folder of its own. */
void variables_redirect(struct strlist *changes, const char *clone_dir, const char *checkout);

#endif
