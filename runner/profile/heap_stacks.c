#include "runner/profile/heap_stacks.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/text.h"
#include "runner/layouts/elf.h"
#include "runner/measure/heap_file.h"
#include "runner/profile/stacks.h"

enum { NAMING_TIMEOUT_MS = 40000 };

/* These allocate for their callers. */
static const char *const go_betweens[] = {
    "\\[libc.so*",    "\\[libc-*",     "\\[libstdc++*", "\\[libc++*", "\\[ld-*",
    "\\[libstd-*",    "std::*",        "__gnu_cxx::*",  "alloc::*",   "core::*",
    "hashbrown::*",   "<alloc::*",     "<core::*",      "<std::*",    "<hashbrown::*",
    "<* as alloc::*", "<* as core::*", "__rust*",       "__rdl_*",    "xmalloc",
    "xcalloc",        "xrealloc",      "xstrdup",       NULL};
static const char *const library_sources[] = {"/usr/include/*", "/rustc/*", "/rust/deps/*",
                                              "*/include/c++/*", NULL};

/* What addr2line printed of each address: for each function, innermost first, a line with its name
 * and one with its place. */
struct names {
    struct strlist lines;
    struct strmap first_line; /* by "FILE ADDRESS" */
};

static char *key_of(uint64_t file, uint64_t address)
{
    return str_format("%" PRIu64 " %" PRIx64, file, address);
}

static uint32_t depth_of(const struct heap_site *site)
{
    return site->depth < HEAP_FRAMES ? site->depth : HEAP_FRAMES;
}

/* Without a symbol table addr2line gives the nearest exported name, which is often another's. */
static bool has_symbols(const char *path)
{
    struct elf elf;
    size_t count = 0;
    if (!elf_open(&elf, path))
        return false;
    free(elf_functions(&elf, &count));
    elf_close(&elf);
    return count > 0;
}

static void list_addresses(const struct heap_counts *counts, uint64_t file, struct buf *out)
{
    struct strmap listed = {0};
    for (const struct heap_site *site = counts->sites; site < counts->sites + HEAP_MOST_SITES;
         site++) {
        for (uint32_t i = 0; i < depth_of(site); i++) {
            if (site->frames[i].file != file)
                continue;
            char *key = key_of(file, site->frames[i].address);
            if (!strmap_get(&listed, key, NULL))
                buf_printf(out, "0x%" PRIx64 "\n", site->frames[i].address);
            strmap_put(&listed, key, 0);
            free(key);
        }
    }
    strmap_release(&listed);
}

static int name_file(struct names *names, const struct heap_counts *counts, uint64_t file,
                     struct error *err)
{
    const char *path = counts->files[file].path;
    struct buf addresses = {0}, printed = {0}, errors = {0};
    if (*path && has_symbols(path))
        list_addresses(counts, file, &addresses);
    struct process_spec spec = {WORDS("addr2line", "-a", "-f", "-i", "-C", "-e", path),
                                .input = addresses.data, .input_size = addresses.size,
                                .timeout_ms = NAMING_TIMEOUT_MS};
    int status = addresses.size && process_run(&spec, &printed, &errors, err) < 0
                     ? error_wrap(err, "naming functions takes addr2line, from binutils")
                     : 0;
    size_t line = names->lines.count;
    strlist_split(&names->lines, buf_text(&printed), printed.size, '\n');
    for (; line < names->lines.count; line++) {
        if (!text_starts_with(names->lines.items[line], "0x"))
            continue;
        char *key = key_of(file, strtoull(names->lines.items[line], NULL, 16));
        strmap_put(&names->first_line, key, line + 1);
        free(key);
    }
    buf_release(&addresses);
    buf_release(&printed);
    buf_release(&errors);
    return status;
}

