#include "common/report/drawing.h"

#include <stdlib.h>
#include <string.h>
#include <unistr.h>

#include "common/report/page.h"
#include "common/report/wording.h"
#include "common/report/xml.h"

#define LINE_HEIGHT 1.4

void drawing_line(struct buf *out, struct pen pen, struct spot from, struct spot to)
{
    buf_printf(out, "<path d=\"M%.1f %.1fL%.1f %.1f\" stroke=\"%s\" stroke-width=\"%g\"%s/>\n",
               from.x, from.y, to.x, to.y, pen.ink, pen.size,
               pen.dashed ? " stroke-dasharray=\"4 3\"" : "");
}

/* On average, in DejaVu Sans, which is among the widest fonts that stand in for sans-serif. */
static double letter_width(struct pen pen)
{
    return pen.size * (pen.bold ? 0.61 : 0.56);
}

double drawing_text_width(struct pen pen, const char *text)
{
    return letter_width(pen) * page_width_of(text);
}

void drawing_text(struct buf *out, struct pen pen, struct spot at, const char *text, double room)
{
    struct buf clean = {0};
    wording_line(&clean, text);
    buf_printf(out, "<text x=\"%.1f\" y=\"%.1f\" font-size=\"%g\" fill=\"%s\"%s", at.x, at.y,
               pen.size, pen.ink, pen.bold ? " font-weight=\"bold\"" : "");
    if (pen.anchor)
        buf_printf(out, " text-anchor=\"%s\"", pen.anchor);
    buf_putc(out, '>');
    double width = drawing_text_width(pen, buf_text(&clean));
    const uint8_t *rest = (const uint8_t *)buf_text(&clean);
    if (width > room) {
        size_t letters = u8_mbsnlen(rest, clean.size);
        size_t kept = (size_t)((double)letters * room / width / 2);
        struct buf start = {0};
        for (size_t i = 0; i + kept < letters; i++) {
            size_t size = (size_t)u8_strmblen(rest);
            buf_append(&start, rest, i + 1 < kept ? size : 0);
            rest += size;
        }
        xml_append_text(out, buf_text(&start));
        buf_puts(out, "&#8230;");
        buf_release(&start);
    }
    xml_append_text(out, (const char *)rest);
    buf_puts(out, "</text>\n");
    buf_release(&clean);
}

double drawing_paragraph(struct buf *out, struct pen pen, struct spot at, const char *text,
                         double room)
{
    struct buf folded = {0};
    struct strlist lines = {0};
    page_paragraph(&(struct page){.out = &folded, .columns = (int)(room / letter_width(pen))},
                   STYLE_NONE, text, 0);
    strlist_split(&lines, folded.data, folded.size, '\n');
    for (size_t i = 0; i < lines.count; i++) {
        at.y += pen.size * LINE_HEIGHT;
        drawing_text(out, pen, at, lines.items[i], room);
    }
    strlist_release(&lines);
    buf_release(&folded);
    return at.y;
}

/* The dashboard's, from web/styles/theme.css. */
const char *drawing_series_ink(size_t series)
{
    static const char *const inks[] = {"#2563eb", "#ea580c", "#16a34a", "#9333ea",
                                       "#dc2626", "#0891b2", "#a16207", "#db2777",
                                       "#64748b", "#65a30d", "#6366f1", "#0f766e"};
    return inks[series % COUNT_OF(inks)];
}

void drawing_mark(struct buf *out, size_t series, struct spot at)
{
    static const char *const shapes[] = {"m-3.5 0a3.5 3.5 0 1 0 7 0a3.5 3.5 0 1 0-7 0z",
                                         "m-3-3h6v6h-6z", "m0-4.5l4.5 4.5l-4.5 4.5l-4.5-4.5z",
                                         "m-4 3.5h8l-4-7.5z", "m-4-3.5h8l-4 7.5z"};
    buf_printf(out, "<path class=\"mark\" d=\"M%.1f %.1f%s\" fill=\"%s\"/>\n", at.x, at.y,
               shapes[series % COUNT_OF(shapes)], drawing_series_ink(series));
}

void drawing_cross(struct buf *out, size_t series, struct spot at)
{
    buf_printf(out,
               "<path class=\"gap\" d=\"M%.1f %.1fm-3-3l6 6m-6 0l6-6\" stroke=\"%s\" "
               "stroke-width=\"1.5\"/>\n",
               at.x, at.y, drawing_series_ink(series));
}
