#include "runner/compare/advice.h"

#include <math.h>
#include <string.h>

#include "common/base/file.h"
#include "common/base/text.h"

#define TO_DECIDE "To decide "
#define SLOW_PAIR_S 0.2
#define BEARABLE_BUDGET_S 600
#define BEARABLE_THRESHOLD 30
#define FEW_LAYOUTS 32
#define MUCH_NOISE_PERCENT 8

/* A kernel setting, the value at which it adds noise, and what to do then. */
static const struct {
    const char *path, *noisy, *advice;
} settings[] = {
    {"/sys/devices/system/cpu/cpu0/cpufreq/scaling_governor", "powersave",
     "the clock follows the load; try `cpupower frequency-set -g performance`"},
    {"/sys/devices/system/cpu/cpu0/cpufreq/scaling_governor", "ondemand",
     "the clock follows the load; try `cpupower frequency-set -g performance`"},
    {"/sys/devices/system/cpu/cpu0/cpufreq/scaling_governor", "schedutil",
     "the clock follows the load; try `cpupower frequency-set -g performance`"},
    {"/sys/devices/system/cpu/intel_pstate/no_turbo", "0",
     "turbo is on; write 1 to /sys/devices/system/cpu/intel_pstate/no_turbo"},
    {"/sys/devices/system/cpu/cpufreq/boost", "1",
     "boost is on; write 0 to /sys/devices/system/cpu/cpufreq/boost"},
    {"/sys/devices/system/cpu/smt/active", "1",
     "the measuring CPU shares its core; keep its sibling idle, or turn SMT off"},
    {"/proc/cpuinfo", " hypervisor",
     "it is virtual, and shares cores and caches with others; bare metal is steadier"},
};

/* Rounds up to one significant digit. */
static double round_up(double value)
{
    double step = pow(10, floor(log10(value)));
    return step * ceil(value / step - 1e-9);
}

void advice_for_run(struct strlist *advice, const struct run *run, int fixed_pairs)
{
    double budget_s = 0, pairs = 0, could_see = 0;
    size_t count = 0;
    const char *name = NULL;
    for (const struct result *result = run->results; result < run->results + run->result_count;
         result++) {
        if (result->verdict != VERDICT_INCONCLUSIVE || !result->gate || result->incomplete)
            continue;
        double needed_s = isfinite(result->budget_needed_s) ? result->budget_needed_s : INFINITY;
        budget_s = fmax(budget_s, needed_s);
        pairs = fmax(pairs, result->pairs * needed_s / fmax(ceil(result->seconds), 1));
        could_see = fmax(could_see, result->could_see);
        name = result->name;
        count++;
    }
    if (!count)
        return;
    struct buf line = {0};
    if (count == 1)
        buf_printf(&line, TO_DECIDE "%s, ", name);
    else
        buf_printf(&line, TO_DECIDE "the %zu inconclusive results, ", count);
    if (budget_s <= BEARABLE_BUDGET_S && fixed_pairs)
        buf_printf(&line, "run again with --pairs %.0f.", round_up(fmax(pairs, 2 * fixed_pairs)));
    else if (budget_s <= BEARABLE_BUDGET_S)
        buf_printf(&line, "run again with --budget %.0fs.", round_up(fmax(budget_s, 1)));
    else if (could_see > 0 && could_see <= BEARABLE_THRESHOLD)
        buf_printf(
            &line,
            "more time is no help at this noise: use --threshold %g%%, or --metric instructions.",
            round_up(could_see));
    else
        buf_puts(&line, "more time is no help at this noise: use --metric instructions, or ask "
                        "`tare calibrate` what would help.");
    strlist_adopt(advice, buf_take(&line));
}

void advice_renew(struct run *run)
{
    struct strlist kept = {0};
    for (size_t i = 0; i < run->notes.count; i++)
        if (!text_starts_with(run->notes.items[i], TO_DECIDE))
            strlist_add(&kept, run->notes.items[i]);
    strlist_release(&run->notes);
    run->notes = kept;
    advice_for_run(&run->notes, run, 0);
}

void advice_for_machine(struct strlist *advice)
{
    for (size_t i = 0; i < COUNT_OF(settings); i++) {
        struct error ignored;
        struct buf text = {0};
        if (file_read(settings[i].path, &text, &ignored) == 0 &&
            strstr(buf_text(&text), settings[i].noisy))
            strlist_add(advice, settings[i].advice);
        buf_release(&text);
    }
}

void advice_for_result(struct strlist *advice, const struct result *result)
{
    if (result->error || result->exact || !result->pairs)
        return;
    if (result->interval.low > 100 || result->interval.high < 100)
        strlist_add(advice, "it differs from itself: does it depend on TARE_SIDE, or on files that "
                            "earlier processes left?");
    if (!(result->could_see > result->threshold))
        return;
    double effort = pow(result->could_see / result->threshold, 2);
    if (isfinite(effort))
        strlist_adopt(advice, str_format("give it `budget: %.0fs`, or `threshold: %.1f%%`",
                                         ceil(result->seconds * effort),
                                         ceil(result->could_see * 10) / 10));
    if (!result->sliced && result->seconds / result->pairs > SLOW_PAIR_S)
        strlist_adopt(advice,
                      str_format("a pair takes %.2g s; a shorter process usually helps, since "
                                 "each draws its own luck however long it runs",
                                 result->seconds / result->pairs));
    if (result->layouts > 1 && result->layouts < FEW_LAYOUTS && result->pairs > 4 * result->layouts)
        strlist_add(advice, "it had few layouts for its pairs; raise `layouts`, or link with lld");
    if (result->noise > MUCH_NOISE_PERCENT)
        strlist_add(advice, "`metric: instructions` has next to no noise, but is blind to caches "
                            "and branches");
}
