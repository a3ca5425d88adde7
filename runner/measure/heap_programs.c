#include "runner/measure/heap_programs.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/file.h"
#include "common/base/text.h"
#include "runner/layouts/elf.h"
#include "runner/measure/heap_file.h"

#define BUNDLED(name) "calls " name " directly, and not through malloc"

/* What starts a string in a program that allocates in its own way: the name of a section or a
 * symbol, or a message, which stripping leaves. In two halves, so that Tare itself has none. */
static const struct {
    const char *start, *end, *cause;
} marks[] = {
    {".go.", "buildinfo",
     "is a Go program, with a heap of its own; use -benchmem with `format: go`"},
    {"_rjem_", "malloc", BUNDLED("jemalloc")},
    {"je_", "malloc", BUNDLED("jemalloc")},
    {"<jemalloc", ">: ", BUNDLED("jemalloc")},
    {"mi_", "malloc", BUNDLED("mimalloc")},
    {"mimalloc", ": warning", BUNDLED("mimalloc")},
    {"tc_", "malloc", BUNDLED("tcmalloc")},
    {"sn_", "rust_alloc", BUNDLED("snmalloc")},
    {"rp", "malloc", BUNDLED("rpmalloc")},
};

static const char *const managed_runtimes[] = {"node", "nodejs", "deno",  "bun",
                                               "java", "dotnet", "ruby*", NULL};

static const char *find_mark(const struct elf *elf)
{
    const char *cause = NULL;
    for (size_t i = 0; i < COUNT_OF(marks) && !cause; i++) {
        struct buf mark = {0};
        buf_putc(&mark, '\0');
        buf_printf(&mark, "%s%s", marks[i].start, marks[i].end);
        cause = memmem(elf->bytes, elf->size, mark.data, mark.size) ? marks[i].cause : NULL;
        buf_release(&mark);
    }
    return cause;
}

static unsigned flags_of(const struct heap_counts *counts, const char *path)
{
    for (size_t i = 0; i < HEAP_MOST_FILES; i++)
        if (strcmp(counts->files[i].path, path) == 0)
            return counts->files[i].flags;
    return 0;
}

/* NULL if it is seen, or is a script. */
static const char *why_unseen(const struct heap_counts *counts, const char *path)
{
    unsigned flags = flags_of(counts, path);
    struct elf elf;
    if (!elf_open(&elf, path))
        return NULL;
    /* PYTHONMALLOC turns off the allocators that Python has with it. */
    const char *cause = text_starts_with(basename(path), "python") ? NULL : find_mark(&elf);
    if (flags & HEAP_OWN_MALLOC)
        cause = "has a malloc of its own in the executable; link that allocator dynamically";
    else if (!cause && !(flags & HEAP_RAN))
        cause = elf_has_interpreter(&elf) ? "did not load the library that counts them, as when it "
                                            "is setuid or /tmp is mounted noexec"
                                          : "is statically linked";
    elf_close(&elf);
    return cause;
}

static int check_program(const struct heap_counts *counts, const char *checkout, const char *path,
                         struct error *err)
{
    const char *cause = why_unseen(counts, path), *below = path_below(path, checkout);
    return cause ? error_set(err, ERROR_INPUT, "its allocations cannot be counted: %s %s",
                             below ? below : path, cause)
                 : 0;
}

int heap_programs_check(struct helper_state *state, char *const *words, struct buf *reply,
                        struct error *err)
{
    (void)state;
    struct heap_counts *counts = heap_file_load(words[0], offsetof(struct heap_counts, sites), err);
    int status = counts ? 0 : -1;
    for (char *const *path = words + 3; *path && !status; path++)
        if (!(flags_of(counts, *path) & HEAP_RAN))
            status = check_program(counts, words[1], *path, err);
    for (size_t i = 0; i < HEAP_MOST_FILES && !status; i++) {
        const struct heap_file *file = &counts->files[i];
        if (file->flags & HEAP_RAN)
            status = check_program(counts, words[1], file->path, err);
        if (!reply->size && text_matches_any(managed_runtimes, basename(file->path)))
            buf_puts(reply, basename(file->path));
    }
    if (!status && !text_equal(words[2], "complete") && !heap_file_has_program(counts))
        status = error_set(err, ERROR_INPUT,
                           "its allocations cannot be counted: no program but a shell loaded the "
                           "library that counts them; is it statically linked?");
    free(counts);
    return status;
}
