#include "common/report/page.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unictype.h>
#include <uninorm.h>
#include <unistr.h>
#include <uniwidth.h>

#include "common/base/text.h"
#include "common/report/inert.h"
#include "common/report/wording.h"

enum { TERMINAL_COLUMNS = 100, MAIL_COLUMNS = 72, HANGING = 4, GREEK_MU = 0x3bc };

struct page page_for_text(struct buf *out, const struct report_options *options)
{
    if (options->plain)
        return (struct page){out, out->size, PAGE_MAIL, false, MAIL_COLUMNS};
    return (struct page){out, out->size, PAGE_TERMINAL, options->colour, TERMINAL_COLUMNS};
}

struct page page_for_markdown(struct buf *out)
{
    return (struct page){out, out->size, PAGE_MARKDOWN, false, INT_MAX / 2};
}

enum style style_of_verdict(enum verdict verdict)
{
    static const enum style styles[VERDICT_COUNT] = {[VERDICT_FAILED] = STYLE_FAILED,
                                                     [VERDICT_REGRESSION] = STYLE_BAD,
                                                     [VERDICT_INCONCLUSIVE] = STYLE_DOUBTFUL,
                                                     [VERDICT_REMOVED] = STYLE_DOUBTFUL,
                                                     [VERDICT_IMPROVEMENT] = STYLE_GOOD};
    return styles[verdict];
}

static int width_of(const char *text, size_t size)
{
    return u8_width((const uint8_t *)text, size, "UTF-8");
}

int page_width_of(const char *text)
{
    return width_of(text, strlen(text));
}

/* Letters lose their accents. Other characters become \uXXXX, so that names stay distinct. */
static char *ascii_of(const struct buf *text)
{
    struct buf ascii = {0};
    size_t size = 0;
    uint8_t *apart =
        u8_normalize(UNINORM_NFKD, (const uint8_t *)buf_text(text), text->size, NULL, &size);
    for (size_t at = 0; apart && at < size;) {
        ucs4_t code = 0;
        at += (size_t)u8_mbtouc(&code, apart + at, size - at);
        if (code < 0x80 || code == GREEK_MU)
            buf_putc(&ascii, (char)(code == GREEK_MU ? 'u' : code));
        else if (!uc_is_property_diacritic(code))
            buf_printf(&ascii, code > 0xffff ? "\\U%08x" : "\\u%04x", code);
    }
    free(apart);
    return buf_take(&ascii);
}

char *page_clean(const struct page *page, const char *text)
{
    struct buf line = {0};
    wording_line(&line, text);
    char *clean = page->kind == PAGE_MAIL ? ascii_of(&line) : buf_take(&line);
    buf_release(&line);
    return clean;
}

void page_put(const struct page *page, enum style style, const char *text)
{
    static const char *const colours[STYLE_COUNT] = {"", "1", "2", "32", "33", "1;31", "1;35"};
    if (page->kind == PAGE_MARKDOWN) {
        bool stressed = *text && (style == STYLE_BOLD || style >= STYLE_BAD);
        buf_puts(page->out, stressed ? "**" : "");
        inert_markdown(page->out, text, SIZE_MAX);
        buf_puts(page->out, stressed ? "**" : "");
    } else if (page->colour && style) {
        buf_printf(page->out, "\033[%sm%s\033[0m", colours[style], text);
    } else {
        buf_puts(page->out, text);
    }
}

void page_gap(const struct page *page)
{
    const struct buf *out = page->out;
    if (out->size > page->start + 1 && out->data[out->size - 2] != '\n')
        buf_putc(page->out, '\n');
}

/* Appends `text`, which starts at `column`. Only a mail breaks a word that fills a whole line. */
static void fold(const struct page *page, struct buf *folded, const char *text, int column,
                 int indent)
{
    for (const char *word = text; *word;) {
        size_t gap = strspn(word, " "), size = gap + strcspn(word + gap, " ");
        if (size == gap)
            break;
        /* A count stays with what it counts. */
        if (strspn(word + gap, "0123456789") == size - gap && word[size] && word[size + 1] > ' ')
            size += 1 + strcspn(word + size + 1, " ");
        if (column + width_of(word, size) > page->columns && (column > indent || gap)) {
            if (column > indent) {
                buf_printf(folded, "\n%*s", indent, "");
                column = indent;
            }
            word += gap;
            size -= gap;
        }
        if (page->kind == PAGE_MAIL && size > (size_t)(page->columns - column))
            size = (size_t)(page->columns - column);
        buf_append(folded, word, size);
        column += width_of(word, size);
        word += size;
    }
}

