/* A command's flags as a table, from which parsing, --help and "did you mean" all follow. */
#ifndef TARE_CLI_ARGS_H
#define TARE_CLI_ARGS_H

#include "common/base/error.h"
#include "common/base/strlist.h"

/* What `target` points to. */
enum flag_type {
    FLAG_SWITCH,   /* bool */
    FLAG_TEXT,     /* const char *, into argv */
    FLAG_YES_NO,   /* the same; "yes" unless a word for yes or no follows */
    FLAG_LIST,     /* struct strlist; the flag may be repeated */
    FLAG_WORDS,    /* the same, taking as many words each time as `value_name` has */
    FLAG_PERCENT,  /* double */
    FLAG_DURATION, /* int64_t, in milliseconds */
    FLAG_NUMBER,   /* int64_t, not negative */
};

struct flag {
    const char *name;       /* with its dashes; NULL ends a table */
    const char *value_name; /* for --help; NULL for a switch */
    enum flag_type type;
    void *target; /* keeps the caller's default if the flag is not given */
    const char *help;
};

struct usage {
    const char *synopsis;    /* what follows "tare ": "compare [BASE [HEAD]] [options]" */
    const char *description; /* a paragraph or two, already wrapped */
    size_t least_words, most_words;
    const struct flag *tables[5]; /* so that commands can share flags; unused ones are NULL */
};

#define ARGS_GO_ON (-1)

/* Reads argv[1..] into the flags' targets and the other `words`. Returns ARGS_GO_ON, or the exit
 * code after printing the help or what is wrong. The caller releases `words` and any lists either
 * way. */
int args_parse(const struct usage *usage, int argc, char **argv, struct strlist *words);

#endif
