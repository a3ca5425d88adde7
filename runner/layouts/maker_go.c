/* Layouts by Go's own linker, of padded packages: see go_padding.h. Where padding does not take
 * effect, as it would not with a new object format, the linker shuffles the functions instead by
 * -randlayout=SEED. A function then takes its places in a cache line by chance, and not by turns.
 */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/file.h"
#include "common/base/process.h"
#include "common/base/text.h"
#include "runner/layouts/elf.h"
#include "runner/layouts/go.h"
#include "runner/layouts/go_padding.h"
#include "runner/layouts/maker.h"
#include "verdict/stats/random.h"

#define PACKAGE_LINE "packagefile "
/* Debug information takes a large part of a link, and none of it is loaded. */
#define SYMBOLS_ONLY "-w", "-s=false"

/* What the go command tells its linker through the environment. */
static const char *const variables[] = {"GOROOT",       "GOROOT_FINAL", "GOOS",
                                        "GOARCH",       "GOAMD64",      "GOARM64",
                                        "GOEXPERIMENT", "GOFIPS140",    "GO_EXTLINK_ENABLED"};

char *go_layout_flag(uint64_t seed, int layout)
{
    /* It takes a signed number, and 0 means no shuffle. */
    return str_format("-randlayout=%" PRIu64, random_derive(seed, (uint64_t)layout) >> 1 | 1);
}

static bool accepts(const struct link_record *record)
{
    return strlist_has(&record->command, "-importcfg");
}

typedef int package_copier(const void *context, const char *from, const char *to,
                           struct error *err);

/* A package lies in a temporary folder or in Go's cache, which drops files but never changes one.
 */
static int keep_package(const void *context, const char *from, const char *to, struct error *err)
{
    (void)context;
    return file_link(from, to, err);
}

static int pad_package(const void *padding, const char *from, const char *to, struct error *err)
{
    return go_padding_copy(padding, from, to, err);
}

struct copying {
    package_copier *copy;
    const void *context;
    const char *dir;       /* for the copies */
    const char *list_path; /* for the list that names them */
};

/* Returns the copy's path, which the caller frees, or NULL with `err`. */
static char *copy_package(const char *path, const struct copying *copying, struct error *err)
{
    char *copy = str_format("%s/%016" PRIx64 ".a", copying->dir, text_hash(path));
    if (file_exists(copy) || copying->copy(copying->context, path, copy, err) == 0)
        return copy;
    free(copy);
    return NULL;
}

static int copy_listed(const char *list_path, const struct copying *copying, struct error *err)
{
    struct buf text = {0};
    struct strlist lines = {0};
    int status = file_read_regular(list_path, &text, err);
    strlist_split(&lines, buf_text(&text), text.size, '\n');
    buf_truncate(&text, 0);
    for (size_t i = 0; i < lines.count && !status; i++) {
        const char *line = lines.items[i];
        const char *equals = text_starts_with(line, PACKAGE_LINE) ? strchr(line, '=') : NULL;
        char *copy = equals ? copy_package(equals + 1, copying, err) : NULL;
        if (copy)
            buf_printf(&text, "%.*s=%s\n", (int)(equals - line), line, copy);
        else if (equals)
            status = -1;
        else
            buf_printf(&text, "%s\n", line);
        free(copy);
    }
    if (!status)
        status = file_write(copying->list_path, text.data, text.size, 0644, err);
    strlist_release(&lines);
    buf_release(&text);
    return status;
}

static void replace(char **argument, char *path)
{
    free(*argument);
    *argument = path;
}

/* Has `command` link copies of its packages. The main one is its last argument. */
static int copy_packages(struct strlist *command, const struct copying *copying, struct error *err)
{
    char **arguments = command->items;
    size_t last = command->count - 1;
    if (dir_make(copying->dir, err))
        return -1;
    for (size_t i = 1; i < last; i++) {
        if (strcmp(arguments[i - 1], "-importcfg") != 0)
            continue;
        if (copy_listed(arguments[i], copying, err))
            return -1;
        replace(&arguments[i], str_copy(copying->list_path));
    }
    char *main_package = copy_package(arguments[last], copying, err);
    if (main_package)
        replace(&arguments[last], main_package);
    return main_package ? 0 : -1;
}

