/* Go's linker takes no script, but it lays functions end to end by the sizes and alignments that
 * their object files give. So a layout links copies of the packages in which each function claims
 * to be larger, by what brings the next one to its place in a cache line. Code and order stay. */
#ifndef TARE_RUNNER_LAYOUTS_GO_PADDING_H
#define TARE_RUNNER_LAYOUTS_GO_PADDING_H

#include <stdint.h>

#include "common/base/error.h"
#include "common/base/strlist.h"
#include "common/base/strmap.h"

struct go_padding {
    const struct strlist *functions; /* of the binary, by rising address */
    uint64_t seed;
    int layout;
    struct strmap by_name;
};

void go_padding_init(struct go_padding *padding, const struct strlist *functions, uint64_t seed,
                     int layout);
void go_padding_release(struct go_padding *padding);

/* Writes the padded copy of a package's archive. */
int go_padding_copy(const struct go_padding *padding, const char *from, const char *to,
                    struct error *err);
/* Whether the functions of the binary at `path` are where the layout wants them. */
bool go_padding_took_effect(const struct go_padding *padding, const char *path);

#endif
