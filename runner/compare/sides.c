#include "runner/compare/sides.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/text.h"
#include "runner/compare/config_path.h"

static bool is_like_head(const struct source_options *options, enum side side)
{
    return side == SIDE_HEAD || options->head_twice;
}

static bool uses_working_tree(const struct source_options *options, enum side side)
{
    if (options->variants[side])
        return text_equal(options->variants[side]->rev, VARIANT_WORKING_TREE);
    return is_like_head(options, side) && !options->head && !options->patches.count;
}

/* Those that the side has beyond the patches for both. */
static struct patch_series own_patches(const struct source_options *options, enum side side)
{
    if (options->variants[side])
        return options->variants[side]->patches;
    return is_like_head(options, side) ? options->patches : (struct patch_series){0};
}

static int find_variants_commits(const struct source_options *options, const struct git *git,
                                 struct run *run, struct error *err)
{
    for (int side = 0; side < SIDE_COUNT; side++) {
        const char *rev = uses_working_tree(options, side) ? "HEAD" : options->variants[side]->rev;
        if (git_resolve(git, rev ? rev : options->base, run->sides[side].commit, err))
            return -1;
    }
    return 0;
}

static int find_commits(const struct source_options *options, struct source *source,
                        struct run *run, struct error *err)
{
    const struct git *git = source_git(source);
    char *base = run->sides[SIDE_BASE].commit, *head = run->sides[SIDE_HEAD].commit;
    if (options->variants[SIDE_HEAD])
        return find_variants_commits(options, git, run, err);
    if (options->base && git_resolve(git, options->base, base, err))
        return -1;
    if (git_resolve(git, options->head ? options->head : "HEAD", head, err)) {
        if (!options->head && err->kind == ERROR_INPUT)
            error_set(err, ERROR_INPUT, "this repository has no commit yet; make one first");
        return -1;
    }
    if (options->head_twice)
        memcpy(base, head, GIT_HASH_SIZE);
    else if (!options->base && source_default_base(source, head, base, err))
        return -1;
    if (!options->head && options->patches.count)
        memcpy(head, base, GIT_HASH_SIZE);
    return 0;
}

static int apply_series(struct source *source, const struct patch_series *series, enum side side,
                        char *tree, struct buf *label, struct error *err)
{
    for (size_t i = 0; i < series->count; i++)
        if (source_apply(source, &series->items[i], tree, err))
            return error_wrap(err, "on %s", side_full_titles[side]);
    if (series->count)
        buf_printf(label, "%s+ %s", label->size ? " " : "", series->items[series->count - 1].name);
    if (series->count > 1)
        buf_printf(label, " and %zu before it", series->count - 1);
    return 0;
}

/* Lists what was applied, unless the side's label says it all. */
static void note_patches(struct run *run, const char *where, const struct patch_series *series)
{
    if (!series->count || (series->count == 1 && !series->items[0].subject))
        return;
    struct buf note = {0};
    buf_printf(&note, "Applied to %s: ", where);
    patch_series_describe(&note, series);
    strlist_adopt(&run->notes, buf_take(&note));
}

static int make_tree(const struct source_options *options, struct source *source, enum side side,
                     struct run_side *shown, struct sides *sides, struct error *err)
{
    char *tree = sides->trees[side];
    struct patch_series patches = own_patches(options, side);
    struct buf label = {0};
    int status = source_commit_tree(source, shown->commit, tree, err);
    if (!status && uses_working_tree(options, side)) {
        char committed[GIT_HASH_SIZE];
        memcpy(committed, tree, sizeof committed);
        status = source_working_tree(source, options->own_file, tree, err);
        sides->uncommitted = strcmp(tree, committed) != 0;
        if (sides->uncommitted)
            buf_puts(&label, RUN_WORKING_TREE);
    }
    if (!status)
        status = apply_series(source, &options->both, side, tree, &label, err);
    if (!status)
        status = apply_series(source, &patches, side, tree, &label, err);
    shown->subject = git_subject(source_git(source), shown->commit);
    shown->label = label.size ? buf_take(&label) : NULL;
    return status;
}

static int parse_config(struct config *config, const char *path, const char *name,
                        const struct buf *text, struct error *err)
{
    int status = config_parse(config, name, buf_text(text), text->size, err);
    const char *slash = strrchr(path, '/');
    free(config->dir);
    config->dir = slash ? str_format("/%.*s", (int)(slash - path), path) : str_copy("");
    return status;
}

