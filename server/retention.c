#include "server/chores.h"

int64_t retention_chore(struct chore *chore)
{
    (void)chore;
    return INT64_MAX;
}
