#include "cli/commands.h"

int backup_main(int argc, char **argv)
{
    (void)argc;
    (void)argv;
    return 2;
}
