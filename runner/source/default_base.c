/* Where a commit left the default branch. */
#include "runner/source/source.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/strlist.h"
#include "common/base/text.h"

/* A fork's own copy of the branch often lags behind the upstream's. */
static const char *const branch_prefixes[] = {"refs/remotes/origin/", "refs/remotes/upstream/",
                                              "refs/heads/"};

static void add_existing(const struct git *git, const char *branch, struct strlist *refs)
{
    for (size_t i = 0; i < COUNT_OF(branch_prefixes); i++) {
        struct error missing;
        char *ref = str_format("%s%s", branch_prefixes[i], branch);
        if (git_run(git, GIT_ARGS("show-ref", "--verify", "--quiet", ref), NULL, NULL, &missing) ==
            0)
            strlist_add(refs, ref);
        free(ref);
    }
}

static void add_target(const struct git *git, const char *pointer, const char *prefix,
                       struct strlist *refs)
{
    struct error missing;
    char *target = git_line(git, GIT_ARGS("symbolic-ref", "--quiet", pointer), &missing);
    if (target && text_starts_with(target, prefix))
        add_existing(git, target + strlen(prefix), refs);
    free(target);
}

static bool is_true(const struct git *git, const char *query)
{
    struct error ignored;
    char *answer = git_line(git, GIT_ARGS("rev-parse", query), &ignored);
    bool yes = text_equal(answer, "true");
    free(answer);
    return yes;
}

static int find_default_refs(const struct git *git, struct strlist *refs, struct error *err)
{
    add_target(git, "refs/remotes/origin/HEAD", "refs/remotes/origin/", refs);
    if (!refs->count && is_true(git, "--is-bare-repository"))
        add_target(git, "HEAD", "refs/heads/", refs);
    if (!refs->count) {
        add_existing(git, "main", refs);
        add_existing(git, "master", refs);
    }
    if (refs->count)
        return 0;
    return error_set(err, ERROR_INPUT,
                     "cannot tell the default branch: there is no origin/HEAD, main or master. "
                     "Name the base, as "
                     "in `tare compare BASE`, or %s",
                     is_true(git, "--is-shallow-repository")
                         ? "have CI clone with depth 0: this clone is shallow"
                         : "run `git remote set-head origin --auto`");
}

char *source_default_branch(const struct git *git)
{
    struct strlist refs = {0};
    struct error unknown;
    char *name = NULL;
    find_default_refs(git, &refs, &unknown);
    for (size_t i = 0; refs.count && !name && i < COUNT_OF(branch_prefixes); i++)
        if (text_starts_with(refs.items[0], branch_prefixes[i]))
            name = str_copy(refs.items[0] + strlen(branch_prefixes[i]));
    strlist_release(&refs);
    return name;
}

int source_default_base(struct source *source, const char *commit, char base[GIT_HASH_SIZE],
                        struct error *err)
{
    const struct git *git = source_git(source);
    struct strlist refs = {0};
    bool found = false;
    find_default_refs(git, &refs, err);
    for (size_t i = 0; i < refs.count; i++) {
        char candidate[GIT_HASH_SIZE];
        struct error older;
        if (git_merge_base(git, commit, refs.items[i], candidate, err))
            continue;
        if (!found || git_run(git, GIT_ARGS("merge-base", "--is-ancestor", base, candidate), NULL,
                              NULL, &older) == 0)
            memcpy(base, candidate, strlen(candidate) + 1);
        found = true;
    }
    strlist_release(&refs);
    return found ? 0 : -1;
}
