#include "runner/compare/variant_base.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/text.h"
#include "runner/compare/config_path.h"

static int check_revisions(const struct variants *variants, const struct git *git,
                           struct error *err)
{
    char commit[GIT_HASH_SIZE];
    for (const struct variant *each = variants->items; each < variants->items + variants->count;
         each++)
        if (each->rev && !text_equal(each->rev, VARIANT_WORKING_TREE) &&
            git_resolve(git, each->rev, commit, err))
            return error_wrap(err, "variant %s%s", each->name,
                              each->own_config ? " is neither a file nor a revision" : "");
    return 0;
}

static int find_commit(struct variant_base *base, const struct source_options *options,
                       struct source *source, struct error *err)
{
    char head[GIT_HASH_SIZE];
    if (options->base)
        return git_resolve(source_git(source), options->base, base->commit, err);
    if (git_resolve(source_git(source), "HEAD", head, err))
        return error_set(err, err->kind, "this repository has no commit yet; make one first");
    return source_default_base(source, head, base->commit, err);
}

/* New files do not count, since the patches and the reports tend to lie in the working tree. */
static bool changes_files(struct source *source, const char *tree, const char *working_tree)
{
    struct error ignored;
    struct strlist changed = {0};
    git_list(
        source_git(source),
        GIT_ARGS("diff-tree", "-r", "-z", "--name-only", "--diff-filter=a", tree, working_tree),
        '\0', &changed, &ignored);
    bool any = changed.count;
    strlist_release(&changed);
    return any;
}

static bool any_is_working_tree(const struct variants *variants)
{
    for (size_t i = 0; i < variants->count; i++)
        if (text_equal(variants->items[i].rev, VARIANT_WORKING_TREE))
            return true;
    return false;
}

/* Just after `tare init`, only the working tree has a tare.yml. */
static int read_config(struct variant_base *base, struct source *source, const char *tree,
                       const char *working_tree, struct error *err)
{
    base->config.limit = CONFIG_LIMIT_BYTES;
    int found = source_read(source, tree, base->config_path, &base->config, err);
    if (!found &&
        (found = source_read(source, working_tree, base->config_path, &base->config, err)) > 0)
        strlist_adopt(
            &base->notes,
            str_format("The base has no %s, so the working tree's was used.", base->config_path));
    if (!found)
        return error_set(err, ERROR_INPUT,
                         "the base (%.12s) has no %s; `tare init` writes one, --config takes one "
                         "from elsewhere, and --both adds one by a patch",
                         base->commit, base->config_path);
    return found < 0 ? -1 : 0;
}

int variant_base_find(struct variant_base *base, const struct source_options *options,
                      struct source *source, struct error *err)
{
    char tree[GIT_HASH_SIZE], working_tree[GIT_HASH_SIZE];
    if (find_commit(base, options, source, err) ||
        check_revisions(base->variants, source_git(source), err) ||
        source_commit_tree(source, base->commit, tree, err))
        return -1;
    memcpy(working_tree, tree, sizeof tree);
    if (source_clone_dir(source) &&
        source_working_tree(source, options->own_file, working_tree, err))
        return -1;
    if (!options->base && !any_is_working_tree(base->variants) &&
        changes_files(source, tree, working_tree))
        strlist_adopt(&base->notes,
                      str_format("The variants start from %.12s, without your own changes since; "
                                 "`--variant NAME=.` adds those.",
                                 base->commit));
    for (size_t i = 0; i < options->both.count; i++)
        if (source_apply(source, &options->both.items[i], tree, err))
            return -1;
    base->config_path = config_path_find(source_git(source), options, tree, working_tree, err);
    if (!base->config_path)
        return -1;
    return options->config_text ? 0 : read_config(base, source, tree, working_tree, err);
}

void variant_base_apply(const struct variant_base *base, size_t index,
                        struct source_options *options, struct run *run)
{
    options->base = base->commit;
    options->config_path = base->config_path;
    options->shared_config = buf_text(&base->config);
    options->variants[SIDE_BASE] = &base->variants->items[0];
    options->variants[SIDE_HEAD] = &base->variants->items[index];
    strlist_add_all(&run->notes, &base->notes);
}

void variant_base_release(struct variant_base *base)
{
    free(base->config_path);
    buf_release(&base->config);
    strlist_release(&base->notes);
}
