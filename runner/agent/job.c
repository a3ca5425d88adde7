#include "runner/agent/job.h"

#include <math.h>

#include "common/base/base64.h"
#include "common/base/file.h"
#include "common/base/text.h"
#include "common/git/mirror.h"
#include "runner/build/cache.h"

static bool read_patches(struct patch_series *series, const json_t *list)
{
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *object = json_array_get(list, i);
        const char *diff = json_get_text(object, "diff");
        struct patch *patch = MEM_PUSH(series->items, series->count);
        patch->name = str_copy(json_get_text(object, "name"));
        patch->subject = str_copy(json_get_text(object, "subject"));
        patch->author = str_copy(json_get_text(object, "author"));
        if (!patch->name || !diff || !base64_decode(&patch->diff, diff, strlen(diff)))
            return false;
    }
    return true;
}

/* Patches as they were uploaded, which may be mails or archives. */
static int read_files(struct patch_series *series, const json_t *list, struct error *err)
{
    int status = 0;
    for (size_t i = 0; i < json_array_size(list) && !status; i++) {
        const char *name = json_get_text(json_array_get(list, i), "name"),
                   *data = json_get_text(json_array_get(list, i), "data");
        struct buf bytes = {0};
        if (name && data && base64_decode(&bytes, data, strlen(data)))
            status = patch_series_read(series, name, buf_text(&bytes), bytes.size, err);
        else
            status = error_set(err, ERROR_SYSTEM, "the server sent a file that cannot be read");
        buf_release(&bytes);
    }
    return status;
}

int job_read_patches(struct patch_series *patches, struct patch_series *both, const json_t *object,
                     struct error *err)
{
    if (!read_patches(patches, json_object_get(object, "patches")) ||
        !read_patches(both, json_object_get(object, "both")))
        return error_set(err, ERROR_SYSTEM, "the server sent a patch that cannot be read");
    return read_files(patches, json_object_get(object, "files"), err);
}

static void read_variables(struct strlist *list, json_t *object)
{
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach (object, name, value)
        if (json_is_string(value))
            strlist_adopt(list, str_format("%s=%s", name, json_string_value(value)));
}

int job_read_variants(struct variants *variants, const json_t *object, struct error *err)
{
    const json_t *list = json_object_get(object, "variants");
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *item = json_array_get(list, i);
        const char *name = json_get_text(item, "name");
        struct variant *variant = variants_add(variants, name ? name : "", err);
        if (!variant)
            return -1;
        variant->rev = str_copy(json_get_text(item, "rev"));
        variant->own_config = json_is_true(json_object_get(item, "own_config"));
        variant->build = str_copy(json_get_text(item, "build"));
        read_variables(&variant->env, json_object_get(item, "env"));
        read_variables(&variant->run_env, json_object_get(item, "run_env"));
        if (job_read_patches(&variant->patches, &variant->patches, item, err))
            return error_wrap(err, "the variant %s", name);
    }
    if (variants->count == 1)
        return error_set(err, ERROR_SYSTEM, "the server sent a baseline without variants");
    return 0;
}

static void read_policy(struct sandbox_policy *policy, const json_t *object)
{
    const json_t *sandbox = json_object_get(object, "sandbox");
    policy->project = json_get_text(object, "project");
    policy->untrusted = json_is_true(json_object_get(object, "untrusted"));
    policy->on = policy->untrusted || json_is_true(json_object_get(sandbox, "on"));
    policy->network = json_is_true(json_object_get(sandbox, "network"));
    policy->memory_bytes = json_get_integer(sandbox, "memory_bytes");
    policy->time_ms = json_get_integer(sandbox, "time_ms");
    policy->processes = json_get_integer(sandbox, "processes");
}

int job_from_json(struct leased_job *job, const json_t *object, struct error *err)
{
    struct compare_options *request = &job->request;
    const json_t *config = json_object_get(object, "config"),
                 *filters = json_object_get(object, "filters");
    job->id = json_get_integer(object, "id");
    job->renew_ms = json_get_integer(object, "renew_ms");
    job->lease = json_get_text(object, "lease");
    job->project = json_get_text(object, "project");
    job->repo = json_get_text(object, "repo");
    request->source.credential = json_get_text(object, "credential");
    request->source.base = json_get_text(object, "base");
    request->source.head = json_get_text(object, "head");
    request->source.config_name = json_get_text(config, "name");
    request->source.config_path = json_get_text(object, "config_path");
    request->source.config_text = json_get_text(config, "text");
    request->measure.has_threshold = !isnan(json_get_figure(object, "threshold"));
    request->measure.threshold =
        request->measure.has_threshold ? json_get_figure(object, "threshold") : 0;
    for (size_t i = 0; i < json_array_size(filters); i++)
        if (json_is_string(json_array_get(filters, i)))
            strlist_add(&request->measure.filters, json_string_value(json_array_get(filters, i)));
    if (!job->project || !job->repo || !request->source.base || !request->source.head)
        return error_set(
            err, ERROR_SYSTEM,
            "the runner cannot read what the server sent; use the same release of Tare "
            "for both");
    read_policy(&request->sandbox, object);
    request->profile.on = json_is_true(json_object_get(object, "profile"));
    return job_read_patches(&request->source.patches, &request->source.both, object, err)
               ? -1
               : job_read_variants(&job->variants, object, err);
}

