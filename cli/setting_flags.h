/* A project's settings as flags of `tare project`. */
#ifndef TARE_CLI_SETTING_FLAGS_H
#define TARE_CLI_SETTING_FLAGS_H

#include "cli/args.h"
#include "server/store/projects.h"

struct setting_flags {
    struct flag *flags; /* for a command's usage */
    const char **given; /* for each setting, in their order */
    size_t count;
    struct strlist unset, texts;
};

void setting_flags_init(struct setting_flags *settings);
void setting_flags_release(struct setting_flags *settings);
/* After parsing: reads the secrets' files, and checks every value. */
int setting_flags_check(struct setting_flags *settings, struct error *err);
/* Returns how many it has stored or unset. */
size_t setting_flags_store(const struct setting_flags *settings, struct store *store,
                           int64_t project_id);

#endif
