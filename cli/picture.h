/* SVG as PNG, by librsvg's rsvg-convert. */
#ifndef TARE_CLI_PICTURE_H
#define TARE_CLI_PICTURE_H

#include "common/base/buf.h"

/* Refuses the file `path` if the converter is not installed. */
int picture_check_png(const char *path, struct error *err);
/* Replaces the SVG in `picture`, at twice its size so that it stays sharp. */
int picture_to_png(struct buf *picture, struct error *err);

#endif
