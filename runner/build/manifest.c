#include "runner/build/manifest.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/base/crypto.h"
#include "common/base/file.h"
#include "runner/layouts/go.h"

/* Times count in whole seconds, which survive being packed for a CI's cache. */
static void add_file(const char *path, const struct stat *info, void *context)
{
    char *hash = context;
    if (!S_ISREG(info->st_mode))
        return;
    time_t changed = strstr(path, "/" GO_PACKAGES_DIR "/") ? 0 : info->st_mtime;
    char *entry =
        str_format("%s %lld %lld %s", hash, (long long)info->st_size, (long long)changed, path);
    crypto_sha256(entry, strlen(entry), hash);
    free(entry);
}

static void hash_files(const char *side_dir, char hash[CRYPTO_HEX_SIZE])
{
    static const char *const parts[] = {"src", "links"};
    crypto_sha256("", 0, hash);
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        char *dir = str_format("%s/%s", side_dir, parts[i]);
        dir_walk(dir, add_file, hash);
        free(dir);
    }
}

void manifest_write(const char *build_dir, const char *side_dir)
{
    struct error ignored;
    char hash[CRYPTO_HEX_SIZE], *path = str_format("%s/manifest", build_dir);
    hash_files(side_dir, hash);
    file_write(path, hash, strlen(hash), 0644, &ignored);
    free(path);
}

bool manifest_matches(const char *build_dir, const char *side_dir)
{
    struct error ignored;
    struct buf stored = {0};
    char hash[CRYPTO_HEX_SIZE] = "", *path = str_format("%s/manifest", build_dir);
    if (file_read_regular(path, &stored, &ignored) == 0)
        hash_files(side_dir, hash);
    bool matches = *hash && strcmp(hash, buf_text(&stored)) == 0;
    buf_release(&stored);
    free(path);
    return matches;
}

bool manifest_consume(const char *build_dir, const char *side_dir)
{
    char *path = str_format("%s/manifest", build_dir);
    bool matches = manifest_matches(build_dir, side_dir);
    bool removed = unlink(path) == 0;
    free(path);
    return matches && removed;
}
