#include "runner/measure/heap_file.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

#include "common/base/clock.h"
#include "common/base/file.h"

enum { SETTLE_MS = 20, MOST_SETTLES = 25 };

/* Returns the descriptor, or -1 with `err`. */
static int open_counts(const char *library, int flags, struct error *err)
{
    char *path = str_format("%s" HEAP_COUNTS_SUFFIX, library);
    int fd = open(path, flags | O_CLOEXEC | O_NONBLOCK | O_NOFOLLOW, 0600);
    if (fd < 0)
        error_errno(err, "cannot open %s, where its allocations are counted", path);
    free(path);
    return fd;
}

/* A service may run as another user, so all can write the counts; but the folder cannot be listed,
 * and the library's name is random. */
int heap_file_create(struct helper_state *state, char *const *words, struct buf *reply,
                     struct error *err)
{
    (void)state, (void)reply;
    const char *library = words[0];
    char *dir = str_slice(library, (size_t)(strrchr(library, '/') - library));
    int fd = -1, status = mkdir(dir, 0700) ? error_errno(err, "cannot make %s", dir) : 0;
    if (status ||
        file_write(library, heap_library, (size_t)(heap_library_end - heap_library), 0755, err) ||
        (fd = open_counts(library, O_RDWR | O_CREAT | O_EXCL, err)) < 0)
        status = -1;
    else if (ftruncate(fd, sizeof(struct heap_counts)) || fchmod(fd, 0666) ||
             chmod(library, 0755) || chmod(dir, 0711))
        status = error_errno(err, "cannot prepare %s", dir);
    if (fd >= 0)
        close(fd);
    free(dir);
    return status;
}

int heap_file_begin(struct helper_state *state, char *const *words, struct buf *reply,
                    struct error *err)
{
    (void)state, (void)reply;
    int fd = open_counts(words[0], O_WRONLY, err);
    if (fd < 0)
        return -1;
    struct heap_counts *fresh = mem_new(1, sizeof *fresh);
    fresh->mode = (int)strtol(words[1], NULL, 10);
    int status = file_write_all(fd, fresh, offsetof(struct heap_counts, files))
                     ? error_errno(err, "cannot start counting allocations")
                     : 0;
    free(fresh);
    close(fd);
    return status;
}

struct heap_counts *heap_file_load(const char *library, size_t size_bytes, struct error *err)
{
    int fd = open_counts(library, O_RDONLY, err);
    if (fd < 0)
        return NULL;
    struct heap_counts *counts = mem_new(1, sizeof *counts);
    bool whole = read(fd, counts, size_bytes) == (ssize_t)size_bytes;
    close(fd);
    for (size_t i = 0; i < HEAP_MOST_FILES; i++)
        counts->files[i].path[HEAP_PATH_BYTES - 1] = '\0';
    if (whole)
        return counts;
    free(counts);
    error_set(err, ERROR_SYSTEM, "the file in which its allocations are counted is cut short");
    return NULL;
}

int heap_file_settle(struct helper_state *state, char *const *words, struct buf *reply,
                     struct error *err)
{
    (void)state, (void)reply;
    uint64_t calls = UINT64_MAX, before = 0;
    for (int waits = 0; calls != before && waits < MOST_SETTLES; waits++) {
        clock_sleep_ms(waits ? SETTLE_MS : 0);
        struct heap_counts *counts =
            heap_file_load(words[0], offsetof(struct heap_counts, files), err);
        if (!counts)
            return -1;
        before = calls;
        calls = counts->figures[0][HEAP_CALLS];
        free(counts);
    }
    return 0;
}

bool heap_file_has_program(const struct heap_counts *counts)
{
    for (size_t i = 0; i < HEAP_MOST_FILES; i++)
        if ((counts->files[i].flags & (HEAP_RAN | HEAP_SHELL)) == HEAP_RAN)
            return true;
    return false;
}

int heap_file_read(struct helper_state *state, char *const *words, struct buf *reply,
                   struct error *err)
{
    (void)state;
    struct heap_counts *counts = heap_file_load(words[0], offsetof(struct heap_counts, sites), err);
    if (!counts)
        return -1;
    for (int i = 0; i < HEAP_FIGURES; i++)
        buf_printf(reply, "%" PRIu64 "\n", counts->figures[!heap_file_has_program(counts)][i]);
    free(counts);
    return 0;
}