/* A hash, or a way to a commit such as HEAD or main~2, is no name. */
static char *name_of_revision(const char *revision, const char *commit)
{
    bool named = revision && !text_starts_with(commit, revision) && !text_equal(revision, "HEAD") &&
                 !strpbrk(revision, "~^@:");
    return named ? str_copy(revision) : NULL;
}

static void name_sides(const struct source_options *options, struct source *source,
                       bool uncommitted, struct run *run)
{
    struct run_side *base = &run->sides[SIDE_BASE], *head = &run->sides[SIDE_HEAD];
    const struct patch_series *patches = &options->patches;
    if (options->head_twice || options->variants[SIDE_HEAD])
        return;
    base->name = options->base ? name_of_revision(options->base, base->commit)
                               : source_default_branch(source_git(source));
    if (patches->count)
        head->name =
            str_copy(patches->count == 1 && patches->items[0].subject ? patches->items[0].subject
                                                                      : "patched");
    else
        head->name = uncommitted ? str_copy(RUN_WORKING_TREE)
                                 : name_of_revision(options->head, head->commit);
}

/* A variant's patches may change tare.yml, but a revision's own is used only if it is asked for. */
static int read_variant_config(const struct sides *sides, const struct source_options *options,
                               struct source *source, enum side side, struct buf *text,
                               struct run *run, struct error *err)
{
    const struct variant *variant = options->variants[side];
    int found = source_read(source, sides->trees[side], sides->config_path, text, err);
    if (found < 0 || (found && (!variant->rev || variant->own_config)))
        return found;
    if (found && !text_equal(buf_text(text), options->shared_config))
        strlist_adopt(&run->notes,
                      str_format("%s has another %s than the base; the base's was used.",
                                 variant->name, sides->config_path));
    buf_truncate(text, 0);
    buf_puts(text, options->shared_config);
    return 1;
}

static void settle_build(struct config *config, const struct variant *variant,
                         struct run_side *shown)
{
    if (variant && variant->build) {
        free(config->build);
        config->build = str_copy(variant->build);
    }
    shown->build = str_copy(config->build);
    shown->settings = variant ? variant_describe_settings(variant) : NULL;
}

static int read_configs(struct sides *sides, const struct source_options *options,
                        struct source *source, struct run *run, struct error *err)
{
    const char *path = sides->config_path;
    struct buf texts[SIDE_COUNT] = {{.limit = CONFIG_LIMIT_BYTES}, {.limit = CONFIG_LIMIT_BYTES}};
    int status = 0;
    for (int side = 0; side < SIDE_COUNT && !status; side++) {
        int found = 1;
        if (options->config_text)
            buf_puts(&texts[side], options->config_text);
        else if (options->variants[side])
            found = read_variant_config(sides, options, source, side, &texts[side], run, err);
        else
            found = source_read(source, sides->trees[side], path, &texts[side], err);
        if (found < 0)
            status = error_wrap(err, "on %s", side_full_titles[side]);
        sides->has_config[side] = found > 0;
    }
    if (!status && !sides->has_config[SIDE_BASE] && !sides->has_config[SIDE_HEAD])
        status = error_set(err, ERROR_INPUT,
                           "neither side has a %s%s; `tare init` writes one, --config-path names "
                           "one in another folder, and --config takes one from elsewhere",
                           path, options->config_path ? "" : " in this folder or above it");
    const char *name = options->config_text && options->config_name ? options->config_name : path;
    for (int side = SIDE_HEAD; side >= SIDE_BASE && !status; side--) {
        int owner = sides->has_config[side] ? side : SIDE_HEAD - side;
        run->sides[side].config = str_copy(buf_text(&texts[owner]));
        status = parse_config(&sides->configs[side], path, name, &texts[owner], err);
        if (status && !options->config_text)
            error_set(err, err->kind, "%s\n(in the %s of %s)", err->message, path,
                      side_full_titles[owner]);
        settle_build(&sides->configs[side], options->variants[side], &run->sides[side]);
    }
    for (int side = 0; side < SIDE_COUNT; side++)
        buf_release(&texts[side]);
    return status;
}

