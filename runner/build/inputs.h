/* A build's inputs are all that it depended on besides its tree and its key: the files outside its
 * checkout that it read, listed or failed to find, and the volatile variables that it mentions. A
 * cached build is used only while they are the same. Files are examined by the side's helper. */
#ifndef TARE_RUNNER_BUILD_INPUTS_H
#define TARE_RUNNER_BUILD_INPUTS_H

#include "runner/exec/helper.h"
#include "runner/exec/trace.h"

enum input_kind {
    INPUT_READ = 'r',
    INPUT_LOOKED_UP = 's',
    INPUT_LISTED = 'l',
    INPUT_OUTPUT = 'o', /* a file outside that the build wrote, as it left it */
    INPUT_ABSENT = 'a', /* a path, from the checkout's root, that it tried to open in vain */
    INPUT_VARIABLE = 'v',
    INPUT_SERVER = 'c',   /* an address that it connected to; what it got there cannot be checked */
    INPUT_UNTRACED = '?', /* its inputs are not all known */
};

struct input {
    enum input_kind kind;
    char *name;
    char *stamp;  /* inode, size and times; while it is the same, the file need not be read */
    char *digest; /* what must be the same */
};

/* `struct inputs inputs = {0}` is ready to use. */
struct inputs {
    struct input *items;
    size_t count;
};

/* Where a build runs, as its executor sees it. */
struct input_scope {
    struct helper *helper;
    const char *checkout;
    const char *cache_root;    /* nothing in it is an input; NULL in a sandbox, which has /tare */
    const struct strlist *env; /* the build's changes to our environment */
};

/* Adds the inputs of `command`, which has just run under `trace`. A file that is as in `earlier`
 * is not read again. */
int inputs_collect(struct inputs *inputs, const char *command, const struct trace *trace,
                   const struct inputs *earlier, const struct input_scope *scope,
                   struct error *err);
/* Fails with a message that names the first input that is not as it was. */
int inputs_check(const struct inputs *inputs, const struct input_scope *scope, struct error *err);

/* Copies those of `from` whose kind is among `kinds`, and whose name `inputs` lacks. */
void inputs_add_new(struct inputs *inputs, const struct inputs *from, const char *kinds);
/* The first of that kind, or NULL. */
const struct input *inputs_find_kind(const struct inputs *inputs, enum input_kind kind);

/* Returns false if the file is missing or damaged. */
bool inputs_load(struct inputs *inputs, const char *path);
int inputs_save(const struct inputs *inputs, const char *path, struct error *err);
void inputs_release(struct inputs *inputs);

#endif
