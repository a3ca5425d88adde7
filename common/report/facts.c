#include "common/report/facts.h"

#include <stdlib.h>

#include "common/base/text.h"
#include "common/report/wording.h"

const char *const fact_labels[FACT_COUNT] = {"Machine:", "Compiler:", "Build:", "Date:"};

/* Commands that were only timed were built by nobody that Tare knows. */
static const char *compiler_of(const struct run *run, enum side side)
{
    const struct run_side *own = &run->sides[side];
    return own->compiler ? own->compiler : *own->commit ? run->machine.toolchain : NULL;
}

static const char *build_of(const struct run *run, enum side side)
{
    return run->sides[side].build;
}

static char *by_side(const struct run *runs, size_t count,
                     const char *(*text_of)(const struct run *, enum side))
{
    struct buf text = {0};
    const char *base = NULL;
    for (size_t i = 0; !base && i < count; i++)
        base = text_of(&runs[i], SIDE_BASE);
    buf_puts(&text, base ? base : "");
    for (const struct run *run = runs; run < runs + count; run++) {
        const char *own = text_of(run, SIDE_HEAD);
        char *title = run->variant ? str_copy(run->variant) : wording_side_title(run, SIDE_HEAD);
        if (own && !text_equal(own, base))
            buf_printf(&text, "%s%s: %s", text.size ? "; for " : "for ", title, own);
        free(title);
    }
    char *found = text.size ? buf_take(&text) : NULL;
    buf_release(&text);
    return found;
}

static char *machine_of(const struct machine *machine)
{
    struct buf text = {0};
    buf_puts(&text, machine->cpu);
    if (machine->cores > 0)
        buf_printf(&text, ", %d core%s", machine->cores, machine->cores == 1 ? "" : "s");
    if (machine->kernel)
        buf_printf(&text, ", %s", machine->kernel);
    return buf_take(&text);
}

static char *date_of(const char *time)
{
    bool usual = strlen(time) == strlen("2026-01-31T12:00:00Z") && text_matches("*T*:*:*Z", time);
    return usual ? str_format("%.10s %.5s UTC", time, time + 11) : str_copy(time);
}

void facts_init(struct facts *facts, const struct run *runs, size_t count)
{
    *facts = (struct facts){{[FACT_COMPILER] = by_side(runs, count, compiler_of),
                             [FACT_BUILD] = by_side(runs, count, build_of)}};
    for (const struct run *run = runs; run < runs + count; run++) {
        if (!facts->texts[FACT_MACHINE] && run->machine.cpu)
            facts->texts[FACT_MACHINE] = machine_of(&run->machine);
        if (!facts->texts[FACT_DATE] && run->measured_at)
            facts->texts[FACT_DATE] = date_of(run->measured_at);
    }
}

void facts_release(struct facts *facts)
{
    for (int fact = 0; fact < FACT_COUNT; fact++)
        free(facts->texts[fact]);
    *facts = (struct facts){0};
}

const char *facts_repeat_condition(const struct run *runs, size_t count)
{
    for (const struct run *run = runs; run < runs + count; run++)
        for (const struct run_side *side = run->sides; side < run->sides + SIDE_COUNT; side++)
            if (side->label && text_starts_with(side->label, RUN_WORKING_TREE))
                return ", with the same uncommitted edit";
    return "";
}
