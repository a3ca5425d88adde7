#include "cli/commands.h"

int export_main(int argc, char **argv)
{
    (void)argc;
    (void)argv;
    return 2;
}
