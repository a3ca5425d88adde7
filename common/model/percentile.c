#include "common/model/percentile.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

double percentile_in_name(const char *name)
{
    const char *end = name + strlen(name), *number = end;
    while (number > name && (isdigit((unsigned char)number[-1]) || number[-1] == '.'))
        number--;
    /* With one digit, as in "p2", it is more likely to number something. */
    if (end - number < 2 || number == name || tolower((unsigned char)number[-1]) != 'p' ||
        (number - 1 > name && isalnum((unsigned char)number[-2])))
        return NAN;
    char *read_to = NULL;
    double value = strtod(number, &read_to);
    if (strchr(number, '.') && value <= 1)
        value *= 100;
    else if (!strchr(number, '.') && strncmp(number, "99", 2) == 0)
        value /= pow(10, (double)(end - number - 2));
    return read_to == end && value <= 100 ? round(value * 1e6) / 1e6 : NAN;
}
