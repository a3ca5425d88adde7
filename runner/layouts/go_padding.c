/* The object format is that of Go's cmd/internal/goobj, and is little-endian. */
#include "runner/layouts/go_padding.h"

#include <ar.h>
#include <endian.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "common/base/text.h"
#include "runner/layouts/elf.h"
#include "runner/layouts/script.h"
#include "verdict/stats/random.h"

/* An object follows a header of text, and its offsets count from its magic. */
#define TEXT_HEADER_END "\n!\n"
static const char object_start[] = TEXT_HEADER_END "\0go120ld";

#ifdef __x86_64__
enum { FUNCTION_ALIGNMENT = 32 };
#else
enum { FUNCTION_ALIGNMENT = 16 };
#endif

/* Where the header says that the symbols' definitions begin and end. */
enum { HEADER_DEFINITIONS = 32, HEADER_REFERENCES = 48, HEADER_BYTES = 52 };
enum {
    SYMBOL_NAME_LENGTH = 0,
    SYMBOL_NAME = 4,
    SYMBOL_ABI = 8,
    SYMBOL_TYPE = 10,
    SYMBOL_SIZE = 13,
    SYMBOL_ALIGNMENT = 17,
    SYMBOL_BYTES = 21,
};
enum { TYPE_TEXT = 1, TYPE_FIPS_TEXT = 2 };
/* Whole lines after a function vary its distance from its neighbours. */
enum { MOST_EXTRA_LINES = 3 };
/* Not all can be placed: C's functions, and those that ask for a whole line. */
enum { LEAST_PLACED_PERCENT = 80 };

static uint32_t get_word(const char *bytes)
{
    uint32_t word;
    memcpy(&word, bytes, sizeof word);
    return le32toh(word);
}

static void put_word(char *bytes, uint32_t value)
{
    uint32_t word = htole32(value);
    memcpy(bytes, &word, sizeof word);
}

void go_padding_init(struct go_padding *padding, const struct strlist *functions, uint64_t seed,
                     int layout)
{
    *padding = (struct go_padding){.functions = functions, .seed = seed, .layout = layout};
    for (size_t i = 0; i < functions->count; i++)
        strmap_put(&padding->by_name, functions->items[i], i);
}

void go_padding_release(struct go_padding *padding)
{
    strmap_release(&padding->by_name);
}

static uint32_t place_of(const struct go_padding *padding, const char *name)
{
    size_t place = script_place(name, padding->seed, padding->layout);
    return (uint32_t)(place - place % FUNCTION_ALIGNMENT);
}

/* A function at the start of a line is aligned there, so a misplaced one misplaces few others. */
static void pad_function(const struct go_padding *padding, char *symbol, size_t index)
{
    const char *name = padding->functions->items[index];
    uint32_t start = get_word(symbol + SYMBOL_ALIGNMENT) < LINE_BYTES ? place_of(padding, name) : 0;
    if (!start && get_word(symbol + SYMBOL_ALIGNMENT) < LINE_BYTES)
        put_word(symbol + SYMBOL_ALIGNMENT, LINE_BYTES);
    if (index + 1 == padding->functions->count)
        return;
    uint32_t size = get_word(symbol + SYMBOL_SIZE);
    size += (place_of(padding, padding->functions->items[index + 1]) - start - size) % LINE_BYTES;
    uint64_t draw =
        random_derive(random_derive(~padding->seed, (uint64_t)padding->layout), text_hash(name));
    put_word(symbol + SYMBOL_SIZE, size + LINE_BYTES * (uint32_t)(draw % (MOST_EXTRA_LINES + 1)));
}

static void pad_object(const struct go_padding *padding, char *object, size_t size)
{
    size_t end = size < HEADER_BYTES ? 0 : get_word(object + HEADER_REFERENCES);
    if (!end || end > size)
        return;
    for (size_t at = get_word(object + HEADER_DEFINITIONS); at + SYMBOL_BYTES <= end;
         at += SYMBOL_BYTES) {
        char *symbol = object + at;
        size_t length = get_word(symbol + SYMBOL_NAME_LENGTH), index = 0;
        size_t name_at = get_word(symbol + SYMBOL_NAME);
        if ((symbol[SYMBOL_TYPE] != TYPE_TEXT && symbol[SYMBOL_TYPE] != TYPE_FIPS_TEXT) ||
            name_at > size || length > size - name_at)
            continue;
        /* The linker marks the names of those that keep to the assembler's calling convention. */
        bool abi0 = !symbol[SYMBOL_ABI] && !symbol[SYMBOL_ABI + 1];
        char *name = str_format("%.*s%s", (int)length, object + name_at, abi0 ? ".abi0" : "");
        if (strmap_get(&padding->by_name, name, &index))
            pad_function(padding, symbol, index);
        free(name);
    }
}

/* The members of an archive, but for the compiler's summary, are objects. */
static void pad_archive(const struct go_padding *padding, char *archive, size_t archive_size)
{
    struct ar_hdr member;
    for (size_t at = SARMAG; at + sizeof member <= archive_size;) {
        memcpy(&member, archive + at, sizeof member);
        at += sizeof member;
        member.ar_fmag[0] = '\0';
        size_t size = strtoul(member.ar_size, NULL, 10);
        if (size > archive_size - at)
            break;
        char *contents = archive + at;
        char *found = text_starts_with(member.ar_name, "__.PKGDEF")
                          ? NULL
                          : memmem(contents, size, object_start, sizeof object_start - 1);
        char *object = found ? found + strlen(TEXT_HEADER_END) : NULL;
        if (object)
            pad_object(padding, object, size - (size_t)(object - contents));
        at += size + size % 2;
    }
}

/* Packages are large and the edits few, so the kernel copies, and only those pages are touched. */
int go_padding_copy(const struct go_padding *padding, const char *from, const char *to,
                    struct error *err)
{
    int source = open(from, O_RDONLY | O_CLOEXEC);
    int copy = open(to, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0644);
    size_t size = 0;
    ssize_t copied = 0;
    while ((copied = copy_file_range(source, NULL, copy, NULL, INT_MAX, 0)) > 0)
        size += (size_t)copied;
    char *archive =
        copied < 0 ? MAP_FAILED : mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, copy, 0);
    int status = archive == MAP_FAILED ? error_errno(err, "cannot copy %s to %s", from, to) : 0;
    if (!status) {
        pad_archive(padding, archive, size);
        munmap(archive, size);
    }
    if (source >= 0)
        close(source);
    if (copy >= 0)
        close(copy);
    return status;
}

bool go_padding_took_effect(const struct go_padding *padding, const char *path)
{
    struct elf elf;
    if (!elf_open(&elf, path))
        return false;
    size_t count = 0, placed = 0;
    struct elf_function *functions = elf_functions(&elf, &count);
    for (size_t i = 0; i < count; i++)
        placed += functions[i].address % LINE_BYTES == place_of(padding, functions[i].name);
    free(functions);
    elf_close(&elf);
    return 100 * placed > LEAST_PLACED_PERCENT * count;
}
