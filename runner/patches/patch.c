/* A file is taken apart layer by layer (archive, mail, attachment) until diffs are left. */
#include "runner/patches/patch.h"

#include <stdlib.h>

#include "common/base/file.h"
#include "common/base/strmap.h"
#include "common/base/text.h"
#include "runner/patches/diff.h"
#include "runner/patches/thread.h"
#include "runner/patches/unpack.h"

enum { LAYER_LIMIT = 8 };

struct unpacker {
    size_t bytes_left; /* what archives may still unpack to */
    int layers;
    bool past_limit; /* fails the whole file, whichever mails are chosen */
    bool saw_cover_letter;
    struct error *err;
};

static int read_any(struct unpacker *unpacker, const char *name, struct span bytes,
                    struct candidates *found);

static int refuse_size(struct unpacker *unpacker, const char *name)
{
    unpacker->past_limit = true;
    return error_set(unpacker->err, ERROR_INPUT, "%s is larger than the limit of %zu MiB, unpacked",
                     name, PATCH_LIMIT_BYTES / MIB);
}

static int check_count(struct unpacker *unpacker, const char *name, size_t count)
{
    if (count <= PATCH_COUNT_LIMIT)
        return 0;
    unpacker->past_limit = true;
    return error_set(unpacker->err, ERROR_INPUT,
                     "%s: more than the limit of %d patches or attachments", name,
                     PATCH_COUNT_LIMIT);
}

static void move_patches(struct patch_series *to, struct patch_series *from)
{
    for (size_t i = 0; i < from->count; i++)
        *MEM_PUSH(to->items, to->count) = from->items[i];
    from->count = 0;
}

static void move_candidates(struct candidates *to, struct candidates *from)
{
    for (size_t i = 0; i < from->count; i++)
        *MEM_PUSH(to->items, to->count) = from->items[i];
    from->count = 0;
}

/* Adds one candidate with all the patches of `from`. */
static struct candidate *merge_candidates(struct candidates *to, struct candidates *from)
{
    struct candidate *whole = MEM_PUSH(to->items, to->count);
    for (size_t i = 0; i < from->count; i++)
        move_patches(&whole->patches, &from->items[i].patches);
    return whole;
}

/* Unless `status` is a failure, moves the series among `all` to `found`. Releases `all`. */
static int take_chosen(struct unpacker *unpacker, const char *name, int status,
                       struct candidates *all, struct candidates *found)
{
    if (!status && series_choose(all, unpacker->err))
        status = error_wrap(unpacker->err, "%s", name);
    for (size_t i = 0; i < all->count && !status; i++)
        if (all->items[i].error)
            status = error_set(unpacker->err, ERROR_INPUT, "%s", all->items[i].error);
    if (!status)
        move_candidates(found, all);
    candidates_release(all);
    return status ? status : check_count(unpacker, name, found->count);
}

static int read_diff(struct unpacker *unpacker, const char *name, struct span text,
                     struct candidates *found)
{
    struct diff diff = {0};
    int status = diff_parse(&diff, text, unpacker->err) ? error_wrap(unpacker->err, "%s", name) : 0;
    if (!status && diff.file_count) {
        struct patch_series *series = &MEM_PUSH(found->items, found->count)->patches;
        *MEM_PUSH(series->items, series->count) =
            (struct patch){.name = str_copy(name), .diff = diff.text};
        diff.text = (struct buf){0};
        status = check_count(unpacker, name, found->count);
    }
    diff_release(&diff);
    return status;
}

static int read_inner_file(struct unpacker *unpacker, const char *outer_name,
                           const struct inner_file *file, struct candidates *found)
{
    struct buf name = {0};
    buf_puts(&name, outer_name);
    if (*file->name) {
        const char *inner = file->name + (text_starts_with(file->name, "./") ? 2 : 0);
        buf_puts(&name, ": ");
        text_append_clean(&name, inner, strnlen(inner, 255));
        text_replace(&name, "\\s", " ");
    }
    int status = read_any(unpacker, buf_text(&name), inner_file_span(file), found);
    buf_release(&name);
    return status;
}

static const char *base_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

/* Quilt's "series" lists the patches beside it, in order. */
static int read_listed(struct unpacker *unpacker, const char *name, const struct inner_files *files,
                       const struct inner_file *list, struct candidates *found)
{
    struct strmap members = {0};
    struct candidates in_order = {0};
    for (size_t i = 0; i < files->count; i++)
        strmap_put(&members, files->items[i].name, i);
    int status = 0, folder_length = (int)(base_name(list->name) - list->name);
    size_t listed = 0;
    for (struct line_reader lines = {.rest = inner_file_span(list)}; lines.rest.size && !status;) {
        struct span line = span_trim(line_reader_next(&lines));
        if (!line.size || line.data[0] == '#')
            continue;
        char *path = str_format("%.*s%.*s", folder_length, list->name,
                                (int)strcspn(line.data, " \t\r\n"), line.data);
        size_t index;
        if (!strmap_get(&members, path, &index) || ++listed >= files->count)
            status =
                error_set(unpacker->err, ERROR_INPUT,
                          "%s: line %zu of its \"series\" names no further file of the archive",
                          name, lines.number);
        else
            status = read_inner_file(unpacker, name, &files->items[index], &in_order);
        free(path);
    }
    merge_candidates(found, &in_order);
    candidates_release(&in_order);
    strmap_release(&members);
    return status;
}

