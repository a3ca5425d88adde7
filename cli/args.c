#include "cli/args.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli/output.h"
#include "common/base/parse.h"
#include "common/base/text.h"

struct flags {
    struct flag *items;
    size_t count;
};

static void print_help(const struct usage *usage, const struct flags *flags)
{
    printf("Usage: tare %s\n\n%s\n\nOptions:\n", usage->synopsis, usage->description);
    for (size_t i = 0; i < flags->count; i++) {
        const struct flag *flag = &flags->items[i];
        char *left = str_format("%s %s", flag->name, flag->value_name ? flag->value_name : "");
        printf(strlen(left) > 21 ? "  %s\n%24s%s\n" : "  %-21s %s%s\n", left, "", flag->help);
        free(left);
    }
}

static int store(const struct flag *flag, const char *value, struct error *err)
{
    switch (flag->type) {
    case FLAG_TEXT:
    case FLAG_YES_NO:
        *(const char **)flag->target = value;
        return 0;
    case FLAG_LIST:
    case FLAG_WORDS:
        strlist_add(flag->target, value);
        return 0;
    case FLAG_PERCENT:
        return parse_percent(value, flag->target, err);
    case FLAG_DURATION:
        return parse_duration(value, flag->target, err);
    default:
        return parse_integer(value, 0, INT64_MAX, flag->target, err);
    }
}

/* Takes the flag at argv[*at] and its value, which follows "=" or is the next argument. */
static int take_flag(const struct flags *flags, int argc, char **argv, int *at, struct error *err)
{
    const char *word = argv[*at];
    size_t length = strcspn(word, "=");
    const struct flag *flag = NULL;
    for (size_t i = 0; i < flags->count; i++)
        if (strlen(flags->items[i].name) == length && !strncmp(flags->items[i].name, word, length))
            flag = &flags->items[i];
    if (!flag)
        return error_set(err, ERROR_INPUT, "unknown option \"%s\"; did you mean \"%s\"?", word,
                         text_nearest(word, &flags->items[0].name, flags->count, sizeof *flag));
    if (flag->type == FLAG_SWITCH) {
        *(bool *)flag->target = true;
        return word[length] ? error_set(err, ERROR_INPUT, "%s takes no value", flag->name) : 0;
    }
    bool on = false;
    if (flag->type == FLAG_YES_NO && !word[length] &&
        (*at + 1 == argc || parse_yes_no(argv[*at + 1], &on, err)))
        return store(flag, "yes", err);
    if (!word[length] && *at + 1 == argc)
        return error_set(err, ERROR_INPUT, "%s needs a value: %s %s", word, word, flag->value_name);
    const char *value = word[length] ? word + length + 1 : argv[++*at];
    if (store(flag, value, err))
        return error_wrap(err, "%s", flag->name);
    for (const char *more = flag->value_name;
         flag->type == FLAG_WORDS && (more = strchr(more + 1, ' '));) {
        if (*at + 1 == argc)
            return error_set(err, ERROR_INPUT, "%s needs %s", flag->name, flag->value_name);
        strlist_add(flag->target, argv[++*at]);
    }
    return 0;
}

static int take_all(const struct flags *flags, int argc, char **argv, struct strlist *words,
                    struct error *err)
{
    bool only_words = false;
    for (int at = 1; at < argc; at++) {
        if (only_words || argv[at][0] != '-' || !argv[at][1])
            strlist_add(words, argv[at]);
        else if (strcmp(argv[at], "--") == 0)
            only_words = true;
        else if (take_flag(flags, argc, argv, &at, err))
            return -1;
    }
    return 0;
}

int args_parse(const struct usage *usage, int argc, char **argv, struct strlist *words)
{
    bool help = false;
    struct flags flags = {0};
    for (size_t i = 0; i < COUNT_OF(usage->tables); i++)
        for (const struct flag *flag = usage->tables[i]; flag && flag->name; flag++)
            *MEM_PUSH(flags.items, flags.count) = *flag;
    *MEM_PUSH(flags.items, flags.count) =
        (struct flag){"--help", NULL, FLAG_SWITCH, &help, "show this help"};

    struct error err;
    int code = ARGS_GO_ON;
    help = argc > 1 && strcmp(argv[1], "-h") == 0;
    int failed = help ? 0 : take_all(&flags, argc, argv, words, &err);
    if (help) {
        print_help(usage, &flags);
        code = 0;
    } else if (failed) {
        code = output_error(&err);
    } else if (words->count < usage->least_words || words->count > usage->most_words) {
        error_set(&err, ERROR_INPUT, "too %s arguments\nUsage: tare %s",
                  words->count < usage->least_words ? "few" : "many", usage->synopsis);
        code = output_error(&err);
    }
    free(flags.items);
    return code;
}
