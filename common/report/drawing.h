/* The strokes that a chart is made of, as SVG that needs no style sheet, script or special font. */
#ifndef TARE_COMMON_REPORT_DRAWING_H
#define TARE_COMMON_REPORT_DRAWING_H

#include "common/base/buf.h"

#define INK_TEXT "#1a1f29"
#define INK_MUTED "#596273"
#define INK_GRID "#e1e4ea"
#define INK_ALARM "#bb1f2f"

struct spot {
    double x, y;
};

struct pen {
    const char *ink;
    double size;        /* of its letters, or of its line, in pixels */
    const char *anchor; /* "middle" or "end"; NULL starts the text at the spot */
    bool bold, dashed;
};

void drawing_line(struct buf *out, struct pen pen, struct spot from, struct spot to);

/* About how wide the text will be: the reader's font is not known. */
double drawing_text_width(struct pen pen, const char *text);
/* Text wider than `room` loses its middle. */
void drawing_text(struct buf *out, struct pen pen, struct spot at, const char *text, double room);
/* Folded to `room`, below at.y. Returns where it ends. */
double drawing_paragraph(struct buf *out, struct pen pen, struct spot at, const char *text,
                         double room);

/* Each series has a colour and a shape, so that it can be told apart in grey too. */
const char *drawing_series_ink(size_t series);
void drawing_mark(struct buf *out, size_t series, struct spot at);
void drawing_cross(struct buf *out, size_t series, struct spot at);

#endif
