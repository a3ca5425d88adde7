#include "runner/layouts/elf.h"

#include <elf.h>
#include <fcntl.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/base/buf.h"
#include "common/base/mem.h"

typedef ElfW(Ehdr) file_header;
typedef ElfW(Phdr) segment_header;
typedef ElfW(Shdr) section_header;
typedef ElfW(Sym) symbol_entry;
typedef ElfW(Nhdr) note_header;

static bool is_loadable(const file_header *header, size_t size)
{
    return memcmp(header->e_ident, ELFMAG, SELFMAG) == 0 &&
           (header->e_type == ET_EXEC || header->e_type == ET_DYN) &&
           header->e_phentsize == sizeof(segment_header) && header->e_phoff <= size &&
           header->e_phnum <= (size - header->e_phoff) / sizeof(segment_header);
}

/* Returns false once there is no segment `index`. One that lies outside the file comes as PT_NULL.
 */
static bool read_segment(const char *bytes, size_t size, size_t index, segment_header *segment)
{
    file_header header;
    if (size < sizeof header)
        return false;
    memcpy(&header, bytes, sizeof header);
    if (!is_loadable(&header, size) || index >= header.e_phnum)
        return false;
    memcpy(segment, bytes + header.e_phoff + index * sizeof *segment, sizeof *segment);
    if (segment->p_offset > size || segment->p_filesz > size - segment->p_offset)
        segment->p_type = PT_NULL;
    return true;
}

/* Returns false once there is no section `index`. One with no bytes in the file comes as SHT_NULL.
 */
static bool read_section(const struct elf *elf, size_t index, section_header *section)
{
    file_header header;
    memcpy(&header, elf->bytes, sizeof header);
    if (index >= header.e_shnum || header.e_shoff > elf->size ||
        index >= (elf->size - header.e_shoff) / sizeof *section)
        return false;
    memcpy(section, elf->bytes + header.e_shoff + index * sizeof *section, sizeof *section);
    if (section->sh_offset > elf->size || section->sh_size > elf->size - section->sh_offset)
        section->sh_type = SHT_NULL;
    return true;
}

bool elf_open(struct elf *elf, const char *path)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return false;
    struct stat info;
    file_header header;
    elf->size = fstat(fd, &info) == 0 ? (size_t)info.st_size : 0;
    elf->bytes = MAP_FAILED;
    if (read(fd, &header, sizeof header) == sizeof header && is_loadable(&header, elf->size))
        elf->bytes = mmap(NULL, elf->size, PROT_READ | PROT_WRITE, MAP_PRIVATE, fd, 0);
    close(fd);
    return elf->bytes != MAP_FAILED;
}

void elf_close(struct elf *elf)
{
    munmap(elf->bytes, elf->size);
}

bool elf_loads(const struct elf *elf, uint64_t address, bool code)
{
    segment_header segment;
    for (size_t i = 0; read_segment(elf->bytes, elf->size, i, &segment); i++)
        if (segment.p_type == PT_LOAD && address - segment.p_vaddr < segment.p_memsz)
            return code == ((segment.p_flags & PF_X) != 0);
    return false;
}

bool elf_has_interpreter(const struct elf *elf)
{
    segment_header segment;
    for (size_t i = 0; read_segment(elf->bytes, elf->size, i, &segment); i++)
        if (segment.p_type == PT_INTERP)
            return true;
    return false;
}

static bool read_function(const struct elf *elf, const symbol_entry *symbol,
                          const section_header *names, struct elf_function *function)
{
    section_header home;
    if (ELF64_ST_TYPE(symbol->st_info) != STT_FUNC || !symbol->st_size ||
        !read_section(elf, symbol->st_shndx, &home) || home.sh_type != SHT_PROGBITS ||
        symbol->st_name >= names->sh_size)
        return false;
    const char *name = elf->bytes + names->sh_offset + symbol->st_name;
    uint64_t offset = symbol->st_value - home.sh_addr;
    if (offset > home.sh_size || symbol->st_size > home.sh_size - offset ||
        !memchr(name, '\0', names->sh_size - symbol->st_name))
        return false;
    *function = (struct elf_function){name, symbol->st_value, symbol->st_size,
                                      (unsigned char *)elf->bytes + home.sh_offset + offset};
    return true;
}

