/* The errands that belong to no one module. Each takes one word. */
#ifndef TARE_RUNNER_SPAWN_ERRANDS_H
#define TARE_RUNNER_SPAWN_ERRANDS_H

#include "runner/spawn/clerk.h"

errand errand_file_exists, errand_remove_file, errand_remove_tree;
/* Answers with the contents of a regular file. */
errand errand_read_file;
/* Leaves an empty folder at the path, whatever was there. */
errand errand_empty_folder;
/* Succeeds if the program is on the site's PATH. */
errand errand_find_program;

#endif
