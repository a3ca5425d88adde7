/* What this machine is, for the record and for the cache's keys. */
#ifndef TARE_RUNNER_BUILD_MACHINE_H
#define TARE_RUNNER_BUILD_MACHINE_H

#include "common/model/run.h"

void machine_describe(struct machine *machine);
/* From the text of /proc/cpuinfo. The caller frees it. */
char *machine_cpu_name(const char *cpuinfo, const char *architecture);
/* Appends the processor's name and features, for which a build may be tuned by -march=native. */
void machine_append_cpu(struct buf *text);
/* The version of the compiler that CC names after the changes `env`; the caller frees it. Or NULL.
 */
char *machine_compiler(const struct strlist *env);

#endif
