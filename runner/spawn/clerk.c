#include "runner/spawn/clerk.h"

#include <assert.h>
#include <poll.h>
#include <stdlib.h>
#include <unistd.h>

#include "common/clock.h"
#include "common/cpus.h"
#include "runner/spawn/descendants.h"
#include "runner/spawn/protocol.h"

enum { POLL_MS = 250, ERRAND_TIMEOUT_MS = 30 * 60 * 1000 };

#define REPLY_LIMIT_BYTES (64 * MIB)

/* Followed by `text_bytes` of NUL-terminated words. */
struct question {
    size_t errand, text_bytes, limit_bytes;
    cpu_set_t cpus;
};

/* Followed by `size_bytes` of the reply, or of the message if `failure` is not ERROR_NONE. */
struct answer {
    enum error_kind failure;
    size_t size_bytes;
};

struct clerk {
    struct site *site;
    struct activity *activity;
    int socket; /* -1 once it is lost */
    size_t limit_bytes;
};

struct clerk *clerk_new(struct site *site, struct activity *activity, struct error *err)
{
    int socket = site_connect(site, ROLE_CLERK, err);
    if (socket < 0)
        return NULL;
    struct clerk *clerk = mem_new(1, sizeof *clerk);
    *clerk = (struct clerk){site, activity, socket, 0};
    return clerk;
}

static int give_up(struct clerk *clerk)
{
    if (clerk->socket >= 0)
        close(clerk->socket);
    clerk->socket = -1;
    return -1;
}

void clerk_free(struct clerk *clerk)
{
    if (clerk)
        give_up(clerk);
    free(clerk);
}

void clerk_send(struct clerk *clerk, errand *task, const char *const *words, size_t limit_bytes)
{
    clerk->limit_bytes = limit_bytes ? limit_bytes : REPLY_LIMIT_BYTES;
    struct question question = {.limit_bytes = clerk->limit_bytes};
    while (errands[question.errand] && errands[question.errand] != task)
        question.errand++;
    assert(errands[question.errand]);
    cpus_allowed(&question.cpus);
    struct buf message = {0};
    buf_append(&message, &question, sizeof question);
    for (; words && *words; words++)
        buf_append(&message, *words, strlen(*words) + 1);
    question.text_bytes = message.size - sizeof question;
    memcpy(message.data, &question, sizeof question);
    if (clerk->socket >= 0 && protocol_send(clerk->socket, message.data, message.size, NULL))
        give_up(clerk);
    buf_release(&message);
}

static int await_answer(struct clerk *clerk, struct error *err)
{
    struct pollfd socket = {clerk->socket, POLLIN, 0};
    for (int64_t start_ms = clock_now_ms(); clerk->socket >= 0 && poll(&socket, 1, POLL_MS) <= 0;) {
        /* A signal may cut short the first wait, and tidying up is worth that long. */
        if (clock_now_ms() - start_ms < POLL_MS)
            continue;
        if (activity_pulse(clerk->activity, err))
            return -1;
        if (site_check(clerk->site, err))
            return error_set(err, err->kind, "work on its files %s", err->message);
        if (clock_now_ms() - start_ms > ERRAND_TIMEOUT_MS)
            return error_set(err, ERROR_SYSTEM, "work on its files did not finish within %d s",
                             ERRAND_TIMEOUT_MS / 1000);
    }
    return 0;
}

int clerk_await(struct clerk *clerk, struct buf *reply, struct error *err)
{
    if (await_answer(clerk, err))
        return give_up(clerk);
    struct answer answer;
    char *bytes = NULL;
    int status = protocol_receive(clerk->socket, &answer, sizeof answer, NULL);
    if (!status && answer.size_bytes <= clerk->limit_bytes + sizeof err->message) {
        bytes = mem_new(answer.size_bytes + 1, 1);
        status = protocol_receive(clerk->socket, bytes, answer.size_bytes, NULL);
    }
    if (status || !bytes) {
        error_set(err, ERROR_SYSTEM, "the process that works on its files has died");
        status = give_up(clerk);
    } else if (answer.failure != ERROR_NONE) {
        status =
            error_set(err, answer.failure == ERROR_INPUT ? ERROR_INPUT : ERROR_SYSTEM, "%s", bytes);
    } else if (reply) {
        buf_append(reply, bytes, answer.size_bytes);
    }
    free(bytes);
    return status;
}

int clerk_ask(struct clerk *clerk, errand *task, const char *const *words, struct buf *reply,
              struct error *err)
{
    clerk_send(clerk, task, words, reply ? reply->limit : 0);
    return clerk_await(clerk, reply, err);
}

bool clerk_confirms(struct clerk *clerk, errand *task, const char *const *words)
{
    struct error ignored;
    return clerk_ask(clerk, task, words, NULL, &ignored) == 0;
}

static int run_errand(struct desk *desk, const struct question *question, const char *text)
{
    struct strlist words = {0};
    for (size_t at = 0; at < question->text_bytes; at += strlen(text + at) + 1)
        strlist_add(&words, text + at);
    struct error err = {0};
    struct buf reply = {.limit = question->limit_bytes};
    cpus_use(&question->cpus);
    int status = errands[question->errand](desk, words.items, &reply, &err);
    descendants_end();
    if (!status && reply.overflowed)
        status = error_set(&err, ERROR_SYSTEM, "its files hold more than Tare reads of them");
    struct answer answer = {.size_bytes = status ? strlen(err.message) : reply.size};
    if (status)
        answer.failure = err.kind == ERROR_NONE ? ERROR_SYSTEM : err.kind;
    int gone = protocol_send(OWNER, &answer, sizeof answer, NULL) ||
               protocol_send(OWNER, status ? err.message : reply.data, answer.size_bytes, NULL);
    buf_release(&reply);
    strlist_release(&words);
    return gone;
}

void clerk_serve(void)
{
    struct desk desk = {0};
    struct question question;
    for (int gone = 0; !gone && !protocol_receive(OWNER, &question, sizeof question, NULL);) {
        char *text = mem_new(question.text_bytes + 1, 1);
        gone = protocol_receive(OWNER, text, question.text_bytes, NULL) ||
               run_errand(&desk, &question, text);
        free(text);
    }
}
