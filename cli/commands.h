/* The commands, a file each. argv[0] is the command's name; the result is the exit code. */
#ifndef TARE_CLI_COMMANDS_H
#define TARE_CLI_COMMANDS_H

typedef int command_main(int argc, char **argv);

command_main compare_main, time_main, check_main, calibrate_main, report_main;
command_main spawner_main, link_main, decode_main;
command_main init_main;
command_main import_main;
command_main serve_main, project_main, token_main, gate_main, submit_main, runner_main;
command_main accept_main, withdraw_main, approve_main, cancel_main;
command_main changes_main, bisect_main, backfill_main;
command_main export_main, backup_main, restore_main;

#endif
