#include "runner/measure/allocations.h"

#include <stdlib.h>

#include "common/base/crypto.h"
#include "common/base/file.h"
#include "runner/exec/file_calls.h"
#include "runner/measure/heap_file.h"
#include "runner/measure/heap_programs.h"
#include "runner/measure/sampler.h"

/* Counting, and slowing on purpose, must not be what pushes a process over its timeout. */
enum { NAME_BYTES = 8, TIMEOUT_FACTOR = 10 };

const char *const allocation_names[HEAP_FIGURES] = {"allocations", "allocated", "peak-heap"};

bool allocations_are_beside(const struct measurement *timed)
{
    bool asked = false;
    for (int side = 0; side < SIDE_COUNT; side++) {
        const struct benchmark *definition = timed->definitions[side];
        if (definition && definition->metric == METRIC_ALLOCATIONS)
            return false;
        asked |= definition && definition->also_allocations;
    }
    return asked;
}

static bool is_wanted(const struct measurement *timed)
{
    bool chosen = false;
    for (int i = 0; i < HEAP_FIGURES && allocations_are_beside(timed); i++)
        chosen |= filters_want_result(timed->filters, timed->benchmark, allocation_names[i]);
    return chosen;
}

/* It borrows all that `timed` points to. */
static const struct benchmark *define_counting(struct measurements *all,
                                               const struct benchmark *timed)
{
    struct benchmark *counting = mem_new(1, sizeof *counting);
    *counting = *timed;
    counting->metric = METRIC_ALLOCATIONS;
    counting->also_cpu = counting->also_memory = counting->also_allocations = false;
    counting->judging.better = BETTER_UNKNOWN;
    counting->is_optional = !timed->also_allocations;
    all->counting = mem_grow(all->counting, all->counting_count, sizeof(struct benchmark *));
    return all->counting[all->counting_count++] = counting;
}

void allocations_plan(struct measurements *all)
{
    struct measurement *items = all->items;
    size_t count = all->count;
    all->items = NULL;
    all->count = 0;
    for (const struct measurement *timed = items; timed < items + count; timed++) {
        *MEM_PUSH(all->items, all->count) = *timed;
        if (!is_wanted(timed))
            continue;
        struct measurement *counting = MEM_PUSH(all->items, all->count);
        *counting = *timed;
        for (int side = SIDE_HEAD; side >= SIDE_BASE; side--)
            if (timed->definitions[side])
                counting->benchmark = counting->definitions[side] =
                    define_counting(all, timed->definitions[side]);
    }
    free(items);
}

/* What one sample's processes and its service add to their environment. */
static void fill_env(struct strlist *env, const char *library, const char *inherited)
{
    strlist_adopt(env, str_format("LD_PRELOAD=%s%s%s", library, *inherited ? ":" : "", inherited));
    /* Python's small objects would come from pools of its own. */
    strlist_add(env, "PYTHONMALLOC=malloc");
}

static int call_get_preloaded(struct helper_state *state, char *const *words, struct buf *reply,
                              struct error *err)
{
    (void)state, (void)words, (void)err;
    const char *preloaded = getenv("LD_PRELOAD");
    buf_puts(reply, preloaded ? preloaded : "");
    return 0;
}

/* With `below`, only those in that folder. */
static void add_programs(struct strlist *words, const struct trace *trace, const char *below)
{
    for (size_t i = 0; trace && i < trace->file_count; i++) {
        const struct trace_file *file = &trace->files[i];
        if (file->uses & TRACE_EXECUTED && S_ISREG(file->mode) &&
            (!below || path_below(file->real_path, below)))
            strlist_add(words, file->real_path);
    }
}

/* `served` is the trace of the service, or NULL. A load generator that is not the project's own may
 * go unseen. */
static int check_programs(struct sample *sample, const char *library, const struct trace *served,
                          struct error *err)
{
    const struct build *build = &sample->workspace->build;
    const struct trace *trace = sample->job.trace;
    bool complete = trace && !trace->incomplete && !(served && served->incomplete);
    struct strlist words = {0};
    struct buf runtime = {0};
    ADD_WORDS(&words, library, build->checkout, complete ? "complete" : "incomplete");
    add_programs(&words, served, NULL);
    add_programs(&words, trace, served ? build->checkout : NULL);
    int status = helper_run(build->helper, heap_programs_check, (const char *const *)words.items,
                            &runtime, err);
    if (!status && runtime.size && sample->side == SIDE_HEAD)
        measurement_note(sample->measurement,
                         "the objects of %.20s lie in a heap of its own, and only its calls to "
                         "malloc are counted",
                         runtime.data);
    strlist_release(&words);
    buf_release(&runtime);
    return status;
}

