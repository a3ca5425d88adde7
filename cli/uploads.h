/* Patches and a tare.yml on their way to a server: read and checked here, where a mistake can be
 * told at once, and put in the API's form. */
#ifndef TARE_CLI_UPLOADS_H
#define TARE_CLI_UPLOADS_H

#include "cli/args.h"
#include "common/base/json.h"
#include "runner/compare/variant.h"

struct uploads {
    struct strlist both;
    const char *config;
    struct flag flags[3]; /* --both and --config */
};

void uploads_init(struct uploads *uploads);
void uploads_release(struct uploads *uploads);
/* Sets the members "both" and "config" of `body`, if those flags were given. */
int uploads_add(const struct uploads *uploads, json_t *body, struct error *err);

/* All the patches in `files` as a new array, or NULL with `err`. "-" is standard input. */
json_t *uploads_read_patches(const struct strlist *files, struct error *err);
/* The same for variants, whose patches have been read. One that only this machine has, the working
 * tree, is an ERROR_INPUT. */
json_t *uploads_variants(const struct variants *variants, struct error *err);

#endif
