#include "runner/formats/collector.h"

#include <ctype.h>
#include <math.h>

#include "common/base/text.h"
#include "verdict/stats/estimate.h"

enum { NAME_MAX_BYTES = 1000 };

struct figure_values {
    size_t commit;
    char *scope, *stem; /* the figure's name without its subname; both NULL if it has no scope */
    struct reading reading;
    double *values;
    size_t count;
    int rank;
};

static char *join(const char *name, const char *subname)
{
    return subname ? str_format("%s%s%s", name, *name ? "/" : "", subname) : str_copy(name);
}

void collector_select_commit(struct collector *collector, const char *commit, int64_t date_ms,
                             const char *subject)
{
    if (strmap_get(&collector->commits, commit, &collector->commit))
        return;
    collector->commit = collector->history.count;
    strmap_put(&collector->commits, commit, collector->commit);
    *MEM_PUSH(collector->history.commits, collector->history.count) = (struct commit_readings){
        .commit = str_copy(commit), .subject = str_copy(subject), .date_ms = date_ms};
}

static void note_scope(struct collector *collector, struct figure_values *entry,
                       const struct figure *figure)
{
    entry->scope = str_copy(figure->scope);
    entry->stem = str_copy(figure->name);
    size_t hash = (size_t)text_hash(figure->scope) | 1, seen = hash;
    strmap_get(&collector->scopes, figure->name, &seen);
    strmap_put(&collector->scopes, figure->name, seen == hash ? hash : 0);
}

static struct figure_values *find_or_add(struct collector *collector, const struct figure *figure,
                                         const char *name)
{
    char *key =
        str_format("%zu\n%s\n%s", collector->commit, figure->scope ? figure->scope : "", name);
    size_t index = collector->count;
    if (!strmap_get(&collector->keys, key, &index)) {
        strmap_put(&collector->keys, key, index);
        struct figure_values *entry = MEM_PUSH(collector->items, collector->count);
        entry->commit = collector->commit;
        entry->reading.name = str_copy(name);
        if (figure->scope)
            note_scope(collector, entry, figure);
    }
    free(key);
    return &collector->items[index];
}

static bool fits(const struct figure_values *entry, const char *unit)
{
    double value = 1;
    return !unit || !entry->reading.unit || unit_convert(&value, unit, entry->reading.unit);
}

/* One name came with two kinds of unit. A unit without a direction may be mere noise, as in "3
 * warnings", so that figure is renamed NAME/UNIT. Returns NULL if both units have a direction. */
static struct figure_values *separate_by_unit(struct collector *collector, size_t index,
                                              const struct figure *figure)
{
    const struct reading *held = &collector->items[index].reading;
    bool rename_new = figure->better == BETTER_UNKNOWN;
    if (!rename_new && held->better != BETTER_UNKNOWN)
        return NULL;
    char *name = join(held->name, rename_new ? figure->unit : held->unit);
    struct figure_values *renamed = find_or_add(collector, figure, name);
    free(name);
    if (rename_new)
        return fits(renamed, figure->unit) ? renamed : NULL;
    if (renamed->count)
        return NULL;
    struct figure_values *place = &collector->items[index], moved = *place, empty = *renamed;
    moved.reading.name = renamed->reading.name;
    empty.reading.name = place->reading.name;
    *renamed = moved;
    *place = empty;
    return place;
}

static const char *why_invalid(double value)
{
    return isnan(value) ? "NaN" : isinf(value) ? "infinite" : value < 0 ? "negative" : NULL;
}

static void record(struct figure_values *entry, const struct figure *figure, int line)
{
    struct reading *reading = &entry->reading;
    double value = figure->value;
    if (!reading->unit) {
        reading->unit = str_copy(figure->unit);
        reading->better = figure->better;
        reading->incidental = figure->incidental;
    }
    unit_convert(&value, figure->unit, reading->unit);
    if (!reading->error && figure->error)
        reading->error = str_copy(figure->error);
    if (!reading->error && why_invalid(value))
        reading->error = line ? str_format("the value on line %d is %s", line, why_invalid(value))
                              : str_format("the value is %s", why_invalid(value));
    if (!entry->count || figure->rank > entry->rank) {
        entry->rank = figure->rank;
        entry->count = 0;
    }
    if (figure->rank == entry->rank)
        *MEM_PUSH(entry->values, entry->count) = value;
}

/* `unit` is that of `more`. */
static void record_spread(struct reading *reading, const struct spread *more, const char *unit)
{
    struct spread *spread = &reading->spread;
    double factor = 1;
    unit_convert(&factor, unit, reading->unit);
    for (size_t i = 0; i < more->count; i++) {
        bool invalid = why_invalid(more->values[i] * factor) != NULL;
        spread->invalid |= invalid;
        *MEM_PUSH(spread->values, spread->count) = invalid ? 0 : more->values[i] * factor;
    }
    for (size_t i = 0; i < more->stated_count; i++) {
        struct stated_percentile *stated = MEM_PUSH(spread->stated, spread->stated_count);
        *stated = more->stated[i];
        stated->value *= factor;
        spread->invalid |= why_invalid(stated->value) != NULL;
    }
}

/* Spells a unit that Tare does not know as the file first did, if they differ only in case. */
static const char *first_spelling(struct collector *collector, const char *unit)
{
    char *key = str_format("%d%s", unit_better(unit), unit); /* "b" is not "B" */
    for (char *at = key; *at; at++)
        *at = (char)tolower((unsigned char)*at);
    size_t index = collector->units.count;
    if (!strmap_get(&collector->unit_indexes, key, &index)) {
        strmap_put(&collector->unit_indexes, key, index);
        strlist_add(&collector->units, unit);
    }
    free(key);
    return collector->units.items[index];
}

