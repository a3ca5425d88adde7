/* Statuses on GitLab, where each is a job in one of the commit's pipelines. A merge request looks
 * only at its newest pipeline, so ours must join that one and not displace it; and one that we
 * left unfinished in an older pipeline would keep that running for ever. */
#include <inttypes.h>

#include "common/text.h"
#include "common/url.h"
#include "server/outbox/dialect.h"

enum { LONGEST_FIELD = 255 };

static const char *const states[OUTCOME_COUNT] = {
    [OUTCOME_FAILURE] = "failed",  [OUTCOME_ERROR] = "failed",    [OUTCOME_CANCELLED] = "canceled",
    [OUTCOME_PENDING] = "pending", [OUTCOME_SUCCESS] = "success",
};

/* Our job in one pipeline. */
struct job {
    int64_t pipeline_id; /* 0: GitLab is to find or make one for `ref` */
    char *ref;
    int64_t id; /* 0: there is none yet */
    bool unfinished, as_wanted;
};

/* What a project has for the commit. The first job is the one in its newest pipeline. */
struct survey {
    const char *project_url;
    const struct status *wanted;
    struct job *jobs;
    size_t count;
};

static struct job *job_in(struct survey *survey, int64_t pipeline_id, const char *ref)
{
    for (size_t i = 0; i < survey->count; i++)
        if (survey->jobs[i].pipeline_id == pipeline_id)
            return &survey->jobs[i];
    struct job *job = MEM_PUSH(survey->jobs, survey->count);
    *job = (struct job){.pipeline_id = pipeline_id, .ref = str_copy(ref)};
    return job;
}

static bool take_pipeline(const json_t *item, void *survey)
{
    /* A child or a scan is not a pipeline that a status can join. */
    static const char *const unfit[] = {"parent_pipeline", "webide", "ondemand_dast_scan",
                                        "security_orchestration_policy"};
    for (size_t i = 0; i < COUNT_OF(unfit); i++)
        if (text_equal(json_get_text(item, "source"), unfit[i]))
            return false;
    job_in(survey, json_get_integer(item, "id"), json_get_text(item, "ref"));
    return true;
}

static bool take_status(const json_t *item, void *context)
{
    struct survey *survey = context;
    const struct status *wanted = survey->wanted;
    const char *state = json_get_text(item, "status"), *url = json_get_text(item, "target_url");
    if (!text_equal(json_get_text(item, "name"), wanted->name))
        return false;
    struct job *job =
        job_in(survey, json_get_integer(item, "pipeline_id"), json_get_text(item, "ref"));
    if (json_get_integer(item, "id") < job->id)
        return false;
    job->id = json_get_integer(item, "id");
    job->unfinished = text_equal(state, "pending") || text_equal(state, "running");
    job->as_wanted =
        (wanted->outcome == OUTCOME_PENDING ? job->unfinished
                                            : text_equal(state, states[wanted->outcome])) &&
        text_equal(json_get_text(item, "description"), wanted->description) &&
        (!url || text_equal(url, wanted->url));
    return false;
}

/* A list that the token may not read counts as empty: the post will tell whether that matters. */
static int list(struct posting *posting, const char *url, item_visitor *visit,
                struct survey *survey)
{
    int status = exchange_list(&posting->exchange, url, visit, survey);
    return status && posting->exchange.trouble != TROUBLE_DENIED ? -1 : 0;
}

static int survey_init(struct survey *survey, struct posting *posting, const char *project_url,
                       const struct status *wanted)
{
    struct buf url = {0};
    *survey = (struct survey){.project_url = project_url, .wanted = wanted};
    buf_printf(&url, "%s/pipelines?sha=%s", project_url, wanted->commit);
    int status = list(posting, url.data, take_pipeline, survey);
    buf_truncate(&url, 0);
    buf_printf(&url, "%s/repository/commits/%s/statuses?per_page=100&name=", project_url,
               wanted->commit);
    url_append_encoded(&url, wanted->name, "");
    if (!status)
        status = list(posting, url.data, take_status, survey);
    buf_release(&url);
    return status;
}

static void survey_release(struct survey *survey)
{
    for (size_t i = 0; i < survey->count; i++)
        free(survey->jobs[i].ref);
    free(survey->jobs);
}

static int post(struct posting *posting, const struct survey *survey, const struct job *job,
                const char *state)
{
    const struct status *wanted = survey->wanted;
    json_t *body = json_pack("{ss so so}", "state", state, "name", json_text(wanted->name),
                             "description", json_text(wanted->description));
    if (strlen(wanted->url) <= LONGEST_FIELD)
        json_object_set_new(body, "target_url", json_text(wanted->url));
    if (job->ref && strlen(job->ref) <= LONGEST_FIELD)
        json_object_set_new(body, "ref", json_text(job->ref));
    if (job->pipeline_id)
        json_object_set_new(body, "pipeline_id", json_integer(job->pipeline_id));
    char *url = str_format("%s/statuses/%s", survey->project_url, wanted->commit);
    int status = posting_write(posting, "POST", url, body, NULL);
    free(url);
    return status;
}

/* An unfinished job takes new words only with a new state, and running is the last one it has. */
static int update(struct posting *posting, const struct survey *survey, const struct job *job)
{
    const struct exchange *exchange = &posting->exchange;
    bool pending = survey->wanted->outcome == OUTCOME_PENDING;
    if (job->as_wanted)
        return 0;
    int status = post(posting, survey, job,
                      pending && job->unfinished ? "running" : states[survey->wanted->outcome]);
    bool already = status && pending && exchange->status == 400 &&
                   strstr(exchange->error.message, "Cannot transition");
    return already ? 0 : status;
}

/* `ref` is for a commit that has no pipeline yet. */
static int update_all(struct posting *posting, struct survey *survey, const char *ref)
{
    if (!survey->count)
        job_in(survey, 0, ref);
    int status = update(posting, survey, &survey->jobs[0]);
    for (size_t i = 1; !status && i < survey->count; i++)
        if (survey->jobs[i].unfinished && survey->wanted->outcome != OUTCOME_PENDING)
            status = update(posting, survey, &survey->jobs[i]);
    return status;
}

static int set_on_fork(struct posting *posting, const struct status *wanted)
{
    struct survey survey;
    struct buf url = {0};
    buf_printf(&url, "%s/projects/", posting->to.forge.api_url);
    url_append_encoded(&url, wanted->source->fork, "");
    int status = survey_init(&survey, posting, url.data, wanted);
    if (!status)
        status = update_all(posting, &survey, wanted->source->branch);
    survey_release(&survey);
    buf_release(&url);
    return status;
}

/* A fork's request shows the fork's pipeline, unless the project has one for its commit; so both
 * get the status. If the token may not write to the fork, the project gets a pipeline for it. */
static int set_status(struct posting *posting, const struct status *wanted)
{
    const struct standing *source = wanted->source;
    bool on_fork = source->fork && set_on_fork(posting, wanted) == 0;
    if (source->fork && !on_fork && posting->exchange.trouble != TROUBLE_DENIED)
        return -1;
    struct survey survey;
    char *ref = source->from_fork
                    ? str_format("refs/merge-requests/%" PRId64 "/head", source->request)
                    : str_copy(source->branch);
    int status = survey_init(&survey, posting, posting->to.forge.repo_api_url, wanted);
    if (!status && (survey.count || !on_fork))
        status = update_all(posting, &survey, ref);
    free(ref);
    survey_release(&survey);
    return status;
}

const struct dialect gitlab_dialect = {set_status, "merge_requests", "notes", true, "PUT"};
