/* Reading what a benchmark harness printed. */
#ifndef TARE_RUNNER_FORMATS_FORMAT_H
#define TARE_RUNNER_FORMATS_FORMAT_H

#include <stdint.h>

#include "common/base/buf.h"
#include "common/model/unit.h"

#define FORMAT_LIMIT_BYTES (64 * MIB)

/* The repetitions that a reading summarises, in its unit. */
struct spread {
    double *values; /* in a reading, by rising value */
    size_t count;
    struct stated_percentile {
        double percent, value;
        double count; /* of the repetitions behind it */
    } * stated;       /* what the harness worked out itself */
    size_t stated_count;
    bool invalid; /* one of them was NaN, infinite or negative */
};

void spread_release(struct spread *spread);

/* One value that a benchmark process reported. Repetitions inside the process are already
 * summarised. */
struct reading {
    char *name;         /* unique; "" for a figure that has no name of its own */
    char *unit;         /* may be "" with `error` */
    enum better better; /* BETTER_UNKNOWN if neither the format nor the unit says */
    double value;       /* finite and not negative, unless `error` is set */
    char *error;        /* why this entry has no value (it errored, or is NaN); else NULL */
    bool incidental;    /* a by-product such as a user counter: shown, but gated only on request */
    bool beside;        /* Tare's own figure of the process, which `also` asked for */
    bool may_repeat;    /* a count of Tare's own, which is exact unless it is seen to vary */
    struct spread spread;
    const char *figure; /* of a percentile: the name of the reading that it is of; else NULL */
};

struct readings {
    const char *format; /* the one that was used, which tells what "auto" found */
    struct reading *items;
    size_t count;
};

/* Checks a format's name and its pattern (NULL unless the format is regex); else ERROR_INPUT. */
int format_check(const char *format, const char *pattern, struct error *err);

/* The clock by which a format's harness times its functions. */
enum harness_clock {
    HARNESS_CLOCK_UNKNOWN,
    HARNESS_CLOCK_MONOTONIC, /* CLOCK_MONOTONIC alone, through libc */
    HARNESS_CLOCK_REAL,      /* it asks the kernel directly, past any preloaded library */
};

/* Takes any name, and NULL. */
enum harness_clock format_clock(const char *format);

/* Fills the zeroed `out` with at least one reading; the caller releases it either way. Finding
 * none, or output that is cut short or ambiguous, is an ERROR_INPUT that gives `source` and the
 * line. */
int format_read(const char *format, const char *pattern, const char *source, const char *bytes,
                size_t size, struct readings *out, struct error *err);
void reading_release(struct reading *reading);
/* Takes over what `reading` points to. */
void readings_add(struct readings *readings, struct reading reading);
void readings_release(struct readings *readings);

struct commit_readings {
    char *commit, *subject; /* NULL where the file does not say */
    int64_t date_ms;        /* since 1970, or 0 */
    struct readings readings;
};

struct history {
    const char *format;
    struct commit_readings *commits; /* in the file's order */
    size_t count;
};

/* Like format_read, for a file that may hold the results of many commits. One harness's output
 * gives one entry with no commit. All units are normalised, those of `lines` too. */
int format_read_history(const char *format, const char *pattern, const char *source,
                        const char *bytes, size_t size, struct history *out, struct error *err);
void history_release(struct history *history);

#endif
