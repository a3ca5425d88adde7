#include "cli/init/draft_write.h"

#include <stdlib.h>

#include "cli/init/source_tree.h"
#include "common/base/text.h"
#include "runner/config/config.h"

enum { SUITE_BUDGET_S = 180, BUDGET_MIN_S = 2, BUDGET_MAX_S = 60, LISTED_MAX = 20 };

/* In quotes only if YAML would read it as something else. */
static void write_scalar(struct buf *out, const char *value)
{
    if (!pattern_matches("^[^A-Za-z0-9./]|: | #|[: ]$|^(null|Null|NULL)$", value)) {
        buf_puts(out, value);
        return;
    }
    buf_putc(out, '\'');
    for (; *value; value++) {
        if (*value == '\'')
            buf_putc(out, '\'');
        buf_putc(out, *value);
    }
    buf_putc(out, '\'');
}

/* Writes `prefix` and `value` as one text, or nothing if `value` is NULL. */
static void write_setting(struct buf *out, const char *lead, const char *prefix, const char *value)
{
    if (!value)
        return;
    char *joined = str_format("%s%s", prefix, value);
    buf_printf(out, "%s ", lead);
    write_scalar(out, joined);
    buf_putc(out, '\n');
    free(joined);
}

static void write_lines(struct buf *out, const char *prefix, const char *text)
{
    while (*text) {
        int length = (int)strcspn(text, "\n");
        buf_printf(out, "%s%.*s\n", prefix, length, text);
        text += length + (text[length] == '\n');
    }
}

static void write_build(const struct draft *draft, const char *enter, struct buf *out)
{
    struct strlist commands = {0};
    strlist_add_all(&commands, &draft->setup);
    for (size_t i = 0; i < draft->candidate_count; i++) {
        const struct draft_benchmark *one = &draft->candidates[i];
        if (one->build && draft_uses(draft, one) && !strlist_has(&commands, one->build))
            strlist_add(&commands, one->build);
    }
    if (draft->build_all && !draft_count(draft))
        strlist_add(&commands, draft->build_all);
    struct buf script = {0};
    for (size_t i = 0; i < commands.count; i++)
        buf_printf(&script, "%s%s", i ? " &&\n" : enter, commands.items[i]);
    buf_puts(out, "# Runs once in a fresh checkout of each side. Build as you do for a release.\n");
    buf_puts(out, commands.count ? "build: |\n" : "# build: make\n");
    write_lines(out, "  ", buf_text(&script));
    buf_release(&script);
    strlist_release(&commands);
}

static void write_links(const struct draft *draft, const char *folder, struct buf *out)
{
    if (draft->links.count)
        buf_puts(out, "\n# These are not in git; both sides get them from your clone.\nlink:\n");
    for (size_t i = 0; i < draft->links.count; i++)
        write_setting(out, "  -", folder, draft->links.items[i]);
}

static void write_benchmark(const struct draft_benchmark *benchmark, const char *enter,
                            const char *folder, struct buf *out)
{
    write_setting(out, "  - name:", benchmark->name, benchmark->functions ? "/{function}" : "");
    write_setting(out, "    run:", enter, benchmark->run);
    if (benchmark->functions)
        buf_printf(out, "    params: {function: [%s]}\n", benchmark->functions);
    write_setting(out, "    format:", "", benchmark->format);
    write_setting(out, "    pattern:", "", benchmark->pattern);
    write_setting(out, "    output:", folder, benchmark->output);
    if (benchmark->clock_speed)
        buf_printf(
            out,
            "    clock_speed: %d  # shortens the harness; remove it if the code has timeouts\n",
            benchmark->clock_speed);
    if (benchmark->starts_threads)
        buf_puts(out, "    cpus: all  # it starts threads, and one CPU would hide a lock\n");
}

static bool is_clean(const char *text)
{
    struct buf clean = {0};
    text_append_clean(&clean, text, strlen(text));
    bool same = text_equal(buf_text(&clean), text) && !strstr(text, "\u2028") &&
                !strstr(text, "\u2029") && !strstr(text, "\ufffe") && !strstr(text, "\uffff");
    buf_release(&clean);
    return same;
}

