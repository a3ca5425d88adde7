#include "server/api/digits.h"

#include <math.h>
#include <stdint.h>

enum { MOST_DECIMALS = 18 };

void digits_append(struct buf *out, double value, int digits)
{
    if (!isfinite(value) || value == 0) {
        buf_puts(out, value == 0 ? "0" : "null");
        return;
    }
    int decimals = digits - 1 - (int)floor(log10(fabs(value)));
    if (decimals < 0 || decimals > MOST_DECIMALS) {
        buf_printf(out, "%.*g", digits, value);
        return;
    }
    uint64_t scale = 1;
    for (int i = 0; i < decimals; i++)
        scale *= 10;
    uint64_t rest = (uint64_t)llrintl(fabsl(value) * (long double)scale);
    for (; decimals && rest % 10 == 0; decimals--)
        rest /= 10;
    char text[MOST_DECIMALS + sizeof "-0."], *end = text + sizeof text, *start = end;
    for (; rest || decimals >= 0; rest /= 10) {
        *--start = (char)('0' + rest % 10);
        if (--decimals == 0)
            *--start = '.';
    }
    if (value < 0)
        *--start = '-';
    buf_append(out, start, (size_t)(end - start));
}
