#include "cli/commands.h"

int backfill_main(int argc, char **argv)
{
    (void)argc;
    (void)argv;
    return 2;
}
