#include "server/queue/finish.h"

#include <inttypes.h>
#include <math.h>

#include "common/base/log.h"
#include "common/base/text.h"
#include "common/git/mirror.h"
#include "server/store/acceptances.h"
#include "server/store/broken_bases.h"
#include "server/store/commits.h"
#include "server/store/leases.h"
#include "server/store/results.h"
#include "server/store/runs.h"

enum { MOST_MOVES = 5, GIT_TIMEOUT_MS = 30000 };

#define ANCESTORS_TRIED "--max-count=100"
#define DIFF_LIMIT (64 * MIB)

/* Without context lines, so that a rebase over a neighbouring edit keeps the id. */
static int find_patch_id(const struct git *git, const struct run_side *sides,
                         char id[GIT_HASH_SIZE], struct error *err)
{
    struct buf diff = {.limit = DIFF_LIMIT}, printed = {0};
    int status = git_run(git,
                         GIT_ARGS("diff-tree", "-p", "-U0", "--full-index", "--no-renames",
                                  sides[SIDE_BASE].commit, sides[SIDE_HEAD].commit),
                         NULL, &diff, err) ||
                 git_run(git, GIT_ARGS("patch-id", "--stable"), &diff, &printed, err);
    snprintf(id, GIT_HASH_SIZE, "%.*s", (int)strcspn(buf_text(&printed), " "), buf_text(&printed));
    buf_release(&diff);
    buf_release(&printed);
    return status ? -1 : 0;
}

/* A runner's message names the side at fault before it quotes any output. */
static bool blames_base(const char *error)
{
    const char *base = error ? strstr(error, "(base)") : NULL;
    const char *head = base ? strstr(error, "(head)") : NULL;
    return base && (!head || base < head);
}

static bool only_base_failed(const struct run *run)
{
    if (run->state == RUN_FAILED)
        return blames_base(run->error);
    for (size_t i = 0; i < run->result_count; i++)
        if (run->results[i].verdict == VERDICT_FAILED && !blames_base(run->results[i].error))
            return false;
    return run->result_count && run->verdict == VERDICT_FAILED;
}

/* A base that somebody named stays, and the default branch's history fills its own gaps. */
static bool may_move(struct store *store, const struct run_record *record)
{
    struct broken_base first = broken_base_read(store, record->run.id);
    free(first.subject);
    return record->official && first.moves < MOST_MOVES &&
           !mainline_position(store, record->project_id, record->run.sides[SIDE_HEAD].commit);
}

static int find_next_base(struct finish *finish, const struct git *git, struct store *store,
                          const struct run *stored, struct error *err)
{
    struct buf list = {0};
    memcpy(finish->failed_base, stored->sides[SIDE_BASE].commit, GIT_HASH_SIZE);
    int status = git_run(
        git,
        GIT_ARGS("rev-list", "--first-parent", "--skip=1", ANCESTORS_TRIED, finish->failed_base),
        NULL, &list, err);
    for (char *rest = list.data; !status && rest && *rest && !*finish->next_base;) {
        const char *commit = strsep(&rest, "\n");
        if (broken_base_is_known(store, stored->id, commit))
            continue;
        snprintf(finish->next_base, GIT_HASH_SIZE, "%s", commit);
        finish->next_subject = git_subject(git, commit);
    }
    buf_release(&list);
    return status;
}

void finish_init(struct finish *finish, const char *data_dir, struct store *store, int64_t id,
                 const struct run *run)
{
    struct run_record record = {0};
    struct project project = {0};
    struct error err;
    bool regressed = run->verdict == VERDICT_REGRESSION;
    if ((regressed || only_base_failed(run)) && run_record_read(store, id, &record) &&
        project_read(store, record.project_id, &project)) {
        char *mirrors = str_format("%s/mirrors", data_dir);
        char *dir = mirror_folder(mirrors, project.repo);
        struct git git = {.dir = dir, .env = GIT_ARGS("GIT_DIR=."), .timeout_ms = GIT_TIMEOUT_MS};
        int status = regressed ? find_patch_id(&git, record.run.sides, finish->patch_id, &err)
                     : may_move(store, &record)
                         ? find_next_base(finish, &git, store, &record.run, &err)
                         : 0;
        finish->has_patch_id = regressed && !status;
        if (status)
            log_event("%s: cannot read the commits of run %" PRId64 ": %s", project.name, id,
                      err.message);
        free(dir);
        free(mirrors);
    }
    project_release(&project);
    run_record_release(&record);
}

static void note_broken_base(struct store *store, int64_t id, struct run *run)
{
    struct broken_base first = broken_base_read(store, id);
    if (first.moves)
        strlist_adopt(&run->notes,
                      str_format("The base %.12s could not be measured, so an ancestor of it took "
                                 "its place. The figures include the commits between the two.",
                                 first.commit));
    free(first.subject);
}

bool finish_run(const struct finish *finish, struct store *store, int64_t id, struct run *run,
                const char *log)
{
    if (*finish->next_base) {
        broken_base_replace(store, id, finish->next_base, finish->next_subject);
        lease_return(store, id, RESTART_BASE, log);
        lease_void(store, id);
        return false;
    }
    if (finish->has_patch_id)
        acceptance_note_change(store, id, finish->patch_id);
    note_broken_base(store, id, run);
    lease_resume(store, id);
    results_insert(store, id, run, log);
    return true;
}

void finish_release(struct finish *finish)
{
    free(finish->next_subject);
    *finish = (struct finish){0};
}

enum verdict finish_table(struct store *store, int64_t id, const struct variant_runs *table,
                          const char *log)
{
    const struct run *first = table->runs, *worst = first;
    bool measured = false, bad_input = false;
    for (const struct run *run = first; run < first + table->count; run++) {
        worst = run->verdict < worst->verdict ? run : worst;
        measured |= run->state == RUN_DONE;
        bad_input |= run->bad_input;
    }
    struct run whole = {.state = measured ? RUN_DONE : RUN_FAILED,
                        .verdict = worst->verdict,
                        .error = measured ? NULL : first->error,
                        .bad_input = bad_input,
                        .sides[SIDE_HEAD].config = first->sides[SIDE_BASE].config,
                        .seed = first->seed,
                        .machine = first->machine,
                        .sandboxed = first->sandboxed,
                        .command = first->command,
                        .measured_at = first->measured_at,
                        .confidence = NAN,
                        .build_s = NAN,
                        .layout_s = NAN,
                        .measure_s = NAN};
    lease_resume(store, id);
    results_insert_table(store, id, &whole, table, log);
    return whole.verdict;
}
