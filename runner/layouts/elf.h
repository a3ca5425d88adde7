/* The little that Tare reads of ELF files. Only the machine's own class and byte order count. */
#ifndef TARE_RUNNER_LAYOUTS_ELF_H
#define TARE_RUNNER_LAYOUTS_ELF_H

#include <stdint.h>

#include "common/base/crypto.h"

/* A program or shared library, mapped privately into memory. */
struct elf {
    char *bytes;
    size_t size;
};

struct elf_function {
    const char *name; /* points into the file */
    uint64_t address, size;
    const unsigned char *code;
};

/* Returns false for any other file. */
bool elf_open(struct elf *elf, const char *path);
void elf_close(struct elf *elf);
/* The functions of its symbol table, by rising address. The caller frees them. */
struct elf_function *elf_functions(const struct elf *elf, size_t *count);
/* Whether it loads something at `address`, which is code or is data as `code` says. */
bool elf_loads(const struct elf *elf, uint64_t address, bool code);

/* Whether it names a dynamic loader, as a static program does not. */
bool elf_has_interpreter(const struct elf *elf);

/* A hash of what a program or shared library loads into memory, which stripping and a new build ID
 * leave alone. Returns false for any other file. */
bool elf_fingerprint(const char *path, char hash[CRYPTO_HEX_SIZE]);
/* The same for its machine code alone. */
bool elf_code_hash(const char *path, char hash[CRYPTO_HEX_SIZE]);
/* Zeroes the build ID in the contents of a file, if it is ELF and has one. */
void elf_blank_build_id(char *bytes, size_t size);

#endif
