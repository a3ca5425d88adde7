#include <stdio.h>
#include <string.h>

#include "cli/commands.h"
#include "cli/output.h"
#include "common/base/interrupt.h"
#include "common/base/text.h"
#include "common/base/version.h"
#include "common/model/run.h"
#include "runner/exec/spawner.h"
#include "runner/layouts/capture.h"
#include "server/api/inputs.h"

static command_main help_main;

static const struct command {
    const char *name;
    command_main *main;
    const char *summary; /* NULL: Tare's own use, left out of the help */
} commands[] = {
    {"compare", compare_main, "measure two versions of this repository, with no server"},
    {"report", report_main, "show a saved run again: as a page, a chart or for a mail"},
    {"time", time_main, "compare commands, with no repository"},
    {"init", init_main, "write a tare.yml for the project in this folder"},
    {"check", check_main, "build once, run each benchmark once and show what was read"},
    {"calibrate", calibrate_main, "say how noisy this machine is and what it can see"},
    {"bisect", bisect_main, "find the commits that made this repository slower"},
    {"changes", changes_main, "find where a series of figures changed its level"},
    {SPAWNER_COMMAND, spawner_main, NULL},
    {CAPTURE_COMMAND, link_main, NULL},
    {DECODE_COMMAND, decode_main, NULL},
    {"import", import_main, "add results that were measured elsewhere to a history"},
    {"serve", serve_main, "run the server, its dashboard and a runner"},
    {"project", project_main, "add a repository to a server, change its settings, or list them"},
    {"token", token_main, "make, list or revoke a server's tokens"},
    {"gate", gate_main, "wait for a server's verdict on a commit, and fail on a regression"},
    {"submit", submit_main, "have a server measure patches"},
    {"accept", accept_main, "accept a run's regression, so that its checks pass"},
    {"withdraw", withdraw_main, "take back the acceptance of a run's regression"},
    {"approve", approve_main, "let a server run a fork's code or an uploaded patch"},
    {"cancel", cancel_main, "end a server's run that is queued or running"},
    {"backfill", backfill_main, "have a server measure a range of old commits"},
    {"runner", runner_main, "measure a server's runs on this machine"},
    {"backup", backup_main, "copy a server's database, also while it runs"},
    {"restore", restore_main, "put a backup in place of a server's database"},
    {"export", export_main, "write all of a server's data as JSON lines or CSV"},
    {"help", help_main, "show this list, or a command's options"},
};

static const struct command *find_command(const char *name, struct error *err)
{
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        if (strcmp(commands[i].name, name) == 0)
            return &commands[i];
    error_set(err, ERROR_INPUT, "unknown command \"%s\"; did you mean \"%s\"? See tare --help",
              name, text_nearest(name, &commands[0].name, COUNT_OF(commands), sizeof commands[0]));
    return NULL;
}

static void print_commands(FILE *to)
{
    fputs("Tare says whether a commit is slower than master, by how much, and how surely.\n\n"
          "Usage: tare COMMAND [options]\n\nCommands:\n",
          to);
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        if (commands[i].summary)
            fprintf(to, "  %-11s %s\n", commands[i].name, commands[i].summary);
    fputs("\nExit codes: 0 no regression, 1 a regression, 2 wrong usage or input, 3 could not\n"
          "measure, 4 undecided (only with --strict). `tare --version` prints the version.\n",
          to);
}

static int help_main(int argc, char **argv)
{
    if (argc < 2 || argv[1][0] == '-') {
        print_commands(stdout);
        return 0;
    }
    struct error err;
    const struct command *command = find_command(argv[1], &err);
    return command ? command->main(2, (char *[]){argv[1], "--help", NULL}) : output_error(&err);
}

int main(int argc, char **argv)
{
    if (argc < 2) {
        print_commands(stderr);
        return EXIT_BAD_INPUT;
    }
    if (strcmp(argv[1], "--version") == 0) {
        puts("tare " TARE_VERSION);
        return 0;
    }
    if (strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0)
        return help_main(1, argv + 1);
    struct error err;
    const struct command *command = find_command(argv[1], &err);
    if (!command)
        return output_error(&err);
    interrupt_install();
    return command->main(argc - 1, argv + 1);
}
