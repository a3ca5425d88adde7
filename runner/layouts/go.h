/* What Go's two layout makers offer to each other and to the pool. */
#ifndef TARE_RUNNER_LAYOUTS_GO_H
#define TARE_RUNNER_LAYOUTS_GO_H

#include <stdint.h>

#include "runner/layouts/link_record.h"

#define GO_TOO_OLD "layouts need Go 1.23 or later"
/* Beside a build's link records: more names of files in Go's cache, whose times Go renews. */
#define GO_PACKAGES_DIR ".go-packages"

/* The linker's flag for a layout, which the caller frees. */
char *go_layout_flag(uint64_t seed, int layout);

/* Where Go is installed, fills the zeroed `record` for the programs that `go test` links while a
 * benchmark runs. Its folder holds the shims for that. */
bool go_test_record_init(struct link_record *record, const char *records_dir);

#endif