static void put_folded(const struct page *page, enum style style, const char *text, int column,
                       int indent)
{
    struct buf folded = {0};
    char *clean = page_clean(page, text);
    fold(page, &folded, clean, column, indent);
    page_put(page, style, buf_text(&folded));
    buf_putc(page->out, '\n');
    buf_release(&folded);
    free(clean);
}

void page_paragraph(const struct page *page, enum style style, const char *text, int indent)
{
    if (page->kind == PAGE_MARKDOWN) {
        page_gap(page);
        /* At the start of a line, a user's "1. " or "- " would open a list. */
        if (!(*text >= 'A' && *text <= 'Z') && !(*text >= 'a' && *text <= 'z'))
            buf_puts(page->out, "&#8203;");
    }
    put_folded(page, style, text, 0, indent);
}

/* Leaves the line at column `indent`. */
static void put_label(const struct page *page, enum style style, const char *label, int indent)
{
    char *clean = page_clean(page, label);
    int room = indent - page_width_of(clean);
    if (page->kind == PAGE_MARKDOWN) {
        buf_puts(page->out, "- ");
        page_put(page, STYLE_BOLD, clean + strspn(clean, " "));
        buf_putc(page->out, ' ');
    } else if (room > 0) {
        page_put(page, style, clean);
        buf_printf(page->out, "%*s", room, "");
    } else {
        put_folded(page, style, clean, 0, HANGING);
        buf_printf(page->out, "%*s", indent, "");
    }
    free(clean);
}

void page_labelled(const struct page *page, enum style style, const char *label, const char *text,
                   int indent)
{
    if (!text)
        return;
    put_label(page, style, label, indent);
    put_folded(page, style, text, indent, indent);
}

/* Breaks with a backslash: between words where it can, and else within one, around whose single
 * quotes it steps. */
static void fold_command(const struct page *page, const char *command, int indent)
{
    int column = indent, last = page->columns - (int)strlen(" '\\");
    bool quoted = false, escaped = false;
    for (const char *at = command; *at; at++) {
        bool between = *at == ' ' && !quoted && !escaped;
        if (between && column + 1 + (int)strcspn(at + 1, " ") > last) {
            buf_printf(page->out, " \\\n%*s", indent, "");
            column = indent;
            continue;
        }
        if (column >= last && !escaped) {
            buf_puts(page->out, quoted ? "'\\\n'" : "\\\n");
            column = quoted;
        }
        buf_putc(page->out, *at);
        column++;
        quoted ^= *at == '\'' && !escaped;
        escaped = *at == '\\' && !quoted && !escaped;
    }
}

void page_command(const struct page *page, const char *label, const char *command, int indent)
{
    if (!command)
        return;
    if (page->kind == PAGE_MARKDOWN) {
        page_paragraph(page, STYLE_NONE, label, 0);
        inert_block(page->out, command, SIZE_MAX);
        return;
    }
    char *clean = page_clean(page, command);
    put_label(page, STYLE_NONE, label, indent);
    if (page->kind == PAGE_MAIL)
        fold_command(page, clean, indent);
    else
        buf_puts(page->out, clean);
    buf_putc(page->out, '\n');
    free(clean);
}

void page_link(const struct page *page, const char *label, const char *url, int indent)
{
    if (url && page->kind == PAGE_MARKDOWN) {
        page_gap(page);
        inert_link(page->out, "Charts and log", url);
        buf_putc(page->out, '\n');
    } else {
        page_labelled(page, STYLE_NONE, label, url, indent);
    }
}

void page_error(const struct page *page, const char *subject, const char *error)
{
    bool block = page->kind == PAGE_MARKDOWN;
    size_t size = block ? 0 : strcspn(error, "\n");
    char *first = str_format("%s: %.*s", subject, (int)size, error);
    page_paragraph(page, STYLE_NONE, first, HANGING);
    free(first);
    if (block) {
        inert_block(page->out, error, SIZE_MAX);
        return;
    }
    for (const char *line = error + size; *line && line[1]; line += size) {
        size = strcspn(++line, "\n");
        char *indented = str_format("%*s%.*s", *line == ' ' ? 0 : HANGING, "", (int)size, line);
        if (page->kind == PAGE_MAIL) {
            put_folded(page, STYLE_NONE, indented, 0, HANGING);
        } else {
            text_append_clean(page->out, indented, strlen(indented));
            buf_putc(page->out, '\n');
        }
        free(indented);
    }
}
