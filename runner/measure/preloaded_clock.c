#include "runner/measure/preloaded_clock.h"

#include <stdlib.h>
#include <sys/stat.h>

#include "common/base/crypto.h"
#include "common/base/file.h"
#include "runner/exec/file_calls.h"

enum { NAME_BYTES = 6 };

/* Its argument: the folder. A service may run as another user, so all can read it. Replies with
 * what is preloaded already. */
static int call_reset_clock(struct helper_state *state, char *const *words, struct buf *reply,
                            struct error *err)
{
    (void)state;
    const char *dir = words[0], *preloaded = getenv("LD_PRELOAD");
    char *library = str_format("%s/clock.so", dir), *clock = str_format("%s/clock", dir);
    size_t library_bytes = (size_t)(virtual_clock_library_end - virtual_clock_library);
    bool failed = false;
    if (mkdir(dir, 0700) == 0)
        failed = file_write(library, virtual_clock_library, library_bytes, 0755, err);
    failed = failed ||
             file_write(clock, &(struct virtual_clock){0}, sizeof(struct virtual_clock), 0644, err);
    if (!failed && (chmod(dir, 0755) || chmod(library, 0755) || chmod(clock, 0644)))
        failed = error_errno(err, "cannot open %s to other users", dir);
    buf_puts(reply, preloaded ? preloaded : "");
    free(library);
    free(clock);
    return failed ? -1 : 0;
}

int preloaded_clock_reset(struct preloaded_clock *clock, const struct workspace *workspace,
                          struct error *err)
{
    struct strlist *env = &clock->env;
    if (!clock->dir) {
        char name[2 * NAME_BYTES + 1];
        crypto_random_hex(name, NAME_BYTES);
        clock->dir = str_format("/tmp/tare-clock-%s", name);
        executor_remove_at_exit(workspace->build.executor, clock->dir);
    }
    struct buf preloaded = {0};
    int status =
        helper_run(workspace->build.helper, call_reset_clock, WORDS(clock->dir), &preloaded, err);
    const char *others = workspace->preload ? workspace->preload : buf_text(&preloaded);
    strlist_release(env);
    strlist_adopt(env,
                  str_format("LD_PRELOAD=%s%s%s/clock.so", others, *others ? ":" : "", clock->dir));
    strlist_adopt(env, str_format(VIRTUAL_CLOCK_VARIABLE "=%s/clock", clock->dir));
    buf_release(&preloaded);
    return status;
}

bool preloaded_clock_was_sped_up(const struct preloaded_clock *clock,
                                 const struct workspace *workspace)
{
    struct buf file = {0};
    struct error ignored;
    struct virtual_clock shared = {0};
    char *path = str_format("%s/clock", clock->dir);
    if (!helper_run(workspace->build.helper, call_read_file, WORDS(path), &file, &ignored) &&
        file.size == sizeof shared)
        memcpy(&shared, file.data, sizeof shared);
    free(path);
    buf_release(&file);
    return shared.was_sped_up;
}

void preloaded_clock_release(struct preloaded_clock *clock, const struct workspace *workspace)
{
    if (clock->dir)
        helper_succeeds(workspace->build.helper, call_remove_tree, WORDS(clock->dir));
    free(clock->dir);
    strlist_release(&clock->env);
    *clock = (struct preloaded_clock){0};
}