bool draft_can_write(const struct draft_benchmark *benchmark)
{
    struct buf text = {0};
    struct config config = {0};
    struct error ignored;
    buf_puts(&text, "benchmarks:\n");
    write_benchmark(benchmark, "", "", &text);
    bool sound = !config_parse(&config, "", text.data, text.size, &ignored) &&
                 text_starts_with(config.benchmarks->name, benchmark->name) &&
                 !strchr(benchmark->run, '\n') && is_clean(benchmark->run) &&
                 (!benchmark->build || is_clean(benchmark->build));
    config_release(&config);
    buf_release(&text);
    return sound;
}

static void write_stand_in(const struct draft *draft, const char *enter, struct buf *out)
{
    struct draft_benchmark stand_in = {.name = "tests", .run = draft->tests};
    if (draft->tests) {
        buf_puts(out, "  # No benchmark was found, so this times the tests.\n");
    } else {
        stand_in.name = "main";
        stand_in.run = "echo \"put a benchmark's command in tare.yml\" >&2; exit 1";
    }
    buf_puts(out, "  # Give a command that does what your users wait for, in 0.1 to 0.5 s.\n");
    write_benchmark(&stand_in, enter, "", out);
}

static void write_benchmarks(const struct draft *draft, const char *enter, const char *folder,
                             struct buf *out)
{
    buf_puts(out, "# Each `run` starts in this file's folder, in many fresh processes. Short ones "
                  "give\n# a verdict soonest.\nbenchmarks:\n");
    const char *last_comment = NULL;
    for (size_t i = 0; i < draft->candidate_count; i++) {
        const struct draft_benchmark *one = &draft->candidates[i];
        if (!draft_uses(draft, one))
            continue;
        if (one->comment && !text_equal(one->comment, last_comment))
            write_lines(out, "  # ", one->comment);
        last_comment = one->comment;
        write_benchmark(one, enter, folder, out);
    }
    if (!draft_count(draft))
        write_stand_in(draft, enter, out);
}

void draft_write_passed_over(const struct draft *draft, const char *prefix, struct buf *out)
{
    size_t count = 0;
    for (size_t i = 0; i < draft->candidate_count; i++) {
        const struct draft_benchmark *one = &draft->candidates[i];
        if (draft_uses(draft, one) || count++ >= LISTED_MAX)
            continue;
        if (count == 1)
            buf_printf(out, "%sPassed over:\n", prefix);
        bool shown = is_clean(one->name) && !strchr(one->name, '\n');
        buf_printf(out, "%s  %s: %s\n", prefix, shown ? one->name : "(unprintable)", one->reason);
    }
    if (count > LISTED_MAX)
        buf_printf(out, "%s  and %zu more\n", prefix, count - LISTED_MAX);
}

void draft_write(struct draft *draft, const char *folder, struct buf *out)
{
    const char *enter = draft_in_folder(draft, folder, "");
    size_t count = draft_count(draft), budget_s = SUITE_BUDGET_S / (count ? count : 1);
    budget_s = budget_s < BUDGET_MIN_S ? BUDGET_MIN_S : budget_s;
    budget_s = budget_s > BUDGET_MAX_S ? BUDGET_MAX_S : budget_s;
    buf_puts(out,
             "# `tare check` builds and runs this once; `tare compare` measures your changes.\n\n");
    write_build(draft, enter, out);
    write_links(draft, folder, out);
    buf_printf(out,
               "\nthreshold: 2%%  # the smallest loss that fails the gate\n"
               "budget: %zus  # measuring time per benchmark; a clear verdict ends it sooner\n\n",
               budget_s);
    write_benchmarks(draft, enter, folder, out);
    buf_puts(out, "\n  # One entry can stand for several, and read lines such as \"12.5 ms\":\n"
                  "  # - name: parse/{size}\n"
                  "  #   run: ./bench parse --size {size}\n"
                  "  #   params: {size: [10, 1000]}\n"
                  "  #   format: lines\n\n");
    size_t size = out->size;
    draft_write_passed_over(draft, "# ", out);
    if (out->size == size)
        buf_truncate(out, size - 1);
}
