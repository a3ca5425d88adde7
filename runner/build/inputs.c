#include "runner/build/inputs.h"

#include <inttypes.h>
#include <stdlib.h>

#include "common/base/crypto.h"
#include "common/base/file.h"
#include "common/base/text.h"
#include "runner/build/input_files.h"
#include "runner/build/variables.h"
#include "runner/layouts/shims.h"

#define END_MARK "end"

// clang-format off
/* Locks, logs and download or compile caches, which tools change at every use. */
static const char *const bookkeeping[] = {
    "*/__pycache__*", "*/.cache/pip*", "*/.cache/uv*", "*/.npm", "*/.npm/*",
    "*/node_modules/.cache*", "*/.package-cache*", "*/.global-cache*", "*/registry/index*",
    "*/registry/CACHEDIR.TAG", "*/go-build", "*/go-build/*", "*/go/telemetry*", "*/pkg/mod/cache*",
    "*/.gradle/caches*", "*/.gradle/daemon*", "*/.gradle/native*", "*/.gradle/.tmp*",
    "/tmp/hsperfdata_*", "*/ccache-tmp*", NULL};
/* The C library's name service and system log. */
static const char *const harmless_sockets[] = {
    "*/run/nscd/*", "/run/systemd/*", "/var/lib/sss/*", "/dev/log", "*:53", "*:0", NULL};
static const char *const private_in_sandbox[] = {
    "/tare", "/tare/*", "/tmp", "/tmp/*", "/var/tmp", "/var/tmp/*", "/dev/shm/*", NULL};
// clang-format on

static void add(struct inputs *inputs, enum input_kind kind, const char *name, const char *stamp,
                const char *digest)
{
    *MEM_PUSH(inputs->items, inputs->count) =
        (struct input){kind, str_copy(name), str_copy(stamp), str_copy(digest)};
}

/* Returns the text after the last whole input. */
static const char *parse(struct inputs *inputs, const struct buf *text)
{
    const char *fields[INPUT_FIELDS], *rest = buf_text(text);
    for (size_t at = 0, count = 0; at < text->size; at += strlen(text->data + at) + 1) {
        fields[count++] = text->data + at;
        if (count < INPUT_FIELDS)
            continue;
        add(inputs, (enum input_kind)fields[0][0], fields[1], fields[2], fields[3]);
        rest = at + strlen(fields[3]) < text->size ? fields[3] + strlen(fields[3]) + 1 : "";
        count = 0;
    }
    return rest;
}

static void add_fields(struct strlist *words, enum input_kind kind, const char *name,
                       const char *stamp, const char *digest)
{
    ADD_WORDS(words, (char[]){(char)kind, '\0'}, name, stamp, digest);
}

static bool is_own(const struct input_scope *scope, const char *path)
{
    if (scope->cache_root)
        return path_below(path, scope->cache_root);
    return text_matches_any(private_in_sandbox, path);
}

static void add_traced(struct strlist *words, const struct trace_file *file,
                       const struct input_scope *scope)
{
    const unsigned uses = file->uses;
    bool read = uses & (TRACE_READ | TRACE_EXECUTED);
    bool written = (uses & TRACE_WRITTEN) || ((uses & TRACE_APPENDED) && read);
    /* A link in the checkout may lead out of it, and a relative path from elsewhere into it. */
    bool leads_in = strstr(file->path, "/../") && is_own(scope, file->real_path);
    const char *path = leads_in || is_own(scope, file->path) ? file->real_path : file->path;
    const char *in_checkout = path_below(path, scope->checkout);
    const char *go_cache = variables_get(scope->env, "GOCACHE");
    if (text_matches_any(bookkeeping, path) ||
        text_equal(file->path, variables_get(scope->env, SHIMS_SELF_VARIABLE)) ||
        (go_cache && *go_cache && path_below(path, go_cache)))
        return;
    if (in_checkout && (uses & TRACE_MISSING) && (uses & TRACE_READ) && !written &&
        !strstr(in_checkout, "fingerprint/"))
        add_fields(words, INPUT_ABSENT, in_checkout, "", "");
    if (S_ISREG(file->mode) &&
        (in_checkout ? read : (uses & TRACE_EXECUTED) && !is_own(scope, path)))
        add_fields(words, INPUT_VARIABLE, path, "", "");
    if (is_own(scope, path) || ((uses & TRACE_APPENDED) && !written))
        return;
    enum input_kind kind = written ? INPUT_OUTPUT : read ? INPUT_READ : INPUT_LOOKED_UP;
    /* Tools list the folders above them only to learn where they are. */
    if (kind == INPUT_READ && S_ISDIR(file->mode))
        kind = path_below(scope->checkout, file->real_path) ? INPUT_LOOKED_UP : INPUT_LISTED;
    char *seen = str_format("%" PRId64 " %" PRId64, file->size_bytes, file->changed_ns);
    add_fields(words, kind, path, uses & TRACE_MISSING ? INPUT_MISSING : seen, "");
    free(seen);
}

/* `words` are the checkout, then the fields of each input. */
static void offer_digests(struct strlist *words, const struct inputs *earlier)
{
    struct strmap by_name = {0};
    for (size_t i = 0; i < earlier->count; i++)
        if (*earlier->items[i].stamp)
            strmap_put(&by_name, earlier->items[i].name, i);
    for (size_t at = 1, index = 0; at < words->count; at += INPUT_FIELDS) {
        char **fields = words->items + at;
        if (!strmap_get(&by_name, fields[1], &index))
            continue;
        free(fields[3]);
        fields[3] = str_format("%s\n%s", earlier->items[index].stamp, earlier->items[index].digest);
    }
    strmap_release(&by_name);
}

