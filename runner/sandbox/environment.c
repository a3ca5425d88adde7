#include "runner/sandbox/environment.h"

#include <stdlib.h>

#include "common/process.h"
#include "runner/build/machine.h"
#include "runner/sandbox/sandbox.h"

#define SYSTEM_SEARCH_PATH "/usr/local/bin:/usr/bin:/bin"

static const char *const harmless[] = {"LANG", "LC_ALL", "TZ", "LD_LIBRARY_PATH", "COMPILER_PATH"};
static const char *const proxies[] = {"http_proxy", "https_proxy", "no_proxy",
                                      "HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY"};

/* Where a toolchain lives, and where it looks in the home folder if it is not told. */
static const struct {
    const char *name, *in_home;
} roots[] = {{"RUSTUP_HOME", ".rustup"},
             {"PYENV_ROOT", ".pyenv"},
             {"JAVA_HOME", NULL},
             {"GOROOT", NULL},
             {"VIRTUAL_ENV", NULL}};

static void pass(struct strlist *env, const char *name)
{
    const char *value = getenv(name);
    if (value)
        strlist_adopt(env, str_format("%s=%s", name, value));
}

static void split_variable(struct strlist *parts, const char *name, char separator)
{
    const char *value = getenv(name);
    if (value)
        strlist_split(parts, value, strlen(value), separator);
}

char *environment_search_path(const struct view_plan *plan)
{
    struct strlist dirs = {0};
    struct buf path = {0};
    split_variable(&dirs, "PATH", ':');
    for (size_t i = 0; i < dirs.count; i++)
        if (view_shows(plan, dirs.items[i]))
            buf_printf(&path, "%s%s", path.size ? ":" : "", dirs.items[i]);
    if (!path.size)
        buf_puts(&path, SYSTEM_SEARCH_PATH);
    strlist_release(&dirs);
    return buf_take(&path);
}

static void add_roots(struct strlist *env, const struct view_plan *plan)
{
    const char *home = getenv("HOME");
    for (size_t i = 0; i < COUNT_OF(roots); i++) {
        char *root = str_copy(getenv(roots[i].name));
        if (!root && home && roots[i].in_home)
            root = str_format("%s/%s", home, roots[i].in_home);
        if (root && view_shows(plan, root))
            strlist_adopt(env, str_format("%s=%s", roots[i].name, root));
        free(root);
    }
}

void environment_fill(struct strlist *env, const struct view_plan *plan)
{
    char *search_path = environment_search_path(plan);
    strlist_adopt(env, str_format("PATH=%s", search_path));
    ADD_WORDS(env, "HOME=" SANDBOX_HOME, "TMPDIR=" SANDBOX_TMP);
    for (size_t i = 0; i < COUNT_OF(harmless); i++)
        pass(env, harmless[i]);
    for (const char *const *name = machine_variables; *name; name++)
        pass(env, *name);
    add_roots(env, plan);
    struct strlist named = {0};
    split_variable(&named, "TARE_SANDBOX_ENV", ',');
    for (size_t i = 0; i < named.count; i++)
        pass(env, named.items[i]);
    strlist_release(&named);
    free(search_path);
}

void environment_add_proxies(struct strlist *env)
{
    for (size_t i = 0; i < COUNT_OF(proxies); i++) {
        const char *value = getenv(proxies[i]);
        /* One with a password must be asked for by name. */
        if (value && !strchr(value, '@'))
            pass(env, proxies[i]);
    }
}
