/* A message to a webhook. Its receiver cannot be asked what it has, so one that left and got no
 * answer is not sent again unless a person says so. */
#include <inttypes.h>

#include "server/outbox/notice_text.h"

enum { ID_DIGITS = 32 };

/* The same at every attempt. */
static void make_id(const struct errand *errand, char id[CRYPTO_HEX_SIZE])
{
    const struct message *message = &errand->message;
    char *subject = str_format("%s %s %s %" PRId64, errand->project.name, message->commit,
                               message->labels, message->number);
    crypto_sha256(subject, strlen(subject), id);
    id[ID_DIGITS] = '\0';
    free(subject);
}

static int give_up(struct errand *errand)
{
    return exchange_fail(&errand->exchange, TROUBLE_UNCONFIRMED,
                         "%s did not confirm a message. It may have arrived, so it is not sent "
                         "again unless you ask",
                         errand->to.title);
}

static int post(struct errand *errand, const struct strlist *headers, const struct buf *body)
{
    if (errand_expose(errand))
        return -1;
    if (exchange_notify(&errand->exchange, (const char *const *)headers->items, body) == 0)
        return 0;
    errand->message.in_doubt = errand->exchange.unanswered;
    return errand->message.in_doubt ? give_up(errand) : -1;
}

static void sign(struct strlist *headers, struct buf *body, const struct errand *errand,
                 json_t *notice)
{
    char id[CRYPTO_HEX_SIZE], signature[CRYPTO_HEX_SIZE];
    const char *key = errand->to.signing_key;
    make_id(errand, id);
    json_object_set_new(notice, "id", json_string(id));
    json_append(body, json_incref(notice), false);
    crypto_hmac_sha256(key, strlen(key), body->data, body->size, signature);
    strlist_adopt(headers, str_format("X-Tare-Event: %s", json_get_text(notice, "event")));
    strlist_adopt(headers, str_format("X-Tare-Delivery: %s", id));
    strlist_adopt(headers, str_format("X-Tare-Signature-256: sha256=%s", signature));
}

int notice_send(struct errand *errand)
{
    if (errand->message.in_doubt)
        return give_up(errand);
    struct strlist headers = {0};
    struct buf body = {0};
    store_begin_read(errand->store);
    json_t *notice = notice_compose(errand);
    int status = errand_end_reading(errand);
    if (!status && notice) {
        strlist_add(&headers, "Content-Type: application/json");
        strlist_add(&headers, "Expect:");
        if (errand->to.kind == CHANNEL_SLACK)
            json_append(&body, notice_for_slack(notice), false);
        else
            sign(&headers, &body, errand, notice);
        status = errand_is_news(errand, body.data) ? post(errand, &headers, &body) : 0;
    }
    json_decref(notice);
    strlist_release(&headers);
    buf_release(&body);
    return status;
}
