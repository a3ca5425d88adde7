/* Work on the file of runner/exec/heap_counts.h, to run in a helper. The first word of each call is
 * the path of the library, in a folder of its own. */
#ifndef TARE_RUNNER_MEASURE_HEAP_FILE_H
#define TARE_RUNNER_MEASURE_HEAP_FILE_H

#include "runner/exec/heap_counts.h"
#include "runner/exec/helper.h"

/* Makes the folder, the library and empty counts. */
helper_call heap_file_create;
/* Counts from zero again, in the enum heap_mode that the second word numbers. */
helper_call heap_file_begin;
/* Returns once nothing has allocated for a moment, or after half a second. */
helper_call heap_file_settle;
/* Replies with each enum heap_figure, a line each: the programs', or the shells' if nothing else
 * has run. */
helper_call heap_file_read;

/* For other calls. Reads the first `size_bytes` and leaves the rest zero; the caller frees it. */
struct heap_counts *heap_file_load(const char *library, size_t size_bytes, struct error *err);
/* Whether a program other than a shell was counted. */
bool heap_file_has_program(const struct heap_counts *counts);

#endif
