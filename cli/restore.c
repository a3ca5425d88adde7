#include "cli/commands.h"

int restore_main(int argc, char **argv)
{
    (void)argc;
    (void)argv;
    return 2;
}
