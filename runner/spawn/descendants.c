#include "runner/spawn/descendants.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/file.h"

static long parent_of(const char *pid)
{
    struct error ignored;
    struct buf stat = {0};
    char *path = str_format("/proc/%s/stat", pid);
    /* "PID (NAME) S PARENT ...", where NAME may hold anything. */
    const char *name_end = file_read(path, &stat, &ignored) ? NULL : strrchr(buf_text(&stat), ')');
    long parent = name_end && strlen(name_end) > 4 ? strtol(name_end + 4, NULL, 10) : 0;
    free(path);
    buf_release(&stat);
    return parent;
}

/* Returns how many there were. */
static int end_children(void)
{
    int ended = 0;
    struct strlist names = {0};
    dir_list("/proc", &names);
    for (size_t i = 0; i < names.count; i++) {
        pid_t pid = (pid_t)strtol(names.items[i], NULL, 10);
        if (pid > 0 && parent_of(names.items[i]) == getpid() && kill(pid, SIGKILL) == 0)
            ended += waitpid(pid, NULL, 0) == pid;
    }
    strlist_release(&names);
    return ended;
}

int descendants_watch(void)
{
    sigset_t exits;
    sigemptyset(&exits);
    sigaddset(&exits, SIGCHLD);
    return signalfd(-1, &exits, SFD_CLOEXEC);
}

void descendants_end(void)
{
    /* Each generation becomes ours as its parents die. */
    for (pid_t found; (found = waitpid(-1, NULL, WNOHANG)) >= 0;)
        if (found == 0 && end_children() == 0)
            return;
}
