/* The trees that a run compares. A source reads a repository and writes only to its scratch folder,
 * so the user's files, index, objects and branches stay as they are. */
#ifndef TARE_RUNNER_SOURCE_SOURCE_H
#define TARE_RUNNER_SOURCE_SOURCE_H

#include "common/git/git.h"
#include "runner/patches/patch.h"

struct source;

/* `repo_dir` is a work tree, a folder inside one, or a bare repository; anything else gives NULL
 * and an ERROR_INPUT. `scratch_dir` exists, and the caller removes it. Clones of submodules that
 * the repository does not hold are kept in `modules_dir`. Both are absolute. */
struct source *source_new(const char *repo_dir, const char *scratch_dir, const char *modules_dir,
                          struct error *err);
void source_free(struct source *source);

/* For submodules on the host of the repository's origin. It must outlive the source. */
void source_set_credential(struct source *source, const char *credential);

/* For git_resolve and the like; it also sees the trees made here. */
const struct git *source_git(const struct source *source);

/* Allows only the submodule URLs of `commit`, or of its newest ancestor on a branch or tag if it is
 * on none. An untrusted .gitmodules could otherwise name any host, or any local repository. */
int source_restrict_urls(struct source *source, const char *commit, struct error *err);

/* If a submodule cannot be fetched from its own URL, tries the one that it has in `commit`: an old
 * commit's URL may be gone. */
void source_seek_urls_in(struct source *source, const char *commit);

/* The top of the user's working tree; NULL in a bare repository. */
const char *source_clone_dir(const struct source *source);

/* The merge base of `commit` with the default branch. */
int source_default_base(struct source *source, const char *commit, char base[GIT_HASH_SIZE],
                        struct error *err);
/* That branch's name, which the caller frees; or NULL. */
char *source_default_branch(const struct git *git);
int source_commit_tree(struct source *source, const char *commit, char tree[GIT_HASH_SIZE],
                       struct error *err);
/* The working tree as it is now, with new files that are not ignored, but without `own_file`: the
 * full path of a file that Tare is writing, or NULL. */
int source_working_tree(struct source *source, const char *own_file, char tree[GIT_HASH_SIZE],
                        struct error *err);
/* Replaces `tree` by the patched one. A patch that does not apply is an ERROR_INPUT that names the
 * patch, the file and the hunk. */
int source_apply(struct source *source, const struct patch *patch, char tree[GIT_HASH_SIZE],
                 struct error *err);
/* Appends a file of the tree to `out`. Returns 1, 0 if there is no such file, or -1; passing
 * out->limit is an ERROR_INPUT. */
int source_read(struct source *source, const char *tree, const char *path, struct buf *out,
                struct error *err);

#endif
