#include "runner/layouts/script.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/strmap.h"
#include "common/base/text.h"
#include "verdict/stats/random.h"

/* Neighbours are shuffled among themselves and move together, so that a large program keeps the
 * locality of pages that its source order gives it. */
enum { NEIGHBOURS = 16 };

#define NAME_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.$"

void script_find_sections(const char *map, struct strlist *sections)
{
    struct strmap seen = {0};
    const char *placed = strstr(map, "\nLinker script and memory map");
    for (const char *at = placed ? placed : map; (at = strstr(at, ".text.")); at++) {
        /* GNU linkers start a line with " .text.f"; lld and mold write "file.o:(.text.f)". */
        if (at - map < 2 || (strncmp(at - 2, "\n ", 2) != 0 && strncmp(at - 2, ":(", 2) != 0))
            continue;
        size_t length = strspn(at, NAME_LETTERS);
        char *name = str_slice(at, length);
        /* Code that the compiler set aside as cold stays out of the way. */
        if (strchr(" \n)", at[length]) && !text_starts_with(name, ".text.unlikely") &&
            !strmap_get(&seen, name, NULL)) {
            strmap_put(&seen, name, 0);
            strlist_add(sections, name);
        }
        free(name);
    }
    strmap_release(&seen);
}

size_t script_place(const char *name, uint64_t seed, int layout)
{
    uint64_t set_seed = random_derive(seed, 2 * (uint64_t)(layout / LAYOUTS_PER_SET));
    /* ThinLTO ends a name with a hash of its module, which any edit there changes. */
    const char *suffix = strstr(name, ".llvm.");
    char *stem = str_slice(name, suffix ? (size_t)(suffix - name) : strlen(name));
    struct random random = {random_derive(set_seed, text_hash(stem))};
    free(stem);
    size_t places[LAYOUTS_PER_SET];
    random_order(&random, places, LAYOUTS_PER_SET);
    return places[layout % LAYOUTS_PER_SET] * (LINE_BYTES / LAYOUTS_PER_SET);
}

static void pad_for(struct buf *script, const char *name, uint64_t seed, int layout)
{
    size_t back = LINE_BYTES - script_place(name, seed, layout);
    buf_printf(script, ". = ALIGN(. + %zu, %d) - %zu;", back, LINE_BYTES, back);
}

size_t *script_order(size_t count, uint64_t seed, int layout, size_t *lead_bytes)
{
    struct random random = {random_derive(seed, 2 * (uint64_t)layout + 1)};
    size_t group_count = (count + NEIGHBOURS - 1) / NEIGHBOURS;
    size_t *groups = mem_new(group_count, sizeof *groups), *order = mem_new(count, sizeof *order);
    random_order(&random, groups, group_count);
    *lead_bytes = LINE_BYTES * (1 + random_below(&random, PAGE_BYTES / LINE_BYTES));
    for (size_t i = 0, done = 0; i < group_count; i++) {
        size_t first = groups[i] * NEIGHBOURS;
        size_t size = count - first < NEIGHBOURS ? count - first : NEIGHBOURS;
        random_order(&random, order + done, size);
        while (size--)
            order[done++] += first;
    }
    free(groups);
    return order;
}

void script_write(struct buf *script, const struct strlist *sections, uint64_t seed, int layout)
{
    size_t lead_bytes = 0, *order = script_order(sections->count, seed, layout, &lead_bytes);
    buf_printf(script, "SECTIONS {\n.text.layout : ALIGN(%d) {\n. += %zu;\n", LINE_BYTES,
               lead_bytes);
    for (size_t i = 0; i < sections->count; i++) {
        pad_for(script, sections->items[order[i]], seed, layout);
        buf_printf(script, " *(%s)\n", sections->items[order[i]]);
    }
    /* Assembly and prebuilt libraries have plain .text, which follows and moves as one. */
    pad_for(script, ".text", seed, layout);
    buf_puts(script, "\n}\n} INSERT BEFORE .text;\n");
    free(order);
}
