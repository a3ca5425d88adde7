#include "cli/picture.h"

#include <stdlib.h>

#include "common/base/process.h"
#include "common/base/text.h"

enum { TIMEOUT_MS = 60 * 1000 };

static const char converter[] = "rsvg-convert";

int picture_check_png(const char *path, struct error *err)
{
    char *found = process_find(converter);
    bool installed = found != NULL;
    free(found);
    return installed ? 0
                     : error_set(err, ERROR_INPUT,
                                 "--chart %s: a PNG needs %s (in Debian, the package "
                                 "librsvg2-bin); install it, or ask for .svg",
                                 path, converter);
}

int picture_to_png(struct buf *picture, struct error *err)
{
    struct buf png = {0}, errors = {0}, tail = {0};
    struct process_spec spec = {.argv = WORDS(converter, "--format=png", "--zoom=2"),
                                .input = picture->data,
                                .input_size = picture->size,
                                .timeout_ms = TIMEOUT_MS};
    int status = process_run(&spec, &png, &errors, err);
    text_append_tail(&tail, buf_text(&errors), errors.size);
    if (status > 0)
        status = error_set(err, ERROR_SYSTEM, "%s could not make the PNG (status %d)%s", converter,
                           status, buf_text(&tail));
    buf_release(picture);
    *picture = png;
    buf_release(&errors);
    buf_release(&tail);
    return status;
}
