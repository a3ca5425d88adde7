#include "cli/time_table.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <unistr.h>

#include "common/base/file.h"
#include "common/base/process.h"
#include "common/base/text.h"

#define CAPITALS "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"
#define NAME_LETTERS "abcdefghijklmnopqrstuvwxyz.+-" CAPITALS
#define ONLY_ROW "time"
/* Of a long command, so much of each end names its column. */
#define NAME_END_BYTES 26

static bool starts_with_program(const char *text)
{
    char *word = str_slice(text, strcspn(text, " "));
    struct stat info;
    char *found = strchr(word, '/') ? NULL : process_find(word);
    bool is_program = found || (strchr(word, '/') && stat(word, &info) == 0 &&
                                S_ISREG(info.st_mode) && access(word, X_OK) == 0);
    free(found);
    free(word);
    return is_program;
}

/* Sets `*name_bytes` to the length of NAME in NAME=COMMAND, or to 0. The shell writes a variable
 * the same way, so a name in capitals is taken for one if a program follows its value. */
static int find_name(const char *word, size_t *name_bytes, struct error *err)
{
    size_t length = strspn(word, NAME_LETTERS);
    *name_bytes = word[length] == '=' ? length : 0;
    if (!*name_bytes || strspn(word, CAPITALS) != length)
        return 0;
    const char *value = word + length + 1, *next = value + strcspn(value, " ");
    next += strspn(next, " ");
    bool sets_another = strspn(next, CAPITALS) && next[strspn(next, CAPITALS)] == '=';
    if (!*next || (starts_with_program(value) && !sets_another && !starts_with_program(next)))
        return 0;
    if (starts_with_program(value))
        return error_set(err, ERROR_INPUT,
                         "in \"%s\", is %.*s a name or a variable? Write a name in small letters, "
                         "or put `env` before a variable",
                         word, (int)length, word);
    if (sets_another || starts_with_program(next) || strchr("'\"", *value) ||
        memchr(word, '_', length))
        *name_bytes = 0;
    return 0;
}

/* `text` as one short line; the caller frees it. */
static char *as_name(const char *text)
{
    struct buf clean = {0};
    text_append_clean(&clean, text, strlen(text));
    text_replace(&clean, "\\s+", " ");
    const char *line = buf_text(&clean);
    size_t start = NAME_END_BYTES, end = clean.size - NAME_END_BYTES;
    if (clean.size <= 2 * NAME_END_BYTES + strlen("..."))
        return buf_take(&clean);
    while (u8_check((const uint8_t *)line, start))
        start--;
    while (u8_check((const uint8_t *)line + end, clean.size - end))
        end++;
    char *name = str_format("%.*s...%s", (int)start, line, line + end);
    buf_release(&clean);
    return name;
}

static bool has_column(const struct variants *columns, const char *name)
{
    for (size_t i = 0; i < columns->count; i++)
        if (text_equal(columns->items[i].name, name))
            return true;
    return false;
}

/* A column that is named after `text`, with a number where that name is taken. */
static int add_unnamed(struct variants *columns, const char *text, struct error *err)
{
    char *plain = as_name(text);
    char *name = has_column(columns, plain) ? str_format("%s (%zu)", plain, columns->count + 1)
                                            : str_copy(plain);
    int status = variants_add(columns, name, err) ? 0 : -1;
    free(name);
    free(plain);
    return status;
}

static int add_column(struct command_table *table, const char *word, struct error *err)
{
    size_t name_bytes = 0;
    if (find_name(word, &name_bytes, err))
        return -1;
    const char *command = word + name_bytes + (name_bytes > 0);
    if (!command[strspn(command, " \t\n")])
        return error_set(err, ERROR_INPUT, "\"%s\" has no command", word);
    strlist_add(&table->written, command);
    if (!name_bytes)
        return add_unnamed(&table->columns, command, err);
    char *name = str_slice(word, name_bytes);
    int status = variants_add(&table->columns, name, err) ? 0 : -1;
    free(name);
    return status;
}