int collector_add(struct collector *collector, const struct figure *figure, int line,
                  struct error *err)
{
    if (figure->incidental && !figure->error && why_invalid(figure->value))
        return 0;
    const char *const texts[] = {figure->scope, figure->name, figure->subname, figure->unit};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        if (texts[i] && strnlen(texts[i], NAME_MAX_BYTES + 1) > NAME_MAX_BYTES)
            return error_set(err, ERROR_INPUT,
                             "\"%.60s...\" is longer than the limit of %d bytes for a name",
                             texts[i], NAME_MAX_BYTES);
    collector->added++;
    struct figure sample = *figure;
    char *name = join(figure->name, figure->subname), *normal_unit = NULL;
    if (collector->normalise && sample.unit) {
        normal_unit = unit_normalise(&sample.value, sample.unit);
        sample.unit = first_spelling(collector, normal_unit);
    }
    if (collector->better != BETTER_UNKNOWN)
        sample.better = collector->better;
    if (sample.better == BETTER_UNKNOWN)
        sample.better = unit_better(sample.unit);

    struct figure_values *entry = find_or_add(collector, &sample, name);
    size_t index = (size_t)(entry - collector->items);
    if (!fits(entry, sample.unit))
        entry = separate_by_unit(collector, index, &sample);
    if (entry)
        record(entry, &sample, line);
    if (entry && figure->spread)
        record_spread(&entry->reading, figure->spread, figure->unit);
    if (!entry)
        error_fill(err, ERROR_INPUT,
                   "ambiguous: %.200s is in %.40s here and in %.40s before; give each figure a "
                   "name of its own",
                   *name ? name : "the figure with no name", figure->unit,
                   collector->items[index].reading.unit);
    free(normal_unit);
    free(name);
    return entry ? 0 : -1;
}

/* A name that is unique in its commit: prefixed with the scope, or numbered, if need be. */
static char *final_name(const struct collector *collector, const struct figure_values *entry,
                        struct strmap *taken)
{
    size_t only_scope = 1;
    if (entry->scope)
        strmap_get(&collector->scopes, entry->stem, &only_scope);
    char *full = join(only_scope ? "" : entry->scope, entry->reading.name);
    struct buf name = {0};
    text_append_clean(&name, full, strlen(full));
    free(full);
    for (char *at = name.data; at && (at = strpbrk(at, "\t\n"));)
        *at = ' ';
    for (size_t repeats = 1; repeats;) {
        char *key = str_format("%zu\n%s", entry->commit, buf_text(&name));
        repeats = 0;
        strmap_get(taken, key, &repeats);
        strmap_put(taken, key, repeats + 1);
        if (repeats)
            buf_printf(&name, "#%zu", repeats + 1);
        free(key);
    }
    return buf_take(&name);
}

/* Where the harness has told nothing more, the repetitions are the figures of that name. */
static void finish_spread(struct spread *spread, struct figure_values *entry)
{
    if (spread->count) {
        median_of(spread->values, spread->count); /* sorts them */
    } else if (!spread->stated_count) {
        spread->values = entry->values;
        spread->count = entry->count;
        entry->values = NULL;
    }
}

void collector_summarise(struct collector *collector, struct history *out)
{
    *out = collector->history;
    collector->history = (struct history){0};
    if (!out->count)
        (void)MEM_PUSH(out->commits, out->count);
    struct strmap taken = {0};
    for (size_t i = 0; i < collector->count; i++) {
        struct figure_values *entry = &collector->items[i];
        struct readings *readings = &out->commits[entry->commit].readings;
        struct reading *reading = MEM_PUSH(readings->items, readings->count);
        *reading = entry->reading;
        reading->name = final_name(collector, entry, &taken);
        reading->value = reading->error ? NAN : median_of(entry->values, entry->count);
        if (!reading->unit)
            reading->unit = str_copy("");
        entry->reading.unit = entry->reading.error = NULL;
        entry->reading.spread = (struct spread){0};
        finish_spread(&reading->spread, entry);
    }
    strmap_release(&taken);
}

void spread_release(struct spread *spread)
{
    free(spread->values);
    free(spread->stated);
    *spread = (struct spread){0};
}

void reading_release(struct reading *reading)
{
    spread_release(&reading->spread);
    free(reading->name);
    free(reading->unit);
    free(reading->error);
}

void collector_release(struct collector *collector)
{
    for (size_t i = 0; i < collector->count; i++) {
        reading_release(&collector->items[i].reading);
        free(collector->items[i].scope);
        free(collector->items[i].stem);
        free(collector->items[i].values);
    }
    free(collector->items);
    strmap_release(&collector->keys);
    strmap_release(&collector->unit_indexes);
    strlist_release(&collector->units);
    strmap_release(&collector->scopes);
    strmap_release(&collector->commits);
    history_release(&collector->history);
}

void readings_add(struct readings *readings, struct reading reading)
{
    *MEM_PUSH(readings->items, readings->count) = reading;
}

void readings_release(struct readings *readings)
{
    for (size_t i = 0; i < readings->count; i++)
        reading_release(&readings->items[i]);
    free(readings->items);
    *readings = (struct readings){0};
}

void history_release(struct history *history)
{
    for (size_t i = 0; i < history->count; i++) {
        free(history->commits[i].commit);
        free(history->commits[i].subject);
        readings_release(&history->commits[i].readings);
    }
    free(history->commits);
    *history = (struct history){0};
}