/* With a service, what counts is the time from the command's start to its end. */
static int run_counted(struct sample *sample, const char *library, enum heap_mode mode,
                       struct service_watch watch, struct buf *figures, struct error *err)
{
    struct helper *helper = sample->workspace->build.helper;
    struct service *service = sample->service;
    const char number[] = {(char)('0' + mode), '\0'};
    if (service && (service_stop(service, err) || service_start(service, watch, err) ||
                    helper_run(helper, heap_file_settle, WORDS(library), NULL, err)))
        return -1;
    strlist_add_all(&sample->env, watch.env);
    sample->job.env = (const char *const *)sample->env.items;
    sample->job.daemon_fd = service ? service_output_fd(service) : 0;
    sample->job.timeout_ms *= TIMEOUT_FACTOR;
    return helper_run(helper, heap_file_begin, WORDS(library, number), NULL, err) ||
                   sample_run(sample, err) ||
                   (service && helper_run(helper, heap_file_settle, WORDS(library), NULL, err)) ||
                   helper_run(helper, heap_file_read, WORDS(library), figures, err)
               ? -1
               : 0;
}

static void add_readings(struct sample *sample, const char *figures)
{
    for (int i = 0; i < HEAP_FIGURES; i++) {
        char *end = NULL;
        double value = (double)strtoull(figures, &end, 10);
        sample_add_reading(sample, allocation_names[i], i == HEAP_CALLS ? "allocs" : "B", value);
        sample->readings.items[i].may_repeat = true;
        figures = end;
    }
}

static int take_in(struct sample *sample, const char *library, enum heap_mode mode,
                   const struct heap_reader *reader, struct error *err)
{
    const struct build *build = &sample->workspace->build;
    bool warm_up = sample->job.log != NULL;
    struct buf inherited = {0}, figures = {0};
    struct strlist env = {0};
    struct trace served = {0};
    struct error ignored;
    int status = helper_run(build->helper, call_get_preloaded, NULL, &inherited, err);
    const char *preload = sample->workspace->preload;
    fill_env(&env, library, preload ? preload : buf_text(&inherited));
    struct service_watch watch = {sample->job.trace ? &served : NULL, &env};
    if (status || helper_run(build->helper, heap_file_create, WORDS(library), NULL, err) ||
        run_counted(sample, library, mode, watch, &figures, err) ||
        (reader &&
         helper_run(build->helper, reader->call, WORDS(library, reader->word), reader->reply, err)))
        status = -1;
    if (sample->service && service_stop(sample->service, status ? &ignored : err))
        status = -1;
    if (!status && warm_up &&
        check_programs(sample, library, sample->service ? &served : NULL, err))
        status = sample->benchmark->is_optional && err->kind == ERROR_INPUT ? 0 : -1;
    else if (!status)
        add_readings(sample, buf_text(&figures));
    trace_release(&served);
    strlist_release(&env);
    buf_release(&inherited);
    buf_release(&figures);
    return status;
}

/* Every path is as long as any other, since a program may copy its environment. */
int allocations_take(struct sample *sample, enum heap_mode mode, const struct heap_reader *reader,
                     struct error *err)
{
    const struct build *build = &sample->workspace->build;
    char names[2][2 * NAME_BYTES + 1];
    for (size_t i = 0; i < COUNT_OF(names); i++)
        crypto_random_hex(names[i], NAME_BYTES);
    char *dir = str_format("/tmp/tare-heap-%s", names[0]);
    char *library = str_format("%s/%s.so", dir, names[1]);
    executor_remove_at_exit(build->executor, dir);
    int status = take_in(sample, library, mode, reader, err);
    helper_succeeds(build->helper, call_remove_tree, WORDS(dir));
    free(library);
    free(dir);
    return status;
}

static int take_one(struct sample *sample, struct error *err)
{
    return allocations_take(sample, HEAP_COUNT, NULL, err) || sample_read(sample, err) ? -1 : 0;
}

static bool suits(const struct benchmark *benchmark, const struct pair *place)
{
    (void)place;
    return benchmark->metric == METRIC_ALLOCATIONS;
}

const struct sampler allocations_sampler = {suits, .take_one = take_one};