/* "size=8/mode=a", or with `as_family` "size={size}/mode={mode}". The caller frees it. */
static char *describe(const struct scan *scan, size_t combination, bool as_family)
{
    struct buf text = {0};
    for (size_t axis = 0; axis < scan->count; axis++) {
        const char *name = scan->axes[axis].name, *value = scan_value(scan, combination, axis);
        buf_printf(&text, "%s%s=", axis ? "/" : "", name);
        if (as_family)
            buf_printf(&text, "{%s}", name);
        else
            text_append_clean(&text, value, strlen(value));
    }
    if (!scan->count)
        buf_puts(&text, ONLY_ROW);
    return buf_take(&text);
}

static void add_cell(struct command_row *row, const struct scan *scan, size_t combination,
                     const char *command, const struct strlist *prepares, size_t column)
{
    strlist_adopt(&row->commands, scan_fill(scan, combination, command));
    if (prepares->count)
        strlist_adopt(&row->prepares,
                      scan_fill(scan, combination, prepares->items[column % prepares->count]));
}

static void add_rows(struct command_table *table, const struct strlist *prepares,
                     const struct scan *scan)
{
    for (size_t combination = 0; combination < scan_combinations(scan); combination++) {
        struct command_row *row = MEM_PUSH(table->rows, table->row_count);
        row->name = describe(scan, combination, false);
        row->family = describe(scan, combination, true);
        for (size_t axis = 0; axis < scan->count; axis++)
            *MEM_PUSH(row->params, row->param_count) = (struct param){
                str_copy(scan->axes[axis].name), str_copy(scan_value(scan, combination, axis))};
        for (size_t column = 0; column < table->written.count; column++)
            add_cell(row, scan, combination, table->written.items[column], prepares, column);
    }
}

/* Replaces the one column by one for each combination. */
static int spread_over_columns(struct command_table *table, const struct strlist *prepares,
                               const struct scan *scan, struct error *err)
{
    struct command_row *row = MEM_PUSH(table->rows, table->row_count);
    row->name = str_copy(ONLY_ROW);
    row->family = str_copy(ONLY_ROW);
    variants_release(&table->columns);
    int status = 0;
    for (size_t combination = 0; combination < scan_combinations(scan) && !status; combination++) {
        char *name = describe(scan, combination, false);
        status = add_unnamed(&table->columns, name, err);
        add_cell(row, scan, combination, table->written.items[0], prepares, 0);
        free(name);
    }
    strlist_release(&table->written);
    strlist_add_all(&table->written, &row->commands);
    return status;
}

static int check_used(const struct scan *scan, const struct strlist *commands,
                      const struct strlist *prepares, struct error *err)
{
    for (size_t axis = 0; axis < scan->count; axis++) {
        bool used = false;
        for (size_t i = 0; i < commands->count + prepares->count; i++)
            used |= scan_is_used(scan, axis,
                                 i < commands->count ? commands->items[i]
                                                     : prepares->items[i - commands->count]);
        if (!used)
            return error_set(err, ERROR_INPUT,
                             "no command has {%s}, so its values would change nothing",
                             scan->axes[axis].name);
    }
    return 0;
}

int time_table_fill(struct command_table *table, const struct strlist *words,
                    const struct strlist *prepares, const struct scan *scan, struct error *err)
{
    if (prepares->count > 1 && prepares->count != words->count)
        return error_set(err, ERROR_INPUT,
                         "give --prepare once for all commands, or once for each of the %zu",
                         words->count);
    for (size_t i = 0; i < words->count; i++)
        if (add_column(table, words->items[i], err))
            return -1;
    if (check_used(scan, &table->written, prepares, err))
        return -1;
    if (words->count == 1 && scan_combinations(scan) > 1)
        return spread_over_columns(table, prepares, scan, err);
    if (words->count == 1) {
        strlist_add(&table->written, table->written.items[0]);
        if (add_unnamed(&table->columns, "again", err))
            return -1;
    }
    add_rows(table, prepares, scan);
    return 0;
}
