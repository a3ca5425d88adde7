#include "cli/commands.h"

int changes_main(int argc, char **argv)
{
    (void)argc;
    (void)argv;
    return 2;
}
