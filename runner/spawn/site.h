/* A site is where one side's commands run: in a sandbox, or plainly on this machine. Its first
 * process is the keeper, who starts its spawners and its clerk, and who ends all that is left and
 * tidies up when we go, even by kill -9. */
#ifndef TARE_RUNNER_SPAWN_SITE_H
#define TARE_RUNNER_SPAWN_SITE_H

#include "runner/sandbox/sandbox.h"

struct site;

/* With no `sandbox`, `enclosure` is not used. The sandbox must outlive the site. Returns NULL with
 * `err`. */
struct site *site_new(const struct sandbox *sandbox, const struct enclosure *enclosure,
                      struct error *err);
/* Returns once everything in it is dead. Takes NULL. */
void site_free(struct site *site);

enum site_role { ROLE_SPAWNER, ROLE_CLERK };

/* Has the keeper start one. Returns the socket to it, or -1 with `err`. */
int site_connect(struct site *site, enum site_role role, struct error *err);
/* Has the keeper remove a folder with a short path when the site ends. */
void site_tidy_later(struct site *site, const char *dir);

/* Returns -1 once the site has taken more than its limits allow; see meter_check. */
int site_check(struct site *site, struct error *err);
/* Adds to the message of a command that failed what the sandbox may have had to do with it. */
void site_explain(const struct site *site, bool not_found, struct error *err);

/* The keeper's own main, behind the hidden command SPAWNER_COMMAND. */
#define SPAWNER_COMMAND "internal-spawner"
int keeper_serve(void);

#endif
