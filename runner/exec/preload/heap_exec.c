/* Keeps this library first in the LD_PRELOAD of every program that is started, also after
 * `LD_PRELOAD=libjemalloc.so ./bench` or `env -i`. These may run after vfork, so the new
 * environment lies on the stack. */
#include <alloca.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "runner/exec/preload/heap.h"

#define PRELOAD "LD_PRELOAD="

static bool is_preload(const char *entry)
{
    return strncmp(entry, PRELOAD, strlen(PRELOAD)) == 0;
}

/* What the environment preloads, and the number of its entries. */
static const char *preloaded_by(char *const *env, size_t *count)
{
    const char *list = "";
    for (*count = 0; env && env[*count]; ++*count)
        if (is_preload(env[*count]))
            list = env[*count] + strlen(PRELOAD);
    return list;
}

static size_t room_for(char *const *env)
{
    size_t count = 0, list_bytes = strlen(preloaded_by(env, &count));
    return (count + 2) * sizeof *env + sizeof PRELOAD + 1 + list_bytes +
           (heap_library_path ? strlen(heap_library_path) : 0);
}

static char *const *mend(char *const *env, char **room, size_t room_bytes)
{
    size_t count = 0, kept = 0;
    const char *list = preloaded_by(env, &count);
    if (!heap_library_path || strncmp(list, heap_library_path, strlen(heap_library_path)) == 0)
        return env;
    for (size_t i = 0; i < count; i++)
        if (!is_preload(env[i]))
            room[kept++] = env[i];
    room[kept] = (char *)(room + count + 2);
    room[kept + 1] = NULL;
    snprintf(room[kept], room_bytes - (count + 2) * sizeof *env, PRELOAD "%s%s%s",
             heap_library_path, *list ? ":" : "", list);
    return room;
}

#define MENDED(env) mend(env, (char **)alloca(room_for(env)), room_for(env))

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's names are reserved
EXPORTED int execve(const char *path, char *const argv[], char *const env[])
{
    char *const *mended = MENDED(env);
    return NEXT(execve)(path, argv, mended);
}

EXPORTED int execvpe(const char *file, char *const argv[], char *const env[])
{
    char *const *mended = MENDED(env);
    return NEXT(execvpe)(file, argv, mended);
}

EXPORTED int execv(const char *path, char *const argv[])
{
    return execve(path, argv, environ);
}

EXPORTED int execvp(const char *file, char *const argv[])
{
    return execvpe(file, argv, environ);
}

EXPORTED int posix_spawn(pid_t *pid, const char *path, const posix_spawn_file_actions_t *actions,
                         const posix_spawnattr_t *attributes, char *const argv[], char *const env[])
{
    char *const *mended = MENDED(env);
    return NEXT(posix_spawn)(pid, path, actions, attributes, argv, mended);
}

EXPORTED int posix_spawnp(pid_t *pid, const char *file, const posix_spawn_file_actions_t *actions,
                          const posix_spawnattr_t *attributes, char *const argv[],
                          char *const env[])
{
    char *const *mended = MENDED(env);
    return NEXT(posix_spawnp)(pid, file, actions, attributes, argv, mended);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
