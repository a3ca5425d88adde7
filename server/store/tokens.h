/* Bearer tokens, and the sessions that stand for them in a browser. Only their hashes are stored.
 */
#ifndef TARE_SERVER_STORE_TOKENS_H
#define TARE_SERVER_STORE_TOKENS_H

#include <stdint.h>

#include "server/store/store.h"

#define TOKEN_SIZE 54 /* "tare_", 48 digits and a NUL */

enum role { ROLE_READ, ROLE_SUBMIT, ROLE_RUNNER, ROLE_ADMIN, ROLE_COUNT };

extern const char *const role_names[ROLE_COUNT];

/* An admin may do all, and whoever may submit may also read. */
bool role_allows(enum role role, enum role needed);

struct grant {
    int64_t project_id; /* 0: every project */
    enum role role;
    int64_t token_id; /* of a grant that was found */
};

struct token_entry {
    int64_t id, created_ms;
    const char *project, *role, *name;
};

typedef void token_visitor(const struct token_entry *entry, void *context);

void token_generate(char token[TOKEN_SIZE]);
/* Makes a new token, which cannot be read again, and returns its id. */
int64_t token_insert(struct store *store, const struct grant *grant, const char *name,
                     char token[TOKEN_SIZE]);
bool token_find(struct store *store, const char *token, struct grant *grant);
/* The name of a token's holder, which the caller frees. */
char *token_holder(struct store *store, int64_t id);
void token_list(struct store *store, token_visitor *visit, void *context);
/* Returns whether there was such a token. */
bool token_revoke(struct store *store, int64_t id);

/* Signs a token's holder in. `cookie` stands for the token until it expires or is revoked. */
void session_insert(struct store *store, int64_t token_id, int64_t life_ms,
                    char cookie[TOKEN_SIZE]);
bool session_find(struct store *store, const char *cookie, struct grant *grant);
void session_delete(struct store *store, const char *cookie);

#endif