/* A C++ function without its parameters and, if it is a template, the type that it returns. */
static void add_function(struct strlist *frames, const char *name)
{
    const char *start = name, *end = name + strlen(name), *last = strrchr(name, ')');
    int depth = 0;
    if (last && !strstr(last, "::") && !strchr(last, '>'))
        for (end = last; end > name && (depth += (*end == ')') - (*end == '(')); end--)
            continue;
    depth = 0;
    for (const char *at = name; last && at < end && !text_starts_with(at, "operator"); at++) {
        depth += (*at == '<' || *at == '(') - (*at == '>' || *at == ')');
        start = *at == ' ' && !depth ? at + 1 : start;
    }
    frames_add(frames, start, (size_t)(end - start));
}

/* Adds the frame's functions to `frames`, and as many to `places`. */
static void add_frame(const struct names *names, const struct heap_counts *counts,
                      struct heap_frame frame, struct strlist *frames, struct strlist *places)
{
    char *key = key_of(frame.file, frame.address), *const *lines = names->lines.items;
    size_t line = names->lines.count, before = frames->count;
    strmap_get(&names->first_line, key, &line);
    for (; line + 1 < names->lines.count && !text_starts_with(lines[line], "0x") &&
           !text_equal(lines[line], "??");
         line += 2) {
        add_function(frames, lines[line]);
        strlist_add(places, lines[line + 1]);
    }
    if (frames->count == before) {
        const char *path = frame.file < HEAP_MOST_FILES ? counts->files[frame.file].path : "";
        frames_add_object(frames, path, strlen(path));
        strlist_add(places, "");
    }
    free(key);
}

static void print_site(struct buf *out, const struct names *names, const struct heap_counts *counts,
                       const struct heap_site *site, int64_t amount)
{
    struct strlist frames = {0}, places = {0};
    for (uint32_t i = 0; i < depth_of(site); i++)
        add_frame(names, counts, site->frames[i], &frames, &places);
    size_t own = 0;
    while (own < frames.count && (text_matches_any(go_betweens, frames.items[own]) ||
                                  text_matches_any(library_sources, places.items[own])))
        own++;
    own = own < frames.count ? own : 0;
    const char *place = places.count ? basename(places.items[own]) : "";
    bool known = site != counts->sites && site->program < HEAP_MOST_FILES;
    char *folded =
        frames_fold(&(struct strlist){frames.count ? frames.items + own : NULL, frames.count - own},
                    known ? basename(counts->files[site->program].path) : "[other]");
    buf_printf(out, "%" PRId64 "\t%.*s\t%s\n", amount,
               strchr(place, '?') ? 0 : (int)strcspn(place, " \t"), place, folded);
    free(folded);
    strlist_release(&frames);
    strlist_release(&places);
}

static int64_t amount_of(const struct heap_counts *counts, const struct heap_site *site,
                         enum heap_figure figure)
{
    if (figure == HEAP_PEAK)
        return site->peaks == counts->peaks ? site->held_at_peak : site->held;
    return (int64_t)(figure == HEAP_CALLS ? site->calls : site->bytes);
}

int heap_stacks_print(struct helper_state *state, char *const *words, struct buf *reply,
                      struct error *err)
{
    (void)state;
    enum heap_figure figure = (enum heap_figure)strtol(words[1], NULL, 10);
    struct heap_counts *counts = heap_file_load(words[0], sizeof *counts, err);
    struct names names = {0};
    int status = counts ? 0 : -1;
    for (uint64_t file = 0; file < HEAP_MOST_FILES && !status; file++)
        status = name_file(&names, counts, file, err);
    if (!status)
        buf_printf(reply, "%" PRIu64 " %" PRIu64 "\n", counts->recorded,
                   counts->figures[0][HEAP_CALLS]);
    for (size_t i = 0; i < HEAP_MOST_SITES && !status; i++)
        if (amount_of(counts, &counts->sites[i], figure) > 0)
            print_site(reply, &names, counts, &counts->sites[i],
                       amount_of(counts, &counts->sites[i], figure));
    strlist_release(&names.lines);
    strmap_release(&names.first_line);
    free(counts);
    return status;
}
