#include "common/model/run.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "common/model/profile.h"

const char *const side_names[SIDE_COUNT] = {"base", "head"};
const char *const side_titles[SIDE_COUNT] = {"the base", "the head"};
const char *const side_full_titles[SIDE_COUNT] = {"the old code (base)", "the new code (head)"};
const char *const run_state_names[RUN_STATE_COUNT] = {"queued", "running", "done", "failed",
                                                      "cancelled"};
const char *const verdict_names[VERDICT_COUNT] = {"failed",    "regression", "inconclusive",
                                                  "removed",   "new",        "improvement",
                                                  "unchanged", "identical"};

static void result_clear_figures(struct result *result)
{
    result->verdict = VERDICT_FAILED;
    result->base = result->head = result->change = result->ruled_out = NAN;
    result->standard_error = result->noise = result->could_see = result->budget_needed_s = NAN;
    result->interval = result->as_built = (struct interval){NAN, NAN, NAN};
    result->tail = result->sliced = false;
    result->pairs = 0;
    free(result->samples);
    result->samples = NULL;
    result->sample_count = 0;
}

void result_init(struct result *result, char *name)
{
    *result = (struct result){.name = name,
                              .gate = true,
                              .threshold = NAN,
                              .cpu_ms = {NAN, NAN},
                              .peak_bytes = {NAN, NAN}};
    result_clear_figures(result);
}

struct result *run_add_result(struct run *run, const char *name)
{
    struct result *result = MEM_PUSH(run->results, run->result_count);
    result_init(result, str_copy(name));
    return result;
}

void result_fail(struct result *result, char *error)
{
    result_clear_figures(result);
    result->error = error;
}

void result_add_note(struct result *result, const char *format, ...)
{
    char *sentence = NULL, *earlier = result->note;
    va_list args;
    va_start(args, format);
    if (vasprintf(&sentence, format, args) < 0)
        abort();
    va_end(args);
    result->note = str_format("%s%s%s", earlier ? earlier : "", earlier ? "; " : "", sentence);
    free(earlier);
    free(sentence);
}

bool result_is_compared(const struct result *result)
{
    return result->verdict == VERDICT_REGRESSION || result->verdict == VERDICT_INCONCLUSIVE ||
           result->verdict == VERDICT_IMPROVEMENT || result->verdict == VERDICT_UNCHANGED;
}

void run_fail(struct run *run, const struct error *err)
{
    free(run->error);
    run->error = str_copy(err->message);
    run->bad_input = err->kind == ERROR_INPUT;
    run->state = RUN_FAILED;
    run->verdict = VERDICT_FAILED;
}

bool run_is_finished(const struct run *run)
{
    return run->state != RUN_QUEUED && run->state != RUN_RUNNING;
}

void result_release(struct result *result)
{
    for (size_t i = 0; i < result->param_count; i++) {
        free(result->params[i].name);
        free(result->params[i].value);
    }
    free(result->params);
    free(result->name);
    free(result->benchmark);
    free(result->family);
    free(result->unit);
    free(result->error);
    free(result->note);
    free(result->samples);
    strlist_release(&result->members);
}

void run_release(struct run *run)
{
    for (size_t i = 0; i < run->result_count; i++)
        result_release(&run->results[i]);
    for (size_t i = 0; i < run->group_count; i++)
        free(run->groups[i].name);
    for (int side = 0; side < SIDE_COUNT; side++) {
        free(run->sides[side].subject);
        free(run->sides[side].name);
        free(run->sides[side].label);
        free(run->sides[side].config);
        free(run->sides[side].build);
        free(run->sides[side].compiler);
        free(run->sides[side].settings);
    }
    for (size_t i = 0; i < run->profile_count; i++)
        profile_release(&run->profiles[i]);
    free(run->profiles);
    free(run->machine.id);
    free(run->machine.cpu);
    free(run->machine.kernel);
    free(run->machine.toolchain);
    free(run->results);
    free(run->groups);
    free(run->command);
    free(run->measured_at);
    free(run->variant);
    free(run->error);
    strlist_release(&run->notes);
    *run = (struct run){0};
}

double result_loss(const struct result *result)
{
    return result->better == BETTER_HIGHER ? -result->change : result->change;
}
