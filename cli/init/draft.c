#include "cli/init/draft.h"

#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <strings.h>

#include "cli/init/draft_write.h"
#include "common/base/text.h"

const char *draft_keep(struct draft *draft, char *text)
{
    if (text)
        strlist_adopt(&draft->strings, text);
    return text;
}

const char *draft_format(struct draft *draft, const char *format, ...)
{
    char *text;
    va_list args;
    va_start(args, format);
    if (vasprintf(&text, format, args) < 0)
        abort();
    va_end(args);
    return draft_keep(draft, text);
}

const char *draft_quote(struct draft *draft, const char *word)
{
    struct buf quoted = {0};
    text_append_quoted(&quoted, word);
    return draft_keep(draft, buf_take(&quoted));
}

const char *draft_in_folder(struct draft *draft, const char *folder, const char *command)
{
    if (!*folder)
        return command;
    return draft_format(draft, "cd ./%s && %s", draft_quote(draft, folder), command);
}

const char *draft_in_subshell(struct draft *draft, const char *folder, const char *command)
{
    return *folder ? draft_format(draft, "(%s)", draft_in_folder(draft, folder, command)) : command;
}

void draft_setup(struct draft *draft, const char *command)
{
    if (!strlist_has(&draft->setup, command))
        strlist_add(&draft->setup, command);
}

void draft_link(struct draft *draft, const char *path)
{
    if (!strlist_has(&draft->links, path))
        strlist_add(&draft->links, path);
}

void draft_split(struct draft *draft, struct draft_benchmark *benchmark,
                 const struct strlist *functions)
{
    struct buf list = {0};
    for (size_t i = 0; i < functions->count; i++) {
        const char *quote = strcasecmp(functions->items[i], "null") == 0 ? "'" : "";
        buf_printf(&list, "%s%s%s%s", i ? ", " : "", quote, functions->items[i], quote);
    }
    benchmark->functions = draft_keep(draft, buf_take(&list));
    benchmark->function_count = functions->count;
    benchmark->comment =
        "A process for each function gives a verdict soonest. Add new ones to the list.";
}

static bool is_taken(const struct draft *draft, const char *name)
{
    for (size_t i = 0; i < draft->candidate_count; i++)
        if (draft->candidates[i].fitness != FITNESS_UNUSABLE &&
            text_equal(draft->candidates[i].name, name))
            return true;
    return false;
}

void draft_add(struct draft *draft, struct draft_benchmark benchmark)
{
    const char *name = benchmark.name = draft_keep(draft, str_copy(benchmark.name));
    benchmark.source = draft_keep(draft, str_copy(benchmark.source));
    for (int number = 2; benchmark.fitness != FITNESS_UNUSABLE && is_taken(draft, benchmark.name);
         number++)
        benchmark.name = draft_format(draft, "%s-%d", name, number);
    if (benchmark.fitness != FITNESS_UNUSABLE && !draft_can_write(&benchmark)) {
        benchmark.fitness = FITNESS_UNUSABLE;
        benchmark.reason = "its name or command cannot stand in a tare.yml";
    }
    *MEM_PUSH(draft->candidates, draft->candidate_count) = benchmark;
}

void draft_pass_over(struct draft *draft, const char *source, const char *reason)
{
    draft_add(draft,
              (struct draft_benchmark){
                  .name = source, .source = source, .fitness = FITNESS_UNUSABLE, .reason = reason});
}

bool draft_has_source(const struct draft *draft, const char *source)
{
    for (size_t i = 0; i < draft->candidate_count; i++)
        if (text_equal(draft->candidates[i].source, source))
            return true;
    return false;
}

enum fitness draft_fitness(const struct draft *draft)
{
    enum fitness best = FITNESS_UNUSABLE;
    for (size_t i = 0; i < draft->candidate_count && best != FITNESS_GOOD; i++)
        if (draft->candidates[i].fitness < best)
            best = draft->candidates[i].fitness;
    return best;
}

bool draft_uses(const struct draft *draft, const struct draft_benchmark *candidate)
{
    return candidate->fitness != FITNESS_UNUSABLE && candidate->fitness == draft_fitness(draft);
}

size_t draft_count(const struct draft *draft)
{
    size_t count = 0;
    for (size_t i = 0; i < draft->candidate_count; i++)
        if (draft_uses(draft, &draft->candidates[i]))
            count += draft->candidates[i].functions ? draft->candidates[i].function_count : 1;
    return count;
}

double seconds_per_function(size_t function_count)
{
    static const double process_ms = 200, least_ms = LEAST_FUNCTION_MS, most_ms = 100;
    double share_ms = floor(process_ms / (double)(function_count ? function_count : 1));
    return fmax(least_ms, fmin(most_ms, share_ms)) / 1000;
}

void draft_release(struct draft *draft)
{
    free(draft->candidates);
    strlist_release(&draft->setup);
    strlist_release(&draft->links);
    strlist_release(&draft->strings);
    *draft = (struct draft){0};
}