/* Opens the job's mirror in the folder for builds. The caller closes the zeroed `mirror` either
 * way.
 */
static int open_mirror(const struct leased_job *job, struct mirror *mirror, struct error *err)
{
    char *root = cache_find_root(NULL, err),
         *mirrors = root ? str_format("%s/mirrors", root) : NULL;
    int status = !mirrors || dir_make(mirrors, err) || mirror_open(mirror, mirrors, job->repo, err);
    mirror->origin.credential = job->request.source.credential;
    free(root);
    free(mirrors);
    return status ? -1 : 0;
}

static int obtain_commits(const struct leased_job *job, struct mirror *mirror, struct error *err)
{
    const struct source_options *source = &job->request.source;
    int status = mirror_obtain(mirror, source->base, source->head, err);
    for (size_t i = 0; i < job->variants.count && !status; i++)
        if (job->variants.items[i].rev)
            status = mirror_obtain(mirror, source->base, job->variants.items[i].rev, err);
    return status;
}

/* Returns the folder of a mirror that has the job's commits, or NULL with `err`. */
static char *prepare_mirror(const struct leased_job *job, struct error *err)
{
    struct mirror mirror = {0};
    char *dir = NULL;
    if (open_mirror(job, &mirror, err) == 0) {
        if (obtain_commits(job, &mirror, err) == 0)
            dir = str_copy(mirror.dir);
        else if (err->kind == ERROR_INPUT)
            err->kind = ERROR_SYSTEM; /* the server has seen these commits */
    }
    mirror_close(&mirror);
    return dir;
}

static void try_job(const struct leased_job *job, struct variant_runs *outcome, struct runlog *log)
{
    struct compare_options request = job->request;
    struct error err;
    request.progress(request.progress_context, "Fetching the repository", NAN);
    char *dir = prepare_mirror(job, &err);
    char *root = dir ? cache_find_root(NULL, &err) : NULL;
    /* A runner has no clone, so its owner puts the files of `link:` here. */
    char *links_dir = root ? str_format("%s/linked/%s", root, job->project) : NULL;
    request.source.links_dir = links_dir;
    request.source.repo_dir = dir;
    if ((request.source.patches.count || job->variants.count) &&
        text_equal(request.source.base, request.source.head))
        request.source.head = NULL;
    if (!dir) {
        runlog_note(log, "%s", err.message);
        run_fail(MEM_PUSH(outcome->runs, outcome->count), &err);
    } else if (job->variants.count) {
        variants_run(&request, &job->variants, outcome, log);
    } else {
        compare_run(&request, MEM_PUSH(outcome->runs, outcome->count), log);
    }
    free(dir);
    free(root);
    free(links_dir);
}

/* For damage that only a checkout finds. */
static bool repair_mirror(const struct leased_job *job, const struct run *run)
{
    if (run->state != RUN_FAILED || !run->error || !git_shows_damage(run->error))
        return false;
    struct mirror mirror = {0};
    struct error ignored;
    bool repaired = open_mirror(job, &mirror, &ignored) == 0 && mirror_repair(&mirror, run->error);
    mirror_close(&mirror);
    return repaired;
}

void job_run(const struct leased_job *job, struct variant_runs *outcome, struct runlog *log)
{
    try_job(job, outcome, log);
    bool repaired = false;
    for (size_t i = 0; i < outcome->count && !repaired; i++)
        repaired = repair_mirror(job, &outcome->runs[i]);
    if (!repaired)
        return;
    runlog_note(log, "the runner's copy of the repository was damaged; starting again");
    variant_runs_release(outcome);
    try_job(job, outcome, log);
}

void job_release(struct leased_job *job)
{
    patch_series_release(&job->request.source.patches);
    patch_series_release(&job->request.source.both);
    strlist_release(&job->request.measure.filters);
    variants_release(&job->variants);
}