/* If tare.yml is all that differs, the base has whatever the head needs, and its failure counts. */
static int detect_adoption(struct sides *sides, struct source *source, struct error *err)
{
    if (sides->has_config[SIDE_BASE])
        return 0;
    struct strlist changed = {0};
    int status = git_list(source_git(source),
                          GIT_ARGS("diff-tree", "-r", "-z", "--name-only", sides->trees[SIDE_BASE],
                                   sides->trees[SIDE_HEAD]),
                          '\0', &changed, err);
    sides->adopting = changed.count > 1;
    strlist_release(&changed);
    return status;
}

/* The head and the newest branch know where a submodule has moved to. */
static void allow_later_urls(struct source *source, const char *head_tree)
{
    char newest[GIT_HASH_SIZE];
    struct error no_branch;
    source_seek_urls_in(source, head_tree);
    if (!git_hash(source_git(source), GIT_ARGS("rev-list", "--max-count=1", "--branches"), newest,
                  &no_branch))
        source_seek_urls_in(source, newest);
}

int sides_init(struct sides *sides, const struct source_options *options, struct source *source,
               struct run *run, struct error *err)
{
    if (find_commits(options, source, run, err))
        return -1;
    if (options->untrusted && source_restrict_urls(source, run->sides[SIDE_BASE].commit, err))
        return -1;
    for (int side = 0; side < SIDE_COUNT; side++)
        if (make_tree(options, source, side, &run->sides[side], sides, err))
            return -1;
    name_sides(options, source, sides->uncommitted, run);
    note_patches(run, "both sides", &options->both);
    for (int side = 0; side < SIDE_COUNT; side++)
        if (options->variants[side])
            note_patches(run, options->variants[side]->name, &options->variants[side]->patches);
    if (!options->variants[SIDE_HEAD])
        note_patches(run, side_titles[SIDE_HEAD], &options->patches);
    sides->config_path = config_path_find(source_git(source), options, sides->trees[SIDE_BASE],
                                          sides->trees[SIDE_HEAD], err);
    if (!sides->config_path || read_configs(sides, options, source, run, err))
        return -1;
    if (!options->config_text && !text_equal(sides->config_path, CONFIG_FILE))
        strlist_adopt(&run->notes,
                      str_format("The benchmarks are those of %s.", sides->config_path));
    return detect_adoption(sides, source, err);
}

/* An untrusted tare.yml could ask for any secret that git ignores. A runner's folder has none. */
static bool may_link(const struct sides *sides, const struct source_options *options,
                     enum side side)
{
    if (!options->untrusted || options->links_dir)
        return true;
    return side == SIDE_BASE && sides->has_config[SIDE_BASE] && !options->base_untrusted &&
           !options->head_twice && !options->both.count && !own_patches(options, side).count &&
           !(options->variants[side] && options->variants[side]->rev);
}

/* Both sides get what either links, or they would not be measured alike. */
static void list_links(struct sides *sides, const struct source_options *options,
                       struct strlist *paths)
{
    for (int side = 0; side < SIDE_COUNT; side++) {
        const struct config *config = &sides->configs[side];
        for (size_t i = 0; i < config->links.count; i++) {
            char *path = str_format("%s/%s", config->dir, config->links.items[i]);
            if (may_link(sides, options, side))
                strlist_add(paths, path + 1);
            else if (!strlist_has(paths, path + 1))
                sides->refused_link = config->links.items[i];
            free(path);
        }
    }
    strlist_sort_unique(paths);
}

int sides_plan_checkouts(struct sides *sides, const struct source_options *options,
                         struct source *source, const struct run *run, struct error *err)
{
    struct strlist links = {0};
    list_links(sides, options, &links);
    linked_files_find(&sides->linked,
                      options->links_dir ? options->links_dir : source_clone_dir(source),
                      !options->links_dir, &links);
    strlist_release(&links);
    if (!options->untrusted)
        allow_later_urls(source, sides->trees[SIDE_HEAD]);
    for (int side = 0; side < SIDE_COUNT; side++) {
        sides->checkouts[side] = (struct checkout){.tree = sides->trees[side],
                                                   .commit = run->sides[side].commit,
                                                   .linked = &sides->linked};
        if (checkout_make_keys(&sides->checkouts[side], source, err))
            return -1;
    }
    return 0;
}

void sides_release(struct sides *sides)
{
    for (int side = 0; side < SIDE_COUNT; side++)
        config_release(&sides->configs[side]);
    linked_files_release(&sides->linked);
    free(sides->config_path);
}
