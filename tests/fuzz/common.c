/* What both sides read: a run's JSON, its stored samples, and single words and texts. */
#include <math.h>

#include "common/base/base64.h"
#include "common/base/csv.h"
#include "common/base/date.h"
#include "common/base/parse.h"
#include "common/base/text.h"
#include "common/model/labels.h"
#include "common/model/project_name.h"
#include "common/model/run_json.h"
#include "common/report/inert.h"
#include "common/report/report.h"
#include "runner/formats/decode.h"
#include "runner/formats/number.h"
#include "server/history/badge.h"
#include "server/store/samples.h"
#include "tests/fuzz/target.h"
#include "verdict/judge/gate.h"

bool fuzz_samples(UNUSED const char *variant, const char *bytes, size_t size)
{
    struct result result = {0};
    struct buf again = {0};
    bool took = samples_unpack(&result, (const unsigned char *)bytes, size);
    if (took)
        samples_pack(&result, &again);
    PROMISE(!took || again.size == size);
    buf_release(&again);
    free(result.samples);
    return took;
}

/* Whatever a runner may upload is stored as JSON, read back, and shown in every form. */
static void use_run(const struct run *run)
{
    static report_writer *const writers[] = {report_table, report_markdown, report_csv,
                                             report_junit, report_html,     report_chart};
    struct buf out = {0};
    struct error err = {0};
    struct run again = {0};
    json_append(&out, run_to_json(run, true), false);
    json_t *stored = json_parse("run", out.data, out.size, &err);
    PROMISE(stored && run_from_json(&again, stored, &err) == 0);
    PROMISE(again.result_count == run->result_count);
    PROMISE(run_exit_code(&again, true) == run_exit_code(run, true));
    for (size_t i = 0; i < COUNT_OF(writers); i++)
        writers[i](&out, &again, &(struct report_options){0});
    PROMISE(!memchr(out.data, '\x1b', out.size));
    json_decref(stored);
    run_release(&again);
    buf_release(&out);
}

bool fuzz_run(UNUSED const char *variant, const char *bytes, size_t size)
{
    struct error err = {0};
    struct run run = {0};
    json_t *json = json_parse("run", bytes, size, &err);
    bool took = target_took(json ? run_from_json(&run, json, &err) : -1, &err);
    if (took)
        use_run(&run);
    run_release(&run);
    json_decref(json);
    return took;
}

static int read_quantities(const char *word)
{
    struct error err = {0};
    double real = 0;
    int64_t whole = 0;
    int taken = 0;
    if (target_took(parse_percent(word, &real, &err), &err) && ++taken)
        PROMISE(isfinite(real) && real >= 0);
    if (target_took(parse_duration(word, &whole, &err), &err) && ++taken)
        PROMISE(whole > 0);
    if (target_took(parse_size(word, &whole, &err), &err) && ++taken)
        PROMISE(whole >= 0);
    if (target_took(parse_integer(word, -5, 1000, &whole, &err), &err) && ++taken)
        PROMISE(whole >= -5 && whole <= 1000);
    if (target_took(project_name_check(word, &err), &err) && ++taken)
        PROMISE(word[0] && word[0] != '.' && !strchr(word, '/'));
    struct strlist labels = {0};
    if (target_took(labels_add(&labels, word, &err), &err))
        for (size_t i = 0; i < labels.count; i++)
            PROMISE(!strpbrk(labels.items[i], ", \n"));
    strlist_release(&labels);
    return taken;
}

bool fuzz_words(UNUSED const char *variant, const char *bytes, size_t size)
{
    char *word = str_slice(bytes, size);
    struct error err = {0};
    double value = 1;
    int64_t date_ms = 0;
    json_t *json = json_text(word);
    free(unit_normalise(&value, word));
    unit_better(word);
    int taken = read_quantities(word) + target_took(date_from_json(json, &date_ms, &err), &err) +
                date_read(word, DATE_DAY_FIRST, &date_ms) +
                date_read(word, DATE_MONTH_FIRST, &date_ms) +
                (number_read(word, '.', &value) == NUMBER_READ) +
                (number_read(word, ',', &value) == NUMBER_READ);
    json_decref(json);
    free(word);
    return taken > 0;
}

static bool is_utf8(const struct buf *text)
{
    json_t *checked = json_stringn(buf_text(text), text->size);
    json_decref(checked);
    return checked != NULL;
}

bool fuzz_text(UNUSED const char *variant, const char *bytes, size_t size)
{
    struct buf clean = {0}, decoded = {0}, binary = {0}, field = {0};
    text_append_clean(&clean, bytes, size);
    PROMISE(is_utf8(&clean) && strlen(buf_text(&clean)) == clean.size);
    PROMISE(!strpbrk(buf_text(&clean), "\x1b\r\b"));
    decode_text(&decoded, bytes, size);
    PROMISE(is_utf8(&decoded));
    text_append_tail(&decoded, bytes, size);
    csv_put_text(&field, buf_text(&clean));
    PROMISE(!strchr("=+-@", field.data[strspn(field.data, "\" \t\n")]) || strchr(clean.data, '"'));
    bool took = base64_decode(&binary, bytes, size);
    buf_release(&clean);
    buf_release(&decoded);
    buf_release(&binary);
    buf_release(&field);
    return took;
}

static size_t count_tags(const struct buf *xml)
{
    size_t count = 0;
    for (size_t i = 0; i < xml->size; i++)
        count += xml->data[i] == '<';
    return count;
}

/* Users' text on its way into Markdown, a chat or the badge. */
bool fuzz_markup(UNUSED const char *variant, const char *bytes, size_t size)
{
    char *text = str_slice(bytes, size);
    struct buf line = {0}, chat = {0}, block = {0}, badge = {0}, plain_badge = {0};
    size_t most_bytes = 1 + size * (size % 4) / 3;
    inert_plain(&line, text, most_bytes);
    inert_markdown(&line, text, most_bytes);
    PROMISE(is_utf8(&line) && !strchr(buf_text(&line), '\n'));
    inert_slack(&chat, text, most_bytes);
    PROMISE(is_utf8(&chat) && !strpbrk(buf_text(&chat), "<>\n"));
    inert_block(&block, text, most_bytes);
    PROMISE(is_utf8(&block));
    badge_draw(&badge, text, "healthy", "#4c1");
    badge_draw(&plain_badge, "label", "healthy", "#4c1");
    PROMISE(is_utf8(&badge) && count_tags(&badge) == count_tags(&plain_badge));
    struct buf *const made[] = {&line, &chat, &block, &badge, &plain_badge};
    for (size_t i = 0; i < COUNT_OF(made); i++)
        buf_release(made[i]);
    free(text);
    return true;
}
