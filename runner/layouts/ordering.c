#include "runner/layouts/ordering.h"

#include <elf.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/mem.h"
#include "common/base/text.h"
#include "runner/layouts/script.h"

#if defined(__x86_64__) && defined(__LP64__)
#define MACHINE EM_X86_64
#elif defined(__AARCH64EL__)
#define MACHINE EM_AARCH64
#else
#define MACHINE EM_NONE
#endif

#define KEPT_FROM_GC (1 << 21) /* SHF_GNU_RETAIN */
#define PAD_NAME "tare.padding.%zu"

/* The object's sections. One table names both them and the symbols. */
enum { SECTION_NAMES = 1, SECTION_SYMBOLS, FIRST_PAD };
static const char first_names[] = "\0.text";

struct padding {
    struct buf names, symbols, sections;
    size_t count;
};

/* Past the most sections that an object can number, functions lie end to end. */
static void add_pad(struct padding *padding, size_t size, struct buf *order)
{
    if (FIRST_PAD + padding->count + 1 >= SHN_LORESERVE)
        return;
    Elf64_Sym symbol = {.st_name = (Elf64_Word)padding->names.size,
                        .st_shndx = (Elf64_Section)(FIRST_PAD + padding->count)};
    Elf64_Shdr section = {.sh_name = 1,
                          .sh_type = SHT_PROGBITS,
                          .sh_flags = SHF_ALLOC | SHF_EXECINSTR | KEPT_FROM_GC,
                          .sh_offset = sizeof(Elf64_Ehdr),
                          .sh_size = size,
                          .sh_addralign = LINE_BYTES};
    buf_append(&padding->symbols, &symbol, sizeof symbol);
    buf_append(&padding->sections, &section, sizeof section);
    buf_printf(&padding->names, PAD_NAME "%c", padding->count, '\0');
    buf_printf(order, PAD_NAME "\n", padding->count++);
}

/* A header, a page of zeros that all padding shares, the symbols, the sections and the names. */
static void write_object(struct buf *object, const struct padding *padding)
{
    static const char zeros[PAGE_BYTES];
    size_t symbols_at = sizeof(Elf64_Ehdr) + sizeof zeros;
    size_t sections_at = symbols_at + padding->symbols.size;
    Elf64_Ehdr header = {
        .e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
        .e_type = ET_REL,
        .e_machine = MACHINE,
        .e_version = EV_CURRENT,
        .e_shoff = sections_at,
        .e_ehsize = sizeof header,
        .e_shentsize = sizeof(Elf64_Shdr),
        .e_shnum = (Elf64_Half)(FIRST_PAD + padding->count),
        .e_shstrndx = SECTION_NAMES};
    Elf64_Shdr tables[FIRST_PAD] = {
        [SECTION_NAMES] = {.sh_type = SHT_STRTAB,
                           .sh_offset = sections_at + sizeof tables + padding->sections.size,
                           .sh_size = padding->names.size},
        [SECTION_SYMBOLS] = {.sh_type = SHT_SYMTAB,
                             .sh_offset = symbols_at,
                             .sh_size = padding->symbols.size,
                             .sh_link = SECTION_NAMES,
                             .sh_info = (Elf64_Word)padding->count + 1, /* all are local */
                             .sh_entsize = sizeof(Elf64_Sym)}};
    buf_append(object, &header, sizeof header);
    buf_append(object, zeros, sizeof zeros);
    buf_append(object, padding->symbols.data, padding->symbols.size);
    buf_append(object, tables, sizeof tables);
    buf_append(object, padding->sections.data, padding->sections.size);
    buf_append(object, padding->names.data, padding->names.size);
}

/* Compilers name a function's section after it, and may put in when it runs. */
static const char *function_of(const char *section)
{
    static const char *const prefixes[] = {".text.hot.", ".text.startup.", ".text.exit.", ".text."};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (text_starts_with(section, prefixes[i]))
            return section + strlen(prefixes[i]);
    return section;
}

bool ordering_write(struct buf *symbols, struct buf *object, const struct strlist *sections,
                    uint64_t seed, int layout)
{
    struct padding padding = {0};
    buf_append(&padding.names, first_names, sizeof first_names);
    buf_append(&padding.symbols, &(Elf64_Sym){0}, sizeof(Elf64_Sym));
    size_t lead_bytes = 0, *order = script_order(sections->count, seed, layout, &lead_bytes);
    add_pad(&padding, lead_bytes, symbols);
    for (size_t i = 0; i < sections->count; i++) {
        const char *section = sections->items[order[i]];
        add_pad(&padding, script_place(section, seed, layout), symbols);
        buf_printf(symbols, "%s\n", function_of(section));
    }
    /* All that is not named follows, and moves as one. */
    add_pad(&padding, script_place(".text", seed, layout), symbols);
    write_object(object, &padding);
    free(order);
    buf_release(&padding.names);
    buf_release(&padding.symbols);
    buf_release(&padding.sections);
    return MACHINE != EM_NONE;
}
