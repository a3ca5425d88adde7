#include "cli/time_scan.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/text.h"

#define NAME_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"

static int refuse_size(struct error *err)
{
    return error_set(err, ERROR_INPUT, "the parameters have more than the limit of %d combinations",
                     SCAN_MOST_COMBINATIONS);
}

static struct strlist *add_axis(struct scan *scan, const char *name, struct error *err)
{
    if (!*name || name[strspn(name, NAME_LETTERS)]) {
        error_set(err, ERROR_INPUT, "\"%s\" is not a parameter's name, such as size", name);
        return NULL;
    }
    for (size_t i = 0; i < scan->count; i++) {
        if (text_equal(scan->axes[i].name, name)) {
            error_set(err, ERROR_INPUT, "the parameter %s is given twice", name);
            return NULL;
        }
    }
    struct scan_axis *axis = MEM_PUSH(scan->axes, scan->count);
    axis->name = str_copy(name);
    return &axis->values;
}

static bool read_number(const char *text, double *number)
{
    char *end = NULL;
    *number = strtod(text, &end);
    return *text && !*end && !text[strspn(text, "0123456789.-")];
}

static int add_steps(struct strlist *values, const char *first, const char *last, const char *step,
                     struct error *err)
{
    double from = 0, to = 0, by = 1;
    if (!read_number(first, &from) || !read_number(last, &to) ||
        (step && !read_number(step, &by)) || to < from || by <= 0)
        return error_set(err, ERROR_INPUT,
                         "a range goes from a number up to a larger one, by a step above 0; not "
                         "from %s to %s by %s",
                         first, last, step ? step : "1");
    double steps = floor((to - from) / by + 1e-9);
    if (steps >= SCAN_MOST_COMBINATIONS)
        return refuse_size(err);
    for (int i = 0; i <= (int)steps; i++)
        strlist_adopt(values, str_format("%.15g", from + i * by));
    return 0;
}

static int add_part(struct strlist *values, char *part, struct error *err)
{
    char *dots = strstr(part, "..");
    if (!dots || dots == part || part[strspn(part, "0123456789.:-")]) {
        strlist_add(values, part);
        return 0;
    }
    char *colon = strchr(dots, ':');
    *dots = '\0';
    if (colon)
        *colon = '\0';
    return add_steps(values, part, dots + 2, colon ? colon + 1 : NULL, err);
}

static int check_axis(const struct scan *scan, struct error *err)
{
    const struct scan_axis *axis = &scan->axes[scan->count - 1];
    if (scan_combinations(scan) > SCAN_MOST_COMBINATIONS)
        return refuse_size(err);
    for (size_t i = 0; i < axis->values.count; i++)
        if (strlist_has(&(struct strlist){axis->values.items, i}, axis->values.items[i]))
            return error_set(err, ERROR_INPUT, "the parameter %s has the value \"%s\" twice",
                             axis->name, axis->values.items[i]);
    return 0;
}

int scan_add_list(struct scan *scan, const char *name, const char *values, struct error *err)
{
    struct strlist *list = add_axis(scan, name, err);
    int status = list ? 0 : -1;
    for (const char *at = values; !status; at++) {
        struct buf part = {0};
        for (; *at && *at != ','; at++)
            buf_putc(&part, at[0] == '\\' && at[1] == ',' ? *++at : *at);
        char *text = buf_take(&part);
        status = add_part(list, text, err);
        free(text);
        if (!*at || list->count > SCAN_MOST_COMBINATIONS)
            break;
    }
    return status ? -1 : check_axis(scan, err);
}

int scan_add_range(struct scan *scan, const char *name, const char *first, const char *last,
                   const char *step, struct error *err)
{
    struct strlist *list = add_axis(scan, name, err);
    return !list || add_steps(list, first, last, step, err) ? -1 : check_axis(scan, err);
}

void scan_release(struct scan *scan)
{
    for (size_t i = 0; i < scan->count; i++) {
        free(scan->axes[i].name);
        strlist_release(&scan->axes[i].values);
    }
    free(scan->axes);
    *scan = (struct scan){0};
}

size_t scan_combinations(const struct scan *scan)
{
    size_t combinations = 1;
    for (size_t i = 0; i < scan->count; i++)
        combinations *= scan->axes[i].values.count;
    return combinations;
}

const char *scan_value(const struct scan *scan, size_t combination, size_t axis)
{
    for (size_t later = scan->count - 1; later > axis; later--)
        combination /= scan->axes[later].values.count;
    return scan->axes[axis].values.items[combination % scan->axes[axis].values.count];
}

static bool names_axis(const struct scan_axis *axis, const char *text, const char *at)
{
    return *at == '{' && (at == text || at[-1] != '$') && text_starts_with(at + 1, axis->name) &&
           at[1 + strlen(axis->name)] == '}';
}

char *scan_fill(const struct scan *scan, size_t combination, const char *text)
{
    struct buf filled = {0};
    for (const char *at = text; *at; at++) {
        size_t axis = 0;
        while (axis < scan->count && !names_axis(&scan->axes[axis], text, at))
            axis++;
        if (axis == scan->count) {
            buf_putc(&filled, *at);
            continue;
        }
        buf_puts(&filled, scan_value(scan, combination, axis));
        at += strlen(scan->axes[axis].name) + 1;
    }
    return buf_take(&filled);
}

bool scan_is_used(const struct scan *scan, size_t axis, const char *text)
{
    for (const char *at = text; *at; at++)
        if (names_axis(&scan->axes[axis], text, at))
            return true;
    return false;
}
