/* The patches, variants and tare.yml that come with a request or a project. The server only checks
 * their shape and size: reading them is a runner's work. */
#ifndef TARE_SERVER_API_INPUTS_H
#define TARE_SERVER_API_INPUTS_H

#include "common/base/json.h"

/* Appends the members "patches", "both", "files", "variants" and "config" of `body` to `json` as
 * one object, or nothing if it has none of them. */
int inputs_from_body(const json_t *body, struct buf *json, struct error *err);
/* Whether they have a runner execute anything that is not in the repository. */
bool inputs_bring_code(const json_t *body);
/* Adds stored inputs to a runner's `job`: more patches, and a configuration in place of any other.
 */
void inputs_add_to_job(json_t *job, const struct buf *json);

/* The internal command that reads stored inputs and prints all of GET /runs/N/diff but its
 * "sender". */
#define DECODE_COMMAND "__decode-patches"

#endif
