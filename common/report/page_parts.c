#include "common/report/page_parts.h"

#include <stdlib.h>

#include "common/model/profile.h"
#include "common/report/facts.h"
#include "common/report/wording.h"

enum { GAINS_SHOWN = 5, LABEL_COLUMNS = 10, FIGURES_COLUMNS = 31 };

static void put_function(const struct page *page, const struct profile_row *function)
{
    struct buf figures = {0}, name = {0};
    buf_printf(&figures, "%+9.2f %8.2f%% %8.2f%%", profile_gain(function),
               function->cost[SIDE_HEAD], function->cost[SIDE_BASE]);
    buf_printf(&name, "%s%s", function->name, function->clear ? "" : "  (within the noise)");
    page_labelled(page, function->clear ? STYLE_NONE : STYLE_FAINT, figures.data, name.data,
                  FIGURES_COLUMNS);
    buf_release(&figures);
    buf_release(&name);
}

/* The largest gains, then the clear losses, since work may have moved from one to the other. */
static void put_profile(const struct page *page, const struct run *run,
                        const struct profile *profile)
{
    struct buf title = {0};
    if (run->variant)
        buf_printf(&title, "%s: ", run->variant);
    wording_profile(&title, profile);
    page_gap(page);
    if (profile->error) {
        page_error(page, title.data, profile->error);
    } else {
        page_paragraph(page, STYLE_NONE, title.data, 4);
        if (page->kind == PAGE_MARKDOWN)
            page_gap(page);
        page_labelled(page, STYLE_BOLD, "     gain      head      base", "function",
                      FIGURES_COLUMNS);
    }
    for (size_t i = 0; i < profile->function_count; i++) {
        const struct profile_row *function = &profile->functions[i];
        bool gained = i < GAINS_SHOWN && (i == 0 || profile_gain(function) >= 0.05);
        if (gained ||
            (i + 2 >= profile->function_count && function->clear && profile_gain(function) < 0))
            put_function(page, function);
    }
    if (profile->note)
        page_paragraph(page, STYLE_FAINT, profile->note, 0);
    buf_release(&title);
}

void page_put_profiles(const struct page *page, const struct run *run)
{
    for (size_t i = 0; i < run->profile_count; i++)
        put_profile(page, run, &run->profiles[i]);
}

void page_put_origin(const struct page *page, const struct run *runs, size_t count,
                     const char *link)
{
    struct facts facts;
    const char *command = NULL;
    facts_init(&facts, runs, count);
    page_gap(page);
    for (int fact = 0; fact < FACT_COUNT; fact++)
        page_labelled(page, STYLE_FAINT, fact_labels[fact], facts.texts[fact], LABEL_COLUMNS);
    facts_release(&facts);
    for (size_t i = 0; !command && i < count; i++)
        command = runs[i].command;
    char *label = str_format("Repeat%s:", facts_repeat_condition(runs, count));
    page_command(page, label, command, LABEL_COLUMNS);
    free(label);
    page_link(page, "Details:", link, LABEL_COLUMNS);
}
