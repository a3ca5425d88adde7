#include "runner/build/variables.h"

#include <ctype.h>
#include <stdlib.h>
#include <unistd.h>

#include "common/base/file.h"
#include "common/base/strmap.h"
#include "common/base/text.h"

enum { LONGEST_NAME = 64 };

/* A build never sees our value of these. */
static const char *const replaced[] = {"_",         "PWD",    "OLDPWD",    "TMPDIR",
                                       "MAKEFLAGS", "MFLAGS", "MAKELEVEL", NULL};

// clang-format off
static const char *const volatile_globs[] = {
    /* shells, terminals and desktops */
    "SHLVL", "PS[0-4]", "PROMPT*", "HIST*", "COLUMNS", "LINES", "TERM", "TERM_*", "TERMCAP",
    "COLORTERM", "COLORFGBG", "NO_COLOR", "LS_COLORS", "PAGER", "LESS*", "EDITOR", "VISUAL",
    "*DISPLAY", "XAUTHORITY", "WINDOW", "WINDOWID", "STY", "TMUX*", "ZELLIJ*", "SSH_*", "GPG_*",
    "SUDO_*", "DBUS_*", "XDG_SE*", "XDG_VTNR", "XDG_RUNTIME_DIR", "VSCODE_*", "KITTY_*",
    "ALACRITTY_*", "WEZTERM_*", "KONSOLE_*", "GNOME_*", "GIO_*", "WT_*", "WSL_INTEROP", "DIRENV_*",
    "STARSHIP_*", "ATUIN_*", "__MISE_*", "JOURNAL_STREAM", "MEMORY_PRESSURE_*", "HOSTNAME",
    "GIT_AUTHOR_*", "GIT_COMMITTER_*", "GIT_PREFIX", "GIT_DIR", "GIT_INDEX_FILE", "GIT_WORK_TREE",
    /* CI systems and batch queues */
    "CI_*", "GITHUB_*", "ACTIONS_*", "RUNNER_*", "INPUT_*", "GITLAB_*", "GITEA_*", "FORGEJO_*",
    "BUILDKITE_*", "CIRCLE_*", "TRAVIS_*", "DRONE_*", "CIRRUS_*", "BITBUCKET_*", "CODEBUILD_*",
    "SEMAPHORE_*", "APPVEYOR_*", "TEAMCITY_*", "JENKINS_*", "HUDSON_*", "GERRIT_*", "JOB_*",
    "CHANGE_*", "RUN_*_URL", "BUILD_NUMBER", "BUILD_TAG", "BUILD_URL", "BUILD_DISPLAY_NAME",
    "BUILD_BUILD*", "BUILD_SOURCE*", "BUILD_REQUESTED*", "BUILD_REASON", "BUILD_VCS_*", "SYSTEM_*ID",
    "SYSTEM_PULLREQUEST_*", "SYSTEM_*TIME", "AGENT_*", "BRANCH_NAME", "STAGE_NAME", "NODE_NAME",
    "EXECUTOR_NUMBER", "GIT_*COMMIT", "GIT_*BRANCH", "SLURM*", "PBS_*", "KUBERNETES_*",
    "TRACEPARENT",
    /* ids and credentials of any system */
    "*_ID", "*_PID", "*_UUID", "*_SOCK", "*_SESSION", "*_TOKEN", "*_SECRET", "*_PASSWORD",
    "*_ACCESS_KEY", "*_API_KEY", "TARE_*", NULL};
// clang-format on

static const char *const search_paths[] = {"*PATH", "PERL5LIB", "PERLLIB", "RUBYLIB", NULL};
static const char *const cargo_dirs[] = {"CARGO_TARGET_DIR", "CARGO_BUILD_TARGET_DIR",
                                         "CARGO_BUILD_BUILD_DIR"};

void variables_append_stable(struct buf *text)
{
    struct strlist stable = {0};
    for (char **entry = environ; *entry; entry++) {
        char *name = str_slice(*entry, strcspn(*entry, "="));
        if (!text_matches_any(replaced, name) && !text_matches_any(volatile_globs, name))
            strlist_add(&stable, *entry);
        free(name);
    }
    strlist_sort_unique(&stable);
    for (size_t i = 0; i < stable.count; i++)
        buf_append(text, stable.items[i], strlen(stable.items[i]) + 1);
    strlist_release(&stable);
}

