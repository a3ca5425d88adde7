#include "common/base/date.h"

#include <ctype.h>
#include <math.h>
#include <time.h>

#include "common/base/text.h"

#define DAY_MS 86400e3
#define YEAR_2201_MS 7289654400000
#define YEAR_10000_MS 253402300800000.0

static const char *const plain_days[] = {
    "%Y-%m-%d",      "%Y/%m/%d",  "%Y.%m.%d", "%d %b %Y",     "%d-%b-%Y",
    "%d-%b-%y",      "%b %d, %Y", "%b %d %Y", "%a, %d %b %Y", "%a %b %d %T %Y",
    "%a, %b %d, %Y", "%d.%m.%Y",  "%d.%m.%y", "%Y%m%d",
};
static const char *const ordered_days[][3] = {
    [DATE_DAY_FIRST] = {"%d/%m/%Y", "%d/%m/%y", "%d-%m-%Y"},
    [DATE_MONTH_FIRST] = {"%m/%d/%Y", "%m/%d/%y", "%m-%d-%Y"},
};
static const char *const times[] = {"%I:%M:%S %p", "%I:%M %p", "%H:%M:%S", "%H:%M"};

static const char *take_time(const char *text, struct tm *fields, double *fraction_s)
{
    text += strspn(text, "T, ");
    for (size_t i = 0; i < COUNT_OF(times); i++) {
        struct tm tried = *fields;
        const char *rest = strptime(text, times[i], &tried);
        if (rest) {
            *fields = tried;
            *fraction_s = *rest == '.' ? strtod(rest, NULL) : 0;
            return *rest == '.' ? rest + 1 + strspn(rest + 1, "0123456789") : rest;
        }
    }
    return text;
}

static bool read_form(const char *text, const char *form, int64_t *date_ms)
{
    struct tm fields = {0}, zone = {0};
    const char *rest = strptime(text, form, &fields);
    if (!rest || isdigit((unsigned char)*rest) || fields.tm_year < 70)
        return false;
    double fraction_s = 0;
    rest = take_time(rest, &fields, &fraction_s);
    rest += strspn(rest, " ");
    if (text_equal(rest, "UTC") || text_equal(rest, "GMT"))
        rest = "";
    if (*rest && (!(rest = strptime(rest, "%z", &zone)) || *rest))
        return false;
    int day = fields.tm_mday;
    *date_ms = ((int64_t)timegm(&fields) - zone.tm_gmtoff) * 1000 + llround(fraction_s * 1000);
    return fields.tm_mday == day; /* not the 30th of February */
}

/* A spreadsheet's days since 1900, or s, ms, us or ns since 1970: their ranges are apart. */
static bool read_count(const char *text, int64_t *date_ms)
{
    char *end = NULL;
    double count = strtod(text, &end);
    while (count >= 1e14 && count < 1e20)
        count /= 1000;
    double ms = count >= 1e11 ? count : count >= 1e8 ? count * 1000 : (count - 25569) * DAY_MS;
    if (*end || !(ms > 0 && ms < 200 * 365 * DAY_MS))
        return false;
    *date_ms = llround(ms);
    return true;
}

bool date_read(const char *text, enum date_order order, int64_t *date_ms)
{
    if (read_count(text, date_ms))
        return true;
    for (size_t i = 0; i < COUNT_OF(plain_days); i++)
        if (read_form(text, plain_days[i], date_ms) && *date_ms < YEAR_2201_MS)
            return true;
    for (size_t i = 0; i < COUNT_OF(ordered_days[0]); i++)
        if (read_form(text, ordered_days[order][i], date_ms) && *date_ms < YEAR_2201_MS)
            return true;
    return false;
}

int date_from_json(const json_t *value, int64_t *date_ms, struct error *err)
{
    int64_t text_ms = 0;
    bool is_text = json_is_string(value);
    bool sound =
        is_text ? read_form(json_string_value(value), "%Y-%m-%d", &text_ms) : json_is_number(value);
    double read_ms = is_text ? (double)text_ms : json_number_value(value);
    if (!sound || read_ms < 0 || read_ms >= YEAR_10000_MS)
        return error_set(
            err, ERROR_INPUT,
            "\"date\" must be like \"2025-03-01T12:00:00Z\", or milliseconds since 1970");
    *date_ms = (int64_t)read_ms;
    return 0;
}