/* What a server gave the build cannot be checked without building. */
static const char *find_server(const struct trace *trace)
{
    for (size_t i = 0; i < trace->connected.count; i++) {
        const char *address = trace->connected.items[i];
        bool own = strlist_has(&trace->bound, address) ||
                   (*address == ':' && strlist_has(&trace->bound, ":0"));
        if (!own && !text_matches_any(harmless_sockets, address))
            return address;
    }
    return NULL;
}

static void hash_variable(const struct input_scope *scope, const char *name,
                          char hash[CRYPTO_HEX_SIZE])
{
    const char *value = variables_get(scope->env, name);
    /* With its NUL, an empty value differs from none. */
    crypto_sha256(value ? value : "", value ? strlen(value) + 1 : 0, hash);
}

int inputs_collect(struct inputs *inputs, const char *command, const struct trace *trace,
                   const struct inputs *earlier, const struct input_scope *scope, struct error *err)
{
    struct strlist words = {0}, variables = {0};
    struct buf reply = {0};
    strlist_add(&words, scope->checkout);
    for (size_t i = 0; i < trace->file_count; i++)
        add_traced(&words, &trace->files[i], scope);
    offer_digests(&words, earlier);
    int status = helper_run(scope->helper, input_files_describe, (const char *const *)words.items,
                            &reply, err);
    parse(inputs, &reply);
    variables_find_volatile(command, strlen(command), &variables);
    for (size_t i = 0; i < variables.count; i++)
        add(inputs, INPUT_VARIABLE, variables.items[i], "", "");
    for (struct input *input = inputs->items; input < inputs->items + inputs->count; input++) {
        if (input->kind != INPUT_VARIABLE)
            continue;
        input->digest = mem_resize(input->digest, CRYPTO_HEX_SIZE, 1);
        hash_variable(scope, input->name, input->digest);
    }
    const char *server = find_server(trace);
    if (server)
        add(inputs, INPUT_SERVER, server, "", "");
    if (trace->incomplete || status)
        add(inputs, INPUT_UNTRACED, "", "", "");
    buf_release(&reply);
    strlist_release(&variables);
    strlist_release(&words);
    return status;
}

int inputs_check(const struct inputs *inputs, const struct input_scope *scope, struct error *err)
{
    struct strlist words = {0};
    int status = 0;
    strlist_add(&words, scope->checkout);
    for (size_t i = 0; i < inputs->count && !status; i++) {
        const struct input *input = &inputs->items[i];
        char hash[CRYPTO_HEX_SIZE];
        if (input->kind == INPUT_UNTRACED) {
            status = error_set(err, ERROR_INPUT, "its build could not be traced");
        } else if (input->kind == INPUT_SERVER) {
            status = error_set(err, ERROR_INPUT, "its build connected to %s", input->name);
        } else if (input->kind == INPUT_VARIABLE) {
            hash_variable(scope, input->name, hash);
            if (!text_equal(hash, input->digest))
                status = error_set(err, ERROR_INPUT, "the variable %s has changed", input->name);
        } else {
            add_fields(&words, input->kind, input->name, input->stamp, input->digest);
        }
    }
    if (!status && words.count > 1)
        status = helper_run(scope->helper, input_files_check, (const char *const *)words.items,
                            NULL, err);
    strlist_release(&words);
    return status;
}

void inputs_add_new(struct inputs *inputs, const struct inputs *from, const char *kinds)
{
    struct strmap known = {0};
    for (size_t i = 0; i < inputs->count; i++)
        strmap_put(&known, inputs->items[i].name, i);
    for (size_t i = 0; i < from->count; i++) {
        const struct input *input = &from->items[i];
        size_t index = 0;
        bool is_new = !strmap_get(&known, input->name, &index) ||
                      (input->kind == INPUT_LISTED && inputs->items[index].kind == INPUT_LOOKED_UP);
        if (input->kind && strchr(kinds, (int)input->kind) && is_new)
            add(inputs, input->kind, input->name, input->stamp, input->digest);
    }
    strmap_release(&known);
}

const struct input *inputs_find_kind(const struct inputs *inputs, enum input_kind kind)
{
    for (size_t i = 0; i < inputs->count; i++)
        if (inputs->items[i].kind == kind)
            return &inputs->items[i];
    return NULL;
}

bool inputs_load(struct inputs *inputs, const char *path)
{
    struct error ignored;
    struct buf text = {0};
    bool whole =
        file_read(path, &text, &ignored) == 0 && text_equal(parse(inputs, &text), END_MARK);
    buf_release(&text);
    return whole;
}

int inputs_save(const struct inputs *inputs, const char *path, struct error *err)
{
    struct buf text = {0};
    for (size_t i = 0; i < inputs->count; i++)
        input_append(&text, inputs->items[i].kind, inputs->items[i].name, inputs->items[i].stamp,
                     inputs->items[i].digest);
    buf_puts(&text, END_MARK);
    int status = file_write(path, text.data, text.size, 0600, err);
    buf_release(&text);
    return status;
}

void inputs_release(struct inputs *inputs)
{
    for (size_t i = 0; i < inputs->count; i++) {
        free(inputs->items[i].name);
        free(inputs->items[i].stamp);
        free(inputs->items[i].digest);
    }
    free(inputs->items);
    *inputs = (struct inputs){0};
}
