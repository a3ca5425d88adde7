/* The files of web/. The page asks for the others under /static/STAMP/, where a browser may keep
 * them for good: it has dozens of modules, and every view is a page of its own. */
#include <inttypes.h>

#include "common/base/embedded.h"
#include "common/base/text.h"
#include "server/api/route.h"

#define BASE_TAG "<base href=\"./"
#define STAMPED_FOLDER "/static/"
#define STAMP_MARK "{stamp}"

enum { STAMP_SIZE = 17 };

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
    return text_equal(path, "/") || text_equal(path, "/index.html");
}

/* Changes whenever a file of the dashboard does. */
static void make_stamp(char stamp[STAMP_SIZE])
{
    uint64_t hash = 0;
    for (const struct embedded_file *file = embedded_files; file->path; file++)
        if (text_starts_with(file->path, "web/"))
            hash = hash * 31 + text_hash(file->bytes);
    snprintf(stamp, STAMP_SIZE, "%016" PRIx64, hash);
}

/* The page's base leads back up to our root, wherever a proxy has put that. */
static void append_page(struct buf *out, const char *page, const char *path, const char *stamp)
{
    const char *tag = strstr(page, BASE_TAG), *rest = tag ? tag + strlen(BASE_TAG) : page;
    buf_append(out, page, (size_t)(rest - page));
    for (const char *slash = path; tag && (slash = strchr(slash + 1, '/'));)
        buf_puts(out, "../");
    for (const char *mark = NULL; (mark = strstr(rest, STAMP_MARK));) {
        buf_printf(out, "%.*s%s", (int)(mark - rest), rest, stamp);
        rest = mark + strlen(STAMP_MARK);
    }
    buf_puts(out, rest);
}

static const struct embedded_file *find_file(const char *path)
{
    const char *unstamped =
        text_starts_with(path, STAMPED_FOLDER) ? strchr(path + strlen(STAMPED_FOLDER), '/') : NULL;
    char *name = str_format("web%s", is_view(path) ? "/index.html" : unstamped ? unstamped : path);
    const struct embedded_file *file = embedded_find(name);
    free(name);
    return file;
}

void get_dashboard(struct call *call)
{
    struct http_request *request = call->request;
    const struct embedded_file *file = find_file(request->path);
    if (!file) {
        reply_error(request, 404, "there is nothing at %s", request->path);
        return;
    }
    char stamp[STAMP_SIZE], tag[STAMP_SIZE + 2], folder[sizeof STAMPED_FOLDER + STAMP_SIZE];
    make_stamp(stamp);
    snprintf(tag, sizeof tag, "\"%s\"", stamp);
    snprintf(folder, sizeof folder, STAMPED_FOLDER "%s/", stamp);
    bool cached = text_equal(httpd_header(request, "If-None-Match"), tag);
    struct buf *out = reply_text(request, cached ? 304 : 200, type_of(file->path));
    reply_add_header(request, "ETag", tag);
    if (text_starts_with(request->path, folder))
        reply_add_header(request, "Cache-Control", "max-age=31536000, immutable");
    if (is_view(request->path))
        append_page(out, file->bytes, request->path, stamp);
    else
        buf_append(out, file->bytes, file->size);
}
