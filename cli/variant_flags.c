#include "cli/variant_flags.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/text.h"
#include "runner/compare/variant_file.h"
#include "runner/source/source.h"

#define PLAIN_BASELINE "base"
#define SHORT_HASH_LENGTH 12

void variant_flags_init(struct variant_flags *flags)
{
    *flags = (struct variant_flags){
        .flags = {
            {"--variant", "NAME=PATCH_OR_REV", FLAG_LIST, &flags->words,
             "a column of one table, on its own against BASE; may be repeated"},
            {"--variants", "FILE", FLAG_TEXT, &flags->file,
             "columns that may have their own build or environment, in YAML"},
        }};
}

void variant_flags_release(struct variant_flags *flags)
{
    strlist_release(&flags->words);
}

bool variant_flags_given(const struct variant_flags *flags)
{
    return flags->file || flags->words.count;
}

static bool is_taken(const struct strlist *words, const char *name)
{
    for (size_t i = 0; i < words->count; i++)
        if (strcspn(words->items[i], "=") == strlen(name) &&
            text_starts_with(words->items[i], name))
            return true;
    return false;
}

/* The caller frees it. */
static char *baseline_name(const struct strlist *words, const char *base)
{
    char *name = base ? str_copy(base) : source_default_branch(&(struct git){.dir = "."});
    if (name && strspn(name, "0123456789abcdef") == strlen(name) &&
        strlen(name) > SHORT_HASH_LENGTH)
        name[SHORT_HASH_LENGTH] = '\0';
    if (name && *name && strlen(name) <= VARIANT_NAME_BYTES && !is_taken(words, name))
        return name;
    free(name);
    return str_copy(PLAIN_BASELINE);
}

int variant_flags_read(const struct variant_flags *flags, const char *base,
                       struct variants *variants, struct error *err)
{
    char *name = flags->file ? NULL : baseline_name(&flags->words, base);
    bool failed =
        name ? !variants_add(variants, name, err) : variants_read_file(variants, flags->file, err);
    free(name);
    for (size_t i = 0; i < flags->words.count && !failed; i++)
        if (variants_read_word(variants, flags->words.items[i], err))
            failed = error_wrap(err, "--variant");
    return failed ? -1 : 0;
}

void variant_flags_append(struct buf *line, const struct variant_flags *flags)
{
    if (flags->file) {
        buf_puts(line, " --variants ");
        text_append_quoted(line, flags->file);
    }
    for (size_t i = 0; i < flags->words.count; i++) {
        buf_puts(line, " --variant ");
        text_append_quoted(line, flags->words.items[i]);
    }
}
