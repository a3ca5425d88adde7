/* share/post-receive. It sends the secret itself, since a shell cannot sign without putting the key
 * on a command line. */
#include "server/forges/forge.h"

static int check(const struct webhook *webhook, const struct webhook_keys *keys, struct error *err)
{
    return forge_check_header(webhook, "X-Tare-Secret", keys->secret, err);
}

const struct forge forge_bare_git = {
    .kind = FORGE_NONE,
    .event_header = "X-Tare-Event",
    .id_header = "X-Tare-Delivery",
    .push_event = "push",
    .check = check,
};