static int by_address(const void *left, const void *right)
{
    const struct elf_function *one = left, *other = right;
    return one->address == other->address  ? strcmp(one->name, other->name)
           : one->address < other->address ? -1
                                           : 1;
}

struct elf_function *elf_functions(const struct elf *elf, size_t *count)
{
    struct elf_function *functions = NULL, function;
    section_header table, names;
    *count = 0;
    for (size_t i = 0; !*count && read_section(elf, i, &table); i++) {
        if (table.sh_type != SHT_SYMTAB || !read_section(elf, table.sh_link, &names) ||
            names.sh_type != SHT_STRTAB)
            continue;
        symbol_entry symbol;
        for (size_t j = 0; j < table.sh_size / sizeof symbol; j++) {
            memcpy(&symbol, elf->bytes + table.sh_offset + j * sizeof symbol, sizeof symbol);
            if (read_function(elf, &symbol, &names, &function))
                *MEM_PUSH(functions, *count) = function;
        }
    }
    if (functions)
        qsort(functions, *count, sizeof *functions, by_address);
    return functions;
}

/* Build IDs are notes, which Go rewrites after linking. Go also loads its table of sections, which
 * changes with the debug information. */
static void blank_metadata(struct elf *elf)
{
    file_header header;
    section_header section;
    size_t count = 0;
    memcpy(&header, elf->bytes, sizeof header);
    for (; read_section(elf, count, &section); count++)
        if (section.sh_type == SHT_NOTE)
            memset(elf->bytes + section.sh_offset, 0, section.sh_size);
    if (count && header.e_shoff <= elf->size &&
        count * sizeof section <= elf->size - header.e_shoff)
        memset(elf->bytes + header.e_shoff, 0, count * sizeof section);
    elf_blank_build_id(elf->bytes, elf->size);
}

static bool hash_segments(const char *path, unsigned flags, char hash[CRYPTO_HEX_SIZE])
{
    struct elf elf;
    if (!elf_open(&elf, path))
        return false;
    blank_metadata(&elf);
    struct buf hashes = {0};
    segment_header segment;
    for (size_t i = 0; read_segment(elf.bytes, elf.size, i, &segment); i++) {
        /* The file header says where the section table is, which stripping changes. */
        size_t skip = segment.p_offset == 0 ? sizeof(file_header) : 0;
        if (segment.p_type == PT_LOAD && (segment.p_flags & flags) == flags &&
            segment.p_filesz > skip) {
            crypto_sha256(elf.bytes + segment.p_offset + skip, segment.p_filesz - skip, hash);
            buf_printf(&hashes, "%s%jx", hash, (uintmax_t)segment.p_vaddr);
        }
    }
    elf_close(&elf);
    bool loads = hashes.size > 0;
    crypto_sha256(buf_text(&hashes), hashes.size, hash);
    buf_release(&hashes);
    return loads;
}

bool elf_fingerprint(const char *path, char hash[CRYPTO_HEX_SIZE])
{
    return hash_segments(path, 0, hash);
}

bool elf_code_hash(const char *path, char hash[CRYPTO_HEX_SIZE])
{
    return hash_segments(path, PF_X, hash);
}

static size_t padded(size_t size)
{
    return (size + 3) & ~(size_t)3;
}

void elf_blank_build_id(char *bytes, size_t size)
{
    segment_header segment;
    for (size_t i = 0; read_segment(bytes, size, i, &segment); i++) {
        size_t end = segment.p_type == PT_NOTE ? segment.p_offset + segment.p_filesz : 0;
        for (size_t at = segment.p_offset; at < end && end - at >= sizeof(note_header);) {
            note_header note;
            memcpy(&note, bytes + at, sizeof note);
            size_t contents = at + sizeof note + padded(note.n_namesz);
            at = contents + padded(note.n_descsz);
            if (note.n_type == NT_GNU_BUILD_ID && at <= end)
                memset(bytes + contents, 0, note.n_descsz);
        }
    }
}
