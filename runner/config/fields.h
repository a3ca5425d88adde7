/* Reading a map of tare.yml into a struct, by a table of its keys. */
#ifndef TARE_RUNNER_CONFIG_FIELDS_H
#define TARE_RUNNER_CONFIG_FIELDS_H

#include "runner/config/document.h"
#include "runner/config/params.h"

struct loading {
    struct document *document;
    struct params *params; /* of the benchmark being read, or NULL */
    size_t spent_bytes;    /* what parameters and defaults have expanded to so far */
};

/* Stores the value of `key` in `target`. Returns 0, or -1 with the document's error. */
typedef int field_reader(struct loading *loading, const char *key, const struct node *value,
                         void *target);

struct field {
    const char *key;    /* NULL ends a table */
    field_reader *read; /* NULL: a valid key that the caller reads itself */
    size_t offset;      /* of the target */
};

/* `what` names the map in messages. Keys that start with "x-" or "." are left for anchors. */
int fields_read(struct loading *loading, const char *what, const struct node *map,
                const struct field *fields, void *object);
/* Counts `bytes` of expansion, and fails past the limit. */
int loading_spend(struct loading *loading, size_t bytes, int line);

/* The text of a value, or NULL with an error if it is empty, a list or a map. */
const char *field_scalar(struct loading *loading, const char *key, const struct node *value);
/* The index of the value among `words`, which end in NULL, or -1 with an error. */
int field_choice(struct loading *loading, const char *key, const struct node *value,
                 const char *const *words);
/* A whole number from `least` to `most`. `others` names what else the key takes, or is NULL. */
int field_integer(struct loading *loading, const char *key, const struct node *value, int least,
                  int most, const char *others, int *target);

field_reader field_text;        /* char *, with parameters filled in; an empty value gives NULL */
field_reader field_texts;       /* struct strlist, likewise, from a list or one value */
field_reader field_percent;     /* double */
field_reader field_duration;    /* int64_t, in milliseconds */
field_reader field_switch;      /* bool */
field_reader field_percentiles; /* struct percentiles, from a list or one value */
field_reader field_better;      /* enum better */

#endif
