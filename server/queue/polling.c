#include "server/chores.h"

int64_t polling_chore(struct chore *chore)
{
    (void)chore;
    return INT64_MAX;
}
