/* Shims are scripts that wrap a build's compiler and linker, with no change to the project. gcc and
 * clang look in COMPILER_PATH for their subprograms, however they were called, so shims there can
 * give each function a section of its own and record every linker command; rustc links through
 * them. Go is reached through a `go` on PATH that adds -toolexec. */
#ifndef TARE_RUNNER_LAYOUTS_SHIMS_H
#define TARE_RUNNER_LAYOUTS_SHIMS_H

#include "common/base/buf.h"
#include "common/base/strlist.h"

/* Names the link through which the shims call Tare. What Tare does there changes no output of the
 * build, so it is not one of its inputs. */
#define SHIMS_SELF_VARIABLE "TARE_SELF"

/* `self` is Tare's executable, as the build will see it. */
int shims_write(const char *dir, const char *self, struct error *err);
/* Appends all that they do to a build, for its key. */
void shims_describe(struct buf *text);
/* Writes only dir/bin/go, which has Go run each of its tools through the script `tool_shim`. */
int shims_write_go(const char *dir, const char *tool_shim, struct error *err);
/* Puts that `go` first on the PATH that `env` sets, or else on ours. */
void shims_use_go(struct strlist *env, const char *dir);
/* Adds to `env` what makes a build in `checkout` use the shims in `dir`, which write link records
 * in `records_dir`. */
void shims_use(struct strlist *env, const char *dir, const char *checkout, const char *records_dir);

#endif