static int capture(struct link_record *record, const char *output, struct error *err)
{
    (void)output;
    for (size_t i = 0; i < COUNT_OF(variables); i++) {
        const char *value = getenv(variables[i]);
        strlist_adopt(&record->env,
                      value ? str_format("%s=%s", variables[i], value) : str_copy(variables[i]));
    }
    /* A build's records share the copies. */
    char *dir = str_format("%.*s/" GO_PACKAGES_DIR, (int)(strrchr(record->dir, '/') - record->dir),
                           record->dir);
    char *list = str_format("%s/importcfg", record->dir);
    int status =
        copy_packages(&record->command, &(struct copying){keep_package, NULL, dir, list}, err);
    free(dir);
    free(list);
    return status;
}

/* Flags must come before the main package. */
static void add_command(struct strlist *command, const struct link_record *record,
                        const char *output, const char *const *flags)
{
    for (size_t i = 0; i + 1 < record->command.count; i++)
        strlist_add(command, record->command.items[i]);
    ADD_WORDS(command, "-o", output);
    for (; *flags; flags++)
        strlist_add(command, *flags);
    strlist_add(command, record->command.items[record->command.count - 1]);
}

static bool can_shuffle(const char *linker)
{
    struct error ignored;
    struct buf usage = {0};
    process_run(&(struct process_spec){.argv = WORDS(linker, "-help")}, &usage, &usage, &ignored);
    bool can = strstr(buf_text(&usage), "-randlayout");
    buf_release(&usage);
    return can;
}

static int arrange(const struct relinkable *binary, int layout, const char *output,
                   const char *scratch, struct strlist *command, struct error *err)
{
    if (!binary->sections.count) {
        char *flag = go_layout_flag(binary->seed, layout);
        add_command(command, &binary->record, output, WORDS(SYMBOLS_ONLY, flag));
        free(flag);
        return 0;
    }
    struct go_padding padding;
    go_padding_init(&padding, &binary->sections, binary->seed, layout);
    char *list = str_format("%s/importcfg", scratch);
    dir_remove(scratch);
    add_command(command, &binary->record, output, WORDS(SYMBOLS_ONLY));
    int status =
        copy_packages(command, &(struct copying){pad_package, &padding, scratch, list}, err);
    free(list);
    go_padding_release(&padding);
    return status;
}

static void list_functions(const char *path, struct strlist *names)
{
    struct elf elf;
    if (!elf_open(&elf, path))
        return;
    size_t count = 0;
    struct elf_function *functions = elf_functions(&elf, &count);
    for (size_t i = 0; i < count; i++)
        strlist_add(names, functions[i].name);
    free(functions);
    elf_close(&elf);
}

/* `output` holds the binary as built. */
static bool can_pad(struct relinkable *binary, const char *output, const char *scratch)
{
    struct error ignored;
    struct strlist unstripped = {0}, padded = {0};
    list_functions(output, &binary->sections);
    add_command(&unstripped, &binary->record, output, WORDS(SYMBOLS_ONLY));
    if (!binary->sections.count && relinkable_run(binary, &unstripped, &ignored) == 0)
        list_functions(output, &binary->sections);
    struct go_padding padding;
    go_padding_init(&padding, &binary->sections, binary->seed, 0);
    bool can = arrange(binary, 0, output, scratch, &padded, &ignored) == 0 &&
               relinkable_run(binary, &padded, &ignored) == 0 &&
               go_padding_took_effect(&padding, output);
    go_padding_release(&padding);
    strlist_release(&unstripped);
    strlist_release(&padded);
    return can;
}

static int prepare(struct relinkable *binary, const char *output, const char *scratch,
                   struct error *err)
{
    if (!can_shuffle(binary->record.command.items[0]))
        return error_set(err, ERROR_SYSTEM, GO_TOO_OLD);
    struct strlist command = {0};
    add_command(&command, &binary->record, output, WORDS("-compressdwarf=false"));
    int status = maker_check_repeats(binary, &command, output, err);
    strlist_release(&command);
    if (!status && !can_pad(binary, output, scratch))
        strlist_release(&binary->sections);
    return status;
}

const struct layout_maker maker_go = {accepts, capture, prepare, arrange};