static int read_members(struct unpacker *unpacker, const char *name, struct inner_files *files,
                        struct candidates *found)
{
    inner_files_sort(files);
    for (size_t i = 0; i < files->count; i++)
        if (text_equal(base_name(files->items[i].name), "series"))
            return read_listed(unpacker, name, files, &files->items[i], found);
    struct candidates members = {0};
    int status = 0;
    for (size_t i = 0; i < files->count && !status; i++) {
        const char *member = base_name(files->items[i].name);
        if (*member != '.' && !text_ends_with(member, "~"))
            status = read_inner_file(unpacker, name, &files->items[i], &members);
    }
    for (size_t i = 0; i < members.count; i++)
        members.items[i].mail_number = 0;
    return take_chosen(unpacker, name, status, &members, found);
}

/* Reads the attachments, or if none is a patch the mail's own text. Sets `*attached`. */
static int read_contents(struct unpacker *unpacker, const char *name, struct inner_files *files,
                         struct candidates *found, bool *attached)
{
    int status = check_count(unpacker, name, files->count);
    inner_files_sort(files);
    for (size_t i = 0; i < files->count && !status; i++)
        if (*files->items[i].name)
            status = read_inner_file(unpacker, name, &files->items[i], found);
    *attached = status || found->count;
    for (size_t i = 0; i < files->count && !status && !*attached; i++)
        if (!*files->items[i].name)
            status = read_inner_file(unpacker, name, &files->items[i], found);
    return status;
}

/* Adds the candidates of a mail, which it takes over: its attached numbered mails, if it has any,
 * and otherwise the mail itself. */
static int read_mail(struct unpacker *unpacker, const char *name, struct mail *mail, size_t number,
                     struct candidates *found)
{
    struct mail_subject *subject = &mail->subject;
    struct candidates inner = {0};
    bool is_cover = subject->total && !subject->number && !subject->is_reply;
    bool in_reply = subject->is_reply, attached = false, numbered = false;
    /* A diff in a cover letter's text shows what changed since the last version. */
    int status = is_cover && mail->files.count < 2
                     ? 0
                     : read_contents(unpacker, name, &mail->files, &inner, &attached);
    inner_files_release(&mail->files);
    for (size_t i = 0; i < inner.count; i++) {
        struct patch_series *patches = &inner.items[i].patches;
        numbered |= inner.items[i].mail.subject.total > 0;
        for (size_t k = 0; k < patches->count; k++)
            if (!patches->items[k].author)
                patches->items[k].author = str_copy(mail->from);
        for (size_t k = 0; k < patches->count && *subject->title; k++)
            if (!patches->items[k].subject)
                patches->items[k].subject = str_copy(subject->title);
    }
    if (is_cover && inner.count && !attached)
        candidates_release(&inner);
    size_t first = found->count;
    bool is_numbered_patch = subject->number && subject->total > 1 && !in_reply;
    if (numbered && !is_numbered_patch && !status) {
        move_candidates(found, &inner);
    } else if (inner.count || status || is_cover) {
        subject->total = is_cover && inner.count ? 0 : subject->total;
        struct candidate *whole = merge_candidates(found, &inner);
        whole->mail = *mail;
        whole->error = status ? str_copy(unpacker->err->message) : NULL;
        *mail = (struct mail){0};
        numbered = false;
    }
    for (size_t i = first; i < found->count; i++) {
        struct candidate *item = &found->items[i];
        item->mail_number = number;
        item->in_reply = in_reply;
        item->attached = attached;
        item->has_own_subject = numbered && item->mail.subject.total;
    }
    unpacker->saw_cover_letter |= is_cover;
    candidates_release(&inner);
    mail_release(mail);
    return unpacker->past_limit ? -1 : check_count(unpacker, name, found->count);
}

/* "FILE: mail 4 [v2 2/3]" */
static char *name_mail(const char *name, size_t number, const struct mail_subject *subject)
{
    struct buf text = {0};
    buf_printf(&text, "%s: mail %zu", name, number);
    if (subject->version > 1 && subject->total)
        buf_printf(&text, " [v%.0f %ld/%ld]", subject->version, subject->number, subject->total);
    else if (subject->total)
        buf_printf(&text, " [%ld/%ld]", subject->number, subject->total);
    return buf_take(&text);
}

