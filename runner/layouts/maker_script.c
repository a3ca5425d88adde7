/* Layouts by linker script, for GNU ld, gold, lld and mold; see also ordering.h. */
#include <stdlib.h>

#include "common/base/file.h"
#include "common/base/text.h"
#include "runner/layouts/lto.h"
#include "runner/layouts/maker.h"
#include "runner/layouts/ordering.h"

/* With fewer, a script costs little, and it does not need sections to be named after symbols. */
enum { MANY_FUNCTIONS = 200 };

static void add_command(struct strlist *command, const struct relinkable *binary,
                        const char *output)
{
    strlist_add_all(command, &binary->record.command);
    strlist_add(command, "-o");
    strlist_add(command, output);
}

/* Linking unchanged must give what the build gave, and its map lists the functions. */
static int prepare(struct relinkable *binary, const char *output, const char *scratch,
                   struct error *err)
{
    struct strlist command = {0};
    struct buf map = {0};
    add_command(&command, binary, output);
    strlist_adopt(&command, str_format("-Map=%s", scratch));
    int status =
        lto_was_rewritten(&binary->record)
            ? relinkable_run(binary, &command, err) || lto_check(&binary->record, output, err)
            : maker_check_repeats(binary, &command, output, err);
    status = status || file_read_regular(scratch, &map, err) ? -1 : 0;
    script_find_sections(buf_text(&map), &binary->sections);
    buf_release(&map);
    strlist_release(&command);
    return status;
}

/* Returns false, and leaves `command` alone, if it cannot be done. */
static bool add_ordering(const struct relinkable *binary, int layout, const char *dir,
                         struct strlist *command)
{
    struct error ignored;
    struct buf symbols = {0}, object = {0};
    char *symbols_path = str_format("%s/order", dir),
         *object_path = str_format("%s/padding.o", dir);
    dir_remove(dir);
    bool written = ordering_write(&symbols, &object, &binary->sections, binary->seed, layout) &&
                   !dir_make(dir, &ignored) &&
                   !file_write(symbols_path, symbols.data, symbols.size, 0644, &ignored) &&
                   !file_write(object_path, object.data, object.size, 0644, &ignored);
    if (written)
        ADD_WORDS(command, object_path, "--symbol-ordering-file", symbols_path,
                  "--no-warn-symbol-ordering");
    else
        dir_remove(dir);
    free(symbols_path);
    free(object_path);
    buf_release(&symbols);
    buf_release(&object);
    return written;
}

static int arrange(const struct relinkable *binary, int layout, const char *output,
                   const char *scratch, struct strlist *command, struct error *err)
{
    add_command(command, binary, output);
    if (binary->sections.count >= MANY_FUNCTIONS && text_ends_with(command->items[0], "lld") &&
        add_ordering(binary, layout, scratch, command))
        return 0;
    /* gold and mold cannot add to their own script, so the same inputs go to GNU ld. */
    char **linker = &command->items[0];
    if (text_ends_with(*linker, "gold") || text_ends_with(*linker, "mold")) {
        free(*linker);
        *linker = str_copy("ld.bfd");
    }
    struct buf script = {0};
    script_write(&script, &binary->sections, binary->seed, layout);
    int status = file_write(scratch, script.data, script.size, 0644, err);
    buf_release(&script);
    strlist_add(command, "-T");
    strlist_add(command, scratch);
    return status;
}

const struct layout_maker maker_script = {
    .capture = lto_capture, .prepare = prepare, .arrange = arrange};
