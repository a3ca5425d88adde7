#include "cli/commands.h"

int bisect_main(int argc, char **argv)
{
    (void)argc;
    (void)argv;
    return 2;
}