static int read_mailbox(struct unpacker *unpacker, const char *name, struct span text,
                        struct candidates *found)
{
    struct candidates mails = {0};
    int status = 0;
    for (size_t number = 1; text.size && !status; number++) {
        struct mail mail = {0};
        if (mail_take(&text, &mail, unpacker->err)) {
            unpacker->past_limit = true;
            status = error_wrap(unpacker->err, "%s", name);
            break;
        }
        bool alone = number == 1 && !text.size;
        char *mail_name = alone ? str_copy(name) : name_mail(name, number, &mail.subject);
        status = read_mail(unpacker, mail_name, &mail, number, &mails);
        free(mail_name);
    }
    thread_drop_discussion(&mails);
    return take_chosen(unpacker, name, status, &mails, found);
}

/* Undoes what an editor or a terminal did to a saved file. */
static void decode_saved(struct buf *out, struct span text)
{
    span_take(&text, "\ufeff");
    if (span_starts_with(text, "\xff\xfe") || span_starts_with(text, "\xfe\xff"))
        text_append_converted(out, "UTF-16", text.data, text.size);
    else
        buf_append(out, text.data, text.size);
    if (!strchr(buf_text(out), '\n'))
        text_replace(out, "\r", "\n");
    /* Only `git diff --color` starts a line with the colour of a hunk's header. */
    if (strstr(buf_text(out), "\n\033[36m@@ -"))
        text_replace(out, "\\e\\[[0-9;]*m", "");
}

static int read_text(struct unpacker *unpacker, const char *name, struct span bytes,
                     struct candidates *found)
{
    struct buf decoded = {0};
    decode_saved(&decoded, bytes);
    struct span text = {buf_text(&decoded), decoded.size};
    int status = mail_recognises(text) ? read_mailbox(unpacker, name, text, found)
                                       : read_diff(unpacker, name, text, found);
    buf_release(&decoded);
    return status;
}

static int read_any(struct unpacker *unpacker, const char *name, struct span bytes,
                    struct candidates *found)
{
    if (unpacker->layers == LAYER_LIMIT) {
        unpacker->past_limit = true;
        return error_set(unpacker->err, ERROR_INPUT,
                         "%s is packed deeper than the limit of %d layers", name, LAYER_LIMIT);
    }
    unpacker->layers++;
    struct inner_files files = {0};
    int status = unpack(bytes, &unpacker->bytes_left, &files, unpacker->err);
    if (status == UNPACK_NOT_PACKED)
        status = read_text(unpacker, name, bytes, found);
    else if (status == UNPACK_TOO_LARGE)
        status = refuse_size(unpacker, name);
    else if (status)
        error_prepend(unpacker->err, "%s", name);
    else
        status = read_members(unpacker, name, &files, found);
    inner_files_release(&files);
    unpacker->layers--;
    return status;
}

int patch_series_read(struct patch_series *series, const char *name, const char *bytes, size_t size,
                      struct error *err)
{
    struct unpacker unpacker = {.bytes_left = PATCH_LIMIT_BYTES, .err = err};
    struct candidates chosen = {0};
    struct patch_series found = {0};
    int status = size > PATCH_LIMIT_BYTES
                     ? refuse_size(&unpacker, name)
                     : read_any(&unpacker, name, (struct span){bytes ? bytes : "", size}, &chosen);
    for (size_t i = 0; i < chosen.count; i++)
        move_patches(&found, &chosen.items[i].patches);
    candidates_release(&chosen);
    status = status ? status : check_count(&unpacker, name, found.count);
    if (!status && !found.count)
        status = error_set(err, ERROR_INPUT, "%s holds no patch: %s", name,
                           unpacker.saw_cover_letter
                               ? "it is a cover letter; give the numbered patches instead"
                               : "expected what `diff -u`, `diff -c` or `git format-patch` writes");
    if (!status)
        move_patches(series, &found);
    patch_series_release(&found);
    return status;
}

int patch_series_read_file(struct patch_series *series, const char *path, struct error *err)
{
    const char *slash = strrchr(path, '/');
    struct buf bytes = {.limit = PATCH_LIMIT_BYTES};
    bool failed =
        file_read(strcmp(path, "-") == 0 ? "/dev/stdin" : path, &bytes, err) ||
        patch_series_read(series, slash ? slash + 1 : path, buf_text(&bytes), bytes.size, err);
    buf_release(&bytes);
    return failed ? -1 : 0;
}

void patch_series_describe(struct buf *out, const struct patch_series *series)
{
    for (size_t i = 0; i < series->count; i++) {
        const struct patch *patch = &series->items[i];
        buf_printf(out, "%s%s", i ? "; " : "", patch->name);
        if (patch->subject)
            buf_printf(out, " \"%s\"", patch->subject);
    }
}

void patch_series_release(struct patch_series *series)
{
    for (size_t i = 0; i < series->count; i++) {
        free(series->items[i].name);
        free(series->items[i].subject);
        free(series->items[i].author);
        buf_release(&series->items[i].diff);
    }
    free(series->items);
    *series = (struct patch_series){0};
}
