/* Results that were measured elsewhere. */
#include <ctype.h>
#include <math.h>

#include "common/base/date.h"
#include "common/base/log.h"
#include "server/api/route.h"
#include "server/repository/repository.h"
#include "server/store/commits.h"
#include "server/store/history_write.h"

enum { LONGEST_WORD = 200, LONGEST_NAME = 1000, LONGEST_SUBJECT = 500 };

struct imported_commit {
    struct commit commit;
    char hash[GIT_HASH_SIZE]; /* if the repository has it */
    char *subject;
    struct figure *figures;
    size_t figure_count;
};

struct import {
    const char *machine;
    struct imported_commit *commits;
    size_t count;
};

static int read_figure(const json_t *object, struct figure *figure, struct error *err)
{
    const char *better = NULL;
    if (member_text(object, "name", LONGEST_NAME, &figure->name, err) ||
        member_text(object, "unit", LONGEST_WORD, &figure->unit, err) ||
        member_text(object, "better", LONGEST_WORD, &better, err))
        return -1;
    figure->value = json_get_figure(object, "value");
    if (!figure->name || !*figure->name || !figure->unit || isnan(figure->value))
        return error_set(err, ERROR_INPUT,
                         "it needs a \"name\", a \"unit\" and a number as \"value\"");
    figure->better = better ? better_from_name(better) : unit_better(figure->unit);
    if (better && figure->better == BETTER_UNKNOWN)
        return error_set(err, ERROR_INPUT, "\"better\" must be \"higher\" or \"lower\"");
    return 0;
}

static bool is_word(const char *text)
{
    for (const char *at = text; *at; at++)
        if (!isgraph((unsigned char)*at))
            return false;
    return *text != '\0';
}

static int read_commit(const json_t *object, struct imported_commit *into, struct error *err)
{
    struct commit *commit = &into->commit;
    const json_t *results = json_object_get(object, "results");
    if (member_text(object, "commit", LONGEST_WORD, &commit->hash, err))
        return -1;
    if (!commit->hash || !is_word(commit->hash) || !json_is_array(results))
        return error_set(err, ERROR_INPUT,
                         "it needs a \"commit\" without spaces and a list of \"results\"");
    if (member_given(object, "date") &&
        date_from_json(json_object_get(object, "date"), &commit->date_ms, err))
        return -1;
    const char *subject = json_get_text(object, "subject");
    if (subject) {
        size_t length = strcspn(subject, "\r\n");
        commit->subject = into->subject =
            str_slice(subject, length < LONGEST_SUBJECT ? length : LONGEST_SUBJECT);
    }
    commit->lacking = true;
    for (size_t i = 0; i < json_array_size(results); i++)
        if (read_figure(json_array_get(results, i), MEM_PUSH(into->figures, into->figure_count),
                        err))
            return error_wrap(err, "results[%zu]", i);
    return 0;
}

static int read_import(const json_t *body, struct import *import, struct error *err)
{
    const json_t *commits = json_object_get(body, "commits");
    if (member_text(body, "machine", LONGEST_WORD, &import->machine, err))
        return -1;
    if (!import->machine || !*import->machine)
        import->machine = "imported";
    if (!json_array_size(commits))
        return error_set(err, ERROR_INPUT, "\"commits\" must be a list that is not empty");
    for (size_t i = 0; i < json_array_size(commits); i++)
        if (read_commit(json_array_get(commits, i), MEM_PUSH(import->commits, import->count), err))
            return error_wrap(err, "commits[%zu]", i);
    return 0;
}

/* Resolves all commits with one git process. If the fetch fails, the mirror is used as it is. */
static int find_commits(struct call *call, struct import *import, struct error *err)
{
    struct repository repository;
    struct buf questions = {0}, answers = {0};
    for (size_t i = 0; i < import->count; i++)
        buf_printf(&questions, "%s^{commit}\n", import->commits[i].commit.hash);
    if (repository_open(&repository, call->api->data_dir, call->store, &call->project, err))
        log_event("%s: importing all the same: %s", call->project.name, err->message);
    int status =
        git_run(&repository.mirror.git, GIT_ARGS("cat-file", "--batch-check=%(objectname)"),
                &questions, &answers, err);
    repository_close(&repository);
    char *rest = answers.data;
    for (size_t i = 0; !status && rest && i < import->count; i++) {
        struct imported_commit *imported = &import->commits[i];
        const char *line = strsep(&rest, "\n");
        if (mirror_is_hash(line)) {
            snprintf(imported->hash, sizeof imported->hash, "%s", line);
            imported->commit.hash = imported->hash;
            imported->commit.lacking = false;
        }
    }
    buf_release(&questions);
    buf_release(&answers);
    return status;
}

static void store_import(struct call *call, const struct import *import)
{
    struct store *store = call->store;
    int64_t project_id = call->project.id;
    json_int_t results = 0;
    json_t *unknown = json_array(), *off_branch = json_array();
    store_begin(store);
    int64_t machine_id = machine_insert(store, import->machine, NULL);
    for (size_t i = 0; i < import->count; i++) {
        const struct imported_commit *imported = &import->commits[i];
        const struct commit *commit = &imported->commit;
        int64_t commit_id = commit_insert(store, project_id, commit);
        for (size_t j = 0; j < imported->figure_count; j++)
            history_add_imported(store, project_id, machine_id, commit_id, &imported->figures[j]);
        results += (json_int_t)imported->figure_count;
        if (commit->lacking)
            json_array_append_new(unknown, json_text(commit->hash));
        else if (!mainline_position(store, project_id, commit->hash))
            json_array_append_new(off_branch, json_text(commit->hash));
    }
    json_t *reply = json_pack(
        "{sI sI sI sI so so}", "commits", (json_int_t)import->count, "results", results,
        "unknown_commits", (json_int_t)json_array_size(unknown), "off_branch_commits",
        (json_int_t)json_array_size(off_branch), "unknown", unknown, "off_branch", off_branch);
    if (call_commit(call))
        reply_json(call->request, 200, reply);
    else
        json_decref(reply);
}

void post_imports(struct call *call)
{
    struct import import = {0};
    struct error err;
    if (read_import(call->body, &import, &err) || find_commits(call, &import, &err))
        reply_failure(call->request, 424, &err);
    else
        store_import(call, &import);
    for (size_t i = 0; i < import.count; i++) {
        free(import.commits[i].subject);
        free(import.commits[i].figures);
    }
    free(import.commits);
}
