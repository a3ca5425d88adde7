/* Running a binary's linker command again, once for each layout. */
#ifndef TARE_RUNNER_LAYOUTS_RELINK_H
#define TARE_RUNNER_LAYOUTS_RELINK_H

#include <stdint.h>

#include "runner/layouts/link_record.h"
#include "runner/layouts/pool_files.h"

struct relinkable {
    struct link_record record;
    const struct layout_maker *maker;
    uint64_t seed;
    char *layouts_dir;
    struct strlist sections; /* once probed: what the maker moves, by name */
};

/* The caller frees it. */
char *relinkable_layout_path(const struct relinkable *binary, int layout);
bool relinkable_has_layout(const struct relinkable *binary, int layout);

/* Runs a linker command in the record's folder, and explains a failure. */
int relinkable_run(const struct relinkable *binary, const struct strlist *command,
                   struct error *err);
/* Checks that linking it again gives what the build gave, and links its first layout. */
int relinkable_probe(struct relinkable *binary, struct layout_cost *cost, struct error *err);
/* Links what the probed `binaries`, which end in NULL, lack of the set that begins at `first`. */
int relinkables_link_set(struct relinkable *const *binaries, int first, size_t at_once,
                         struct error *err);

#endif
