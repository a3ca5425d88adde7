#include "server/outbox/errand.h"

#include <inttypes.h>

#include "common/clock.h"
#include "common/text.h"

/* A server that is killed and started at once lets the forge finish, before it asks what came. */
enum { SETTLING_MS = 2000 };

static int commit(struct errand *errand)
{
    struct error cause;
    if (store_commit(errand->store, &cause))
        return exchange_fail(&errand->exchange, TROUBLE_BROKEN, "%s", cause.message);
    return 0;
}

int errand_end_reading(struct errand *errand)
{
    return commit(errand);
}

bool errand_is_news(struct errand *errand, const char *words)
{
    char hash[CRYPTO_HEX_SIZE];
    crypto_sha256(words, strlen(words), hash);
    if (!errand->message.in_doubt && text_equal(hash, errand->message.sent_sha256))
        return false;
    memcpy(errand->sha256, hash, sizeof hash);
    return true;
}

int errand_expose(struct errand *errand)
{
    struct message *message = &errand->message;
    bool was_in_doubt = message->in_doubt;
    exchange_keep_pace(&errand->exchange);
    message->in_doubt = true;
    message->due_ms = clock_unix_ms() + SETTLING_MS;
    store_begin(errand->store);
    message_update(errand->store, message);
    if (commit(errand) == 0)
        return 0;
    message->in_doubt = was_in_doubt;
    return -1;
}

int64_t errand_author(const json_t *item)
{
    static const char *const keys[] = {"user", "creator", "author"};
    int64_t id = 0;
    for (size_t i = 0; !id && i < COUNT_OF(keys); i++)
        id = json_get_integer(json_object_get(item, keys[i]), "id");
    return id;
}

int errand_write(struct errand *errand, const char *method, const char *url, json_t *body,
                 int64_t *id)
{
    json_t *answer = NULL;
    bool was_in_doubt = errand->message.in_doubt;
    if (errand_expose(errand)) {
        json_decref(body);
        return -1;
    }
    if (exchange_call(&errand->exchange, method, url, body, &answer)) {
        if (errand->exchange.status / 100 == 4)
            errand->message.in_doubt = was_in_doubt;
        return -1;
    }
    /* An edit answers with the comment's author, who need not be the editor. */
    if (text_equal(method, "POST") && errand_author(answer))
        errand->channel.account = errand_author(answer);
    if (id)
        *id = json_get_integer(answer, "id");
    json_decref(answer);
    return 0;
}

char *errand_run_url(const struct errand *errand, int64_t run_id)
{
    return str_format("%s/runs/%" PRId64, errand->public_url, run_id);
}
