#include "server/forges/forge.h"

#include <inttypes.h>

#include "common/base/crypto.h"
#include "common/base/date.h"
#include "common/base/text.h"
#include "common/base/url.h"
#include "common/git/mirror.h"

enum { LONGEST_SHOWN = 1000 };

const struct forge *forge_of_kind(enum forge_kind kind)
{
    static const struct forge *const forges[FORGE_KIND_COUNT] = {[FORGE_GITHUB] = &forge_github,
                                                                 [FORGE_GITLAB] = &forge_gitlab,
                                                                 [FORGE_GITEA] = &forge_gitea};
    return forges[kind];
}

char *forge_pull_ref(const struct forge *forge, int64_t number)
{
    return str_format("%s%" PRId64 "/head", forge->pull_refs, number);
}

int forge_read_pull(const struct forge *forge, const json_t *object, struct event *event,
                    struct error *err)
{
    struct pull_request *pull = &event->pull;
    forge->read_pull(object, pull);
    if (pull->number <= 0 || !pull->target_branch || (pull->open && !*pull->head))
        return error_set(
            err, ERROR_INPUT,
            "a pull request needs its number, its target branch and the full hash of its "
            "head");
    event->ref = forge_pull_ref(forge, pull->number);
    memcpy(event->after, pull->head, sizeof event->after);
    return 0;
}

int forge_check_header(const struct webhook *webhook, const char *name, const char *expected,
                       struct error *err)
{
    const char *given = webhook->header(webhook->context, name);
    if (given && crypto_equal(given, expected))
        return 0;
    return error_set(err, ERROR_INPUT,
                     "the header %s is %s: give the webhook the secret that `tare project add` "
                     "printed",
                     name, given && *given ? "wrong" : "missing");
}

int forge_check_signature(const struct webhook *webhook, const char *name, const char *prefix,
                          const char *secret, struct error *err)
{
    char hex[CRYPTO_HEX_SIZE];
    crypto_hmac_sha256(secret, strlen(secret), buf_text(webhook->body), webhook->body->size, hex);
    char *expected = str_format("%s%s", prefix, hex);
    int status = forge_check_header(webhook, name, expected, err);
    free(expected);
    return status;
}

void forge_unwrap_form(struct buf *body)
{
    static const char start[] = "payload=";
    if (!text_starts_with(buf_text(body), start))
        return;
    size_t size = strcspn(body->data + strlen(start), "&");
    memmove(body->data, body->data + strlen(start), size);
    buf_truncate(body, url_decode(body->data, size, true));
}

char *forge_shown_text(const json_t *object, const char *key)
{
    const char *text = json_get_text(object, key);
    if (!text || !*text)
        return NULL;
    struct buf shown = {0};
    size_t length = strcspn(text, "\n");
    if (length > LONGEST_SHOWN)
        for (length = LONGEST_SHOWN; (text[length] & 0xc0) == 0x80;)
            length--;
    text_append_clean(&shown, text, length);
    return buf_take(&shown);
}

char *forge_web_url(const json_t *object, const char *key)
{
    const char *text = json_get_text(object, key);
    bool web = text && (text_starts_with(text, "https://") || text_starts_with(text, "http://"));
    return web ? forge_shown_text(object, key) : NULL;
}

int64_t forge_date_ms(const json_t *object, const char *key)
{
    struct error ignored;
    int64_t date_ms = 0;
    if (json_get_text(object, key))
        date_from_json(json_object_get(object, key), &date_ms, &ignored);
    return date_ms;
}

bool forge_hash(const json_t *object, const char *key, char hash[GIT_HASH_SIZE])
{
    const char *text = json_get_text(object, key);
    bool sound = text && mirror_is_hash(text);
    if (sound)
        snprintf(hash, GIT_HASH_SIZE, "%s", text);
    return sound;
}
