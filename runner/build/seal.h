/* A build is used again only if its files are as the last run left them. A power cut leaves files
 * empty, and an empty program exits with 0; so a run that ends notes every file's name, size and
 * time. What a benchmark wrote into its checkout is noted with the rest. Nothing is opened and no
 * link is followed. */
#ifndef TARE_RUNNER_BUILD_SEAL_H
#define TARE_RUNNER_BUILD_SEAL_H

#include <stdbool.h>

/* Once nothing runs in it any more. `side_dir` holds src/ and links/. */
void seal_put(const char *build_dir, const char *side_dir);
/* Removes the seal, so that a run that is killed leaves none. Returns whether it still held. */
bool seal_break(const char *build_dir, const char *side_dir);

#endif
