/* A layout maker knows how one kind of linker is told to move code. A new one is a file, and a
 * row of the table in maker.c. */
#ifndef TARE_RUNNER_LAYOUTS_MAKER_H
#define TARE_RUNNER_LAYOUTS_MAKER_H

#include "runner/layouts/relink.h"

struct layout_maker {
    bool (*accepts)(const struct link_record *record);
    /* Inside the build, just after the linker wrote `output`: keeps what the command needs beyond
     * the files that it names, and rewrites it to suit. */
    int (*capture)(struct link_record *record, const char *output, struct error *err);
    /* Once: checks that the binary can have layouts, and finds what `arrange` needs. It may use
     * the two paths for temporary files. */
    int (*prepare)(struct relinkable *binary, const char *output, const char *scratch,
                   struct error *err);
    /* Fills `command` with what links `layout` to `output`. It may make `scratch`, a file or
     * a folder. */
    int (*arrange)(const struct relinkable *binary, int layout, const char *output,
                   const char *scratch, struct strlist *command, struct error *err);
};

const struct layout_maker *maker_for(const struct link_record *record);
/* Runs `command`, which writes `output`, and checks that this gives what the build gave. */
int maker_check_repeats(const struct relinkable *binary, const struct strlist *command,
                        const char *output, struct error *err);

#endif