void variables_find_volatile(const char *text, size_t size, struct strlist *names)
{
    struct strmap tried = {0};
    for (size_t start = 0, end = 0; start < size; start = ++end) {
        bool upper_case = true;
        for (; end < size && (isalnum((unsigned char)text[end]) || text[end] == '_'); end++)
            upper_case &= !islower((unsigned char)text[end]);
        if (!upper_case || end - start < 3 || end - start > LONGEST_NAME ||
            isdigit((unsigned char)text[start]))
            continue;
        char *name = str_slice(text + start, end - start);
        if (!strmap_get(&tried, name, NULL) && text_matches_any(volatile_globs, name))
            strlist_add(names, name);
        strmap_put(&tried, name, 0);
        free(name);
    }
    strmap_release(&tried);
}

/* Whether `list` sets or removes the variable. */
static bool find_value(const struct strlist *list, const char *name, const char **value)
{
    size_t length = strlen(name);
    for (size_t i = list->count; i-- > 0;) {
        const char *entry = list->items[i];
        if (strcspn(entry, "=") == length && text_starts_with(entry, name)) {
            *value = entry[length] ? entry + length + 1 : NULL;
            return true;
        }
    }
    return false;
}

const char *variables_get(const struct strlist *changes, const char *name)
{
    const char *value = NULL;
    return find_value(changes, name, &value) ? value : getenv(name);
}

static void add_setting(struct strlist *changes, const char *name, const char *value,
                        const struct strlist *confined)
{
    /* TOKEN=$TOKEN must not carry a variable of ours into a sandbox. */
    const char *old = confined ? NULL : variables_get(changes, name);
    if (confined && !find_value(changes, name, &old))
        find_value(confined, name, &old);
    char *bare = str_format("$%s", name), *braced = str_format("${%s}", name);
    struct buf change = {0};
    buf_printf(&change, "%s=", name);
    size_t start = change.size;
    for (const char *separator = ""; value;) {
        const char *colon = strchr(value, ':');
        char *part = str_slice(value, strcspn(value, ":"));
        bool is_self = text_equal(part, bare) || text_equal(part, braced);
        if (!is_self || (old && *old))
            buf_printf(&change, "%s%s", separator, is_self ? old : part);
        separator = is_self && change.size == start ? "" : ":";
        value = colon ? colon + 1 : NULL;
        free(part);
    }
    strlist_adopt(changes, buf_take(&change));
    free(bare);
    free(braced);
}

void variables_add_settings(struct strlist *changes, const struct strlist *settings,
                            const struct strlist *confined)
{
    for (size_t i = 0; i < settings->count; i++) {
        char *name = str_slice(settings->items[i], strcspn(settings->items[i], "="));
        add_setting(changes, name, settings->items[i] + strlen(name) + 1, confined);
        free(name);
    }
}

/* The caller frees it. NULL if `dir` is not in the clone, or the checkout has no such place. */
static char *same_place(const char *dir, const char *clone_dir, const char *checkout)
{
    char *real = *dir == '/' ? realpath(dir, NULL) : NULL;
    const char *below = path_below(real ? real : dir, clone_dir);
    char *place = below ? str_format("%s%s%s", checkout, *below ? "/" : "", below) : NULL;
    free(real);
    if (place && file_exists(place))
        return place;
    free(place);
    return NULL;
}

static void redirect_list(struct strlist *changes, const char *name, const char *list,
                          const char *clone_dir, const char *checkout)
{
    struct buf change = {0};
    bool differs = false;
    buf_puts(&change, name);
    for (char separator = '='; list; separator = ':') {
        const char *colon = strchr(list, ':');
        char *dir = str_slice(list, strcspn(list, ":"));
        char *place = same_place(dir, clone_dir, checkout);
        buf_printf(&change, "%c%s", separator, place ? place : dir);
        differs |= place != NULL;
        list = colon ? colon + 1 : NULL;
        free(place);
        free(dir);
    }
    if (differs)
        strlist_add(changes, change.data);
    buf_release(&change);
}

void variables_redirect(struct strlist *changes, const char *clone_dir, const char *checkout)
{
    for (char **entry = environ; *entry && clone_dir; entry++) {
        char *name = str_slice(*entry, strcspn(*entry, "="));
        if (text_matches_any(search_paths, name))
            redirect_list(changes, name, variables_get(changes, name), clone_dir, checkout);
        free(name);
    }
    for (size_t i = 0; i < COUNT_OF(cargo_dirs); i++) {
        const char *dir = variables_get(changes, cargo_dirs[i]);
        if (dir && (*dir == '/' || text_starts_with(dir, "..")))
            strlist_adopt(changes, str_format("%s=%s/target", cargo_dirs[i], checkout));
    }
}
