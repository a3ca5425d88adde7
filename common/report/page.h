/* Text laid out for people: folded to a width for a terminal or a mail, or as Markdown. Every
 * function takes users' text as it came, and makes it safe. */
#ifndef TARE_COMMON_REPORT_PAGE_H
#define TARE_COMMON_REPORT_PAGE_H

#include "common/report/report.h"

enum page_kind { PAGE_TERMINAL, PAGE_MAIL, PAGE_MARKDOWN };

enum style {
    STYLE_NONE,
    STYLE_BOLD,
    STYLE_FAINT,
    STYLE_GOOD,
    STYLE_DOUBTFUL,
    STYLE_BAD,
    STYLE_FAILED,
    STYLE_COUNT
};

struct page {
    struct buf *out;
    size_t start; /* of the page, in `out` */
    enum page_kind kind;
    bool colour;
    int columns;
};

struct page page_for_text(struct buf *out, const struct report_options *options);
struct page page_for_markdown(struct buf *out);

enum style style_of_verdict(enum verdict verdict);
/* The columns that UTF-8 fills: accents take none, East Asian scripts and emoji two. */
int page_width_of(const char *text);
/* `text` as one line without control characters, in ASCII for a mail. The caller frees it. */
char *page_clean(const struct page *page, const char *text);

/* Text that is clean already, with no newline. */
void page_put(const struct page *page, enum style style, const char *text);
/* An empty line, unless the page is empty or ends in one. */
void page_gap(const struct page *page);
/* Folded between words; its later lines are indented. */
void page_paragraph(const struct page *page, enum style style, const char *text, int indent);
/* An item of a list: `text` starts at column `indent`. Nothing if `text` is NULL. */
void page_labelled(const struct page *page, enum style style, const char *label, const char *text,
                   int indent);
/* The same for a line that is to be copied. Only a mail folds it, and so that a shell joins it. */
void page_command(const struct page *page, const char *label, const char *command, int indent);
void page_link(const struct page *page, const char *label, const char *url, int indent);
/* An error's later lines are a program's output, and keep their breaks. */
void page_error(const struct page *page, const char *subject, const char *error);

#endif
