#include "runner/config/fields.h"

#include <ctype.h>
#include <math.h>
#include <strings.h>

#include "common/base/parse.h"
#include "common/base/text.h"
#include "runner/config/config.h"

#define EXPANSION_MAX_BYTES (64 * MIB)
#define PERCENTILE_MAX 99.9999

static int fail_unknown_key(struct loading *loading, const char *what, const struct node *key,
                            const struct field *fields)
{
    size_t count = 0;
    struct buf keys = {0};
    for (; fields[count].key; count++)
        buf_printf(&keys, "%s%s", count ? ", " : "", fields[count].key);
    int status = document_fail(
        loading->document, key->line, "unknown key \"%.80s\"; did you mean \"%s\"?\n%s takes: %s",
        key->text, text_nearest(key->text, &fields[0].key, count, sizeof *fields), what, keys.data);
    buf_release(&keys);
    return status;
}

int fields_read(struct loading *loading, const char *what, const struct node *map,
                const struct field *fields, void *object)
{
    if (map->kind != NODE_MAP)
        return document_fail(loading->document, map->line,
                             "%s must be a map, with keys such as \"%s:\"", what, fields[0].key);
    for (size_t at = 0; at < map->count; at += 2) {
        const char *key = map->items[at]->text;
        if (key[0] == '.' || text_starts_with(key, "x-"))
            continue;
        const struct field *field = fields;
        while (field->key && !text_equal(field->key, key))
            field++;
        if (!field->key)
            return fail_unknown_key(loading, what, map->items[at], fields);
        if (field->read &&
            field->read(loading, key, map->items[at + 1], (char *)object + field->offset))
            return -1;
    }
    return 0;
}

int loading_spend(struct loading *loading, size_t bytes, int line)
{
    loading->spent_bytes += bytes;
    if (loading->spent_bytes <= EXPANSION_MAX_BYTES)
        return 0;
    return document_fail(loading->document, line,
                         "params and defaults expand past the limit of %zu MiB",
                         EXPANSION_MAX_BYTES / MIB);
}

/* Adds the file, line and key to the error of a number's parser. */
static int blame(struct loading *loading, const char *key, const struct node *value)
{
    error_prepend(loading->document->err, "%s", key);
    return document_blame(loading->document, value->line);
}

const char *field_scalar(struct loading *loading, const char *key, const struct node *value)
{
    if (value->kind == NODE_TEXT && value->text[strspn(value->text, " \t\n")])
        return value->text;
    const char *fault = value->kind == NODE_LIST ? "takes one value, not a list"
                        : value->kind == NODE_MAP
                            ? "takes one value, not a map; quote text that starts with {"
                            : "needs a value";
    (void)document_fail(loading->document, value->line, "%s %s", key, fault);
    return NULL;
}

int field_choice(struct loading *loading, const char *key, const struct node *value,
                 const char *const *words)
{
    const char *text = field_scalar(loading, key, value);
    if (!text)
        return -1;
    for (int i = 0; words[i]; i++)
        if (strcasecmp(text, words[i]) == 0)
            return i;
    struct buf listed = {0};
    for (size_t i = 0; words[i]; i++)
        buf_printf(&listed, "%s%s", !i ? "" : words[i + 1] ? ", " : " or ", words[i]);
    int status = document_fail(loading->document, value->line, "%s: \"%.80s\" is not %s", key, text,
                               buf_text(&listed));
    buf_release(&listed);
    return status;
}

int field_integer(struct loading *loading, const char *key, const struct node *value, int least,
                  int most, const char *others, int *target)
{
    const char *text = field_scalar(loading, key, value);
    int64_t number = 0;
    if (!text)
        return -1;
    if (parse_integer(text, least, most, &number, loading->document->err) == 0) {
        *target = (int)number;
        return 0;
    }
    if (!others)
        return blame(loading, key, value);
    return document_fail(loading->document, value->line,
                         "%s: \"%.80s\" is not %s or a whole number from %d to %d", key, text,
                         others, least, most);
}

int field_text(struct loading *loading, const char *key, const struct node *value, void *target)
{
    char **text = target;
    free(*text);
    *text = NULL;
    if (value->kind == NODE_NULL)
        return 0;
    if (!field_scalar(loading, key, value))
        return -1;
    struct buf filled = {.limit = EXPANSION_MAX_BYTES + 1};
    params_fill(loading->params, value, !text_equal(key, "name"), &filled);
    size_t size = filled.size;
    *text = buf_take(&filled);
    return loading_spend(loading, size, value->line);
}

int field_texts(struct loading *loading, const char *key, const struct node *value, void *target)
{
    strlist_release(target);
    bool several = value->kind == NODE_LIST;
    int status = 0;
    for (size_t i = 0; i < (several ? value->count : 1) && !status; i++) {
        char *text = NULL;
        status = field_text(loading, key, several ? value->items[i] : value, &text);
        if (text)
            strlist_adopt(target, text);
    }
    return status;
}

int field_percent(struct loading *loading, const char *key, const struct node *value, void *target)
{
    const char *text = field_scalar(loading, key, value);
    if (!text)
        return -1;
    return parse_percent(text, target, loading->document->err) ? blame(loading, key, value) : 0;
}

/* "99.9", "p99.9" or "99.9%". Below 1 it is more likely to be a quantile than meant. */
static double read_percentile(const char *text)
{
    const char *number = text + (tolower((unsigned char)*text) == 'p');
    char *end = NULL;
    double percent = strtod(number, &end);
    bool whole = end == number + strspn(number, "0123456789.") && (!*end || text_equal(end, "%"));
    return whole && percent >= 1 && percent <= PERCENTILE_MAX ? percent : NAN;
}

int field_percentiles(struct loading *loading, const char *key, const struct node *value,
                      void *target)
{
    struct percentiles *percentiles = target;
    bool several = value->kind == NODE_LIST || value->kind == NODE_NULL;
    *percentiles = (struct percentiles){.count = several ? value->count : 1};
    if (percentiles->count > CONFIG_LIMIT_PERCENTILES)
        return document_fail(loading->document, value->line, "%s: more than the limit of %d", key,
                             CONFIG_LIMIT_PERCENTILES);
    for (size_t i = 0; i < percentiles->count; i++) {
        const struct node *item = several ? value->items[i] : value;
        const char *text = field_scalar(loading, key, item);
        if (!text)
            return -1;
        if (isnan(percentiles->items[i] = read_percentile(text)))
            return document_fail(loading->document, item->line,
                                 "%s: \"%.80s\" is not a number from 1 to %g; write them as in "
                                 "[50, 99, 99.9]",
                                 key, text, PERCENTILE_MAX);
    }
    return 0;
}

int field_duration(struct loading *loading, const char *key, const struct node *value, void *target)
{
    const char *text = field_scalar(loading, key, value);
    if (!text)
        return -1;
    return parse_duration(text, target, loading->document->err) ? blame(loading, key, value) : 0;
}

int field_switch(struct loading *loading, const char *key, const struct node *value, void *target)
{
    static const char *const words[] = {"true", "false", "yes", "no", "on", "off", NULL};
    int choice = field_choice(loading, key, value, words);
    *(bool *)target = choice % 2 == 0;
    return choice < 0 ? -1 : 0;
}

int field_better(struct loading *loading, const char *key, const struct node *value, void *target)
{
    static const char *const words[] = {"higher", "lower", NULL};
    int choice = field_choice(loading, key, value, words);
    if (choice < 0)
        return -1;
    *(enum better *)target = better_from_name(words[choice]);
    return 0;
}
