#include "runner/build/input_files.h"

#include <inttypes.h>
#include <stdlib.h>

#include "common/base/crypto.h"
#include "common/base/file.h"
#include "common/base/text.h"
#include "runner/build/variables.h"

/* Larger files, such as compilers, are compared by their size and time. */
#define HASHED_BYTES (4 * MIB)

static char *stamp_of(const char *path)
{
    struct stat info;
    if (stat(path, &info) || !S_ISREG(info.st_mode))
        return str_copy("");
    return str_format("%ju %jd %" PRId64 " %" PRId64, (uintmax_t)info.st_ino,
                      (intmax_t)info.st_size, file_time_ns(info.st_mtim),
                      file_time_ns(info.st_ctim));
}

static void append_names(struct buf *text, const char *dir)
{
    struct strlist names = {0};
    dir_list(dir, &names);
    for (size_t i = 0; i < names.count; i++)
        if (!text_equal(names.items[i], "__pycache__"))
            buf_printf(text, "%s/", names.items[i]);
    strlist_release(&names);
}

/* It survives a new machine that has the same packages, as a CI's cache must. */
static char *digest_of(enum input_kind kind, const char *path)
{
    struct error ignored;
    struct stat info;
    if (stat(path, &info))
        return str_copy(INPUT_MISSING);
    struct buf text = {.limit = kind == INPUT_OUTPUT || S_ISDIR(info.st_mode) ? 0 : HASHED_BYTES};
    if (S_ISDIR(info.st_mode) && kind == INPUT_LISTED)
        append_names(&text, path);
    if (S_ISREG(info.st_mode) && file_read_regular(path, &text, &ignored))
        buf_printf(&text, "%jd %" PRId64, (intmax_t)info.st_size, file_time_ns(info.st_mtim));
    char hash[CRYPTO_HEX_SIZE], *real = realpath(path, NULL);
    crypto_sha256(buf_text(&text), text.size, hash);
    char *digest = str_format("%o %.32s %s", info.st_mode & (S_IFMT | S_IXUSR), hash,
                              real && !text_equal(real, path) ? real : "");
    buf_release(&text);
    free(real);
    return digest;
}

void input_append(struct buf *reply, enum input_kind kind, const char *name, const char *stamp,
                  const char *digest)
{
    buf_printf(reply, "%c%c%s%c%s%c%s%c", kind, '\0', name, '\0', stamp, '\0', digest, '\0');
}

static bool is_as_seen(const char *path, const char *seen)
{
    struct stat info;
    if (stat(path, &info))
        return text_equal(seen, INPUT_MISSING);
    char *now = str_format("%jd %" PRId64, (intmax_t)info.st_size, file_time_ns(info.st_mtim));
    bool same = S_ISREG(info.st_mode) ? text_equal(seen, now) : !text_equal(seen, INPUT_MISSING);
    free(now);
    return same;
}

static void describe_file(struct buf *reply, enum input_kind kind, const char *path,
                          const char *seen, const char *earlier)
{
    char *stamp = stamp_of(path);
    bool known =
        kind != INPUT_OUTPUT && text_starts_with(earlier, stamp) && earlier[strlen(stamp)] == '\n';
    char *digest = known ? str_copy(earlier + strlen(stamp) + 1) : digest_of(kind, path);
    bool temporary = kind == INPUT_OUTPUT && text_equal(digest, INPUT_MISSING);
    if (kind != INPUT_OUTPUT && !is_as_seen(path, seen))
        input_append(reply, kind, path, "", "changed during the build");
    else if (!temporary)
        input_append(reply, kind, path, stamp, digest);
    free(stamp);
    free(digest);
}

static void find_variables(struct strlist *names, const char *path, const char *checkout)
{
    struct error ignored;
    struct buf text = {.limit = HASHED_BYTES};
    /* Installed programs and libraries mention many variables that they do not use. */
    if (file_read_regular(path, &text, &ignored) == 0 &&
        (path_below(path, checkout) || !memchr(buf_text(&text), '\0', text.size)))
        variables_find_volatile(buf_text(&text), text.size, names);
    buf_release(&text);
}

static bool is_absent(const char *checkout, const char *name)
{
    char *path = str_format("%s/%s", checkout, name);
    bool absent = !file_exists(path);
    free(path);
    return absent;
}

int input_files_describe(struct helper_state *state, char *const *words, struct buf *reply,
                         struct error *err)
{
    (void)state, (void)err;
    struct strlist variables = {0};
    for (char *const *input = words + 1; *input; input += INPUT_FIELDS) {
        enum input_kind kind = (enum input_kind)input[0][0];
        if (kind == INPUT_VARIABLE)
            find_variables(&variables, input[1], words[0]);
        else if (kind != INPUT_ABSENT)
            describe_file(reply, kind, input[1], input[2], input[3]);
        else if (is_absent(words[0], input[1]))
            input_append(reply, kind, input[1], "", "");
    }
    strlist_sort_unique(&variables);
    for (size_t i = 0; i < variables.count; i++)
        input_append(reply, INPUT_VARIABLE, variables.items[i], "", "");
    strlist_release(&variables);
    return 0;
}

static bool is_unchanged(enum input_kind kind, const char *path, const char *stamp,
                         const char *digest)
{
    char *stamp_now = *stamp ? stamp_of(path) : NULL;
    char *digest_now = text_equal(stamp, stamp_now) ? NULL : digest_of(kind, path);
    bool same = !digest_now || text_equal(digest, digest_now);
    free(stamp_now);
    free(digest_now);
    return same;
}

int input_files_check(struct helper_state *state, char *const *words, struct buf *reply,
                      struct error *err)
{
    (void)state, (void)reply;
    for (char *const *input = words + 1; *input; input += INPUT_FIELDS) {
        enum input_kind kind = (enum input_kind)input[0][0];
        if (kind == INPUT_ABSENT && !is_absent(words[0], input[1]))
            return error_set(err, ERROR_INPUT, "%s is new", input[1]);
        if (kind != INPUT_ABSENT && !is_unchanged(kind, input[1], input[2], input[3]))
            return error_set(err, ERROR_INPUT, "%s has changed", input[1]);
    }
    return 0;
}
