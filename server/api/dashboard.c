/* The files of web/. */
#include <inttypes.h>

#include "common/text.h"
#include "server/api/route.h"
#include "server/embedded.h"

#define BASE_TAG "<base href=\"./"

static const char *const view_folders[] = {"/projects", "/runs", "/alerts", "/runners"};

static const char *type_of(const char *path)
{
    static const char *const types[][2] = {
        {".html", "text/html; charset=utf-8"},
        {".js", "text/javascript; charset=utf-8"},
        {".css", "text/css; charset=utf-8"},
        {".svg", "image/svg+xml"},
        {".png", "image/png"},
        {".json", "application/json"},
    };
    for (size_t i = 0; i < COUNT_OF(types); i++)
        if (text_ends_with(path, types[i][0]))
            return types[i][1];
    return "text/plain; charset=utf-8";
}

static bool is_view(const char *path)
{
    for (size_t i = 0; i < COUNT_OF(view_folders); i++) {
        size_t length = strlen(view_folders[i]);
        if (text_starts_with(path, view_folders[i]) && (!path[length] || path[length] == '/'))
            return true;
    }
    return text_equal(path, "/");
}

/* The page's base leads back up to our root, wherever a proxy has put that. */
static void append_page(struct buf *out, const char *page, const char *path)
{
    const char *tag = strstr(page, BASE_TAG), *rest = tag ? tag + strlen(BASE_TAG) : page;
    buf_append(out, page, (size_t)(rest - page));
    for (const char *slash = path; tag && (slash = strchr(slash + 1, '/'));)
        buf_puts(out, "../");
    buf_puts(out, rest);
}

void get_dashboard(struct call *call)
{
    struct request *request = call->request;
    bool view = is_view(request->path);
    char *name = str_format("web%s", view ? "/index.html" : request->path);
    const struct embedded_file *file = embedded_find(name);
    free(name);
    if (!file) {
        reply_error(request, 404, "there is nothing at %s", request->path);
        return;
    }
    char tag[32];
    snprintf(tag, sizeof tag, "\"%" PRIx64 "-%zx\"", text_hash(file->bytes), file->size);
    bool cached = text_equal(httpd_header(request, "If-None-Match"), tag);
    struct buf *out = reply_text(request, cached ? 304 : 200, type_of(file->path));
    reply_add_header(request, "ETag", tag);
    if (view)
        append_page(out, file->bytes, request->path);
    else
        buf_append(out, file->bytes, file->size);
}
