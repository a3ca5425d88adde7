#include "common/report/figures.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/text.h"

enum { DECIMALS_MAX = 6, DIGITS_EXACT = 15, DIGITS_ROUGH = 3, EXTRA_DIGITS_MAX = 4 };

/* Smallest unit first. */
static const char *const times[] = {"ns", "us", "ms", "s", NULL};
static const char *const binary_sizes[] = {"B", "KiB", "MiB", "GiB", "TiB", NULL};
static const char *const decimal_sizes[] = {"B", "kB", "MB", "GB", "TB", NULL};

static double rounded(double value, int decimals)
{
    double scale = pow(10, abs(decimals));
    return (decimals < 0 ? round(value / scale) * scale : round(value * scale) / scale) + 0.0;
}

/* Whether rounding makes `value` look equal to a mark that it differs from. */
static bool blurs(double value, double mark, int decimals)
{
    return fabs(value - mark) > 1e-9 && rounded(value, decimals) == mark;
}

bool figures_is_rough(const struct interval *interval)
{
    return isfinite(interval->compare) && !(interval->high - interval->low < 20);
}

int figures_interval_decimals(const struct interval *interval)
{
    double margin = (interval->high - interval->low) / 2;
    return margin >= 10 ? 0 : margin < 0.1 ? 2 : 1;
}

int figures_decimals(const struct result *result)
{
    const struct interval *interval = &result->interval;
    int decimals = result->exact ? 2 : figures_interval_decimals(interval);
    int most = result->exact ? DECIMALS_MAX : decimals + 2;
    /* Only where the interval excludes 100 does the verdict hang on the change's last digit. */
    double size = interval->high < 100 || interval->low > 100 ? fabs(result->change) : NAN;
    while (decimals < most &&
           ((interval->high < 100 && blurs(interval->high, 100, decimals)) ||
            (interval->low > 100 && blurs(interval->low, 100, decimals)) ||
            (size < result->threshold && blurs(size, result->threshold, decimals))))
        decimals++;
    return decimals;
}

/* With commas between the thousands; an exponent only where the digits would not fit. */
static void put_number(struct buf *out, double value, int decimals)
{
    double size = fabs(value);
    if (size >= 1e18 || decimals > 18) {
        buf_printf(out, "%.6g", value);
        return;
    }
    char *digits = str_format("%.*f", decimals < 0 ? 0 : decimals, rounded(size, decimals));
    size_t whole = strcspn(digits, ".");
    if (rounded(value, decimals) < 0)
        buf_putc(out, '-');
    for (size_t i = 0; digits[i]; i++) {
        if (i && i < whole && (whole - i) % 3 == 0)
            buf_putc(out, ',');
        buf_putc(out, digits[i]);
    }
    free(digits);
}

void figures_percent(struct buf *out, double percent, int decimals)
{
    if (!isfinite(percent))
        return;
    put_number(out, percent, decimals);
    buf_putc(out, '%');
}

void figures_bounds(struct buf *out, const struct interval *interval, int decimals)
{
    if (!isfinite(interval->low) || !isfinite(interval->high))
        return;
    put_number(out, interval->low, decimals);
    buf_putc(out, '-');
    put_number(out, interval->high, decimals);
}

void figures_bounds_in_brackets(struct buf *out, const struct interval *interval, int decimals)
{
    if (!isfinite(interval->high - interval->low))
        return;
    buf_putc(out, '(');
    figures_bounds(out, interval, decimals);
    buf_putc(out, ')');
}

void figures_margin(struct buf *out, const struct interval *interval, int decimals)
{
    double margin = fmax(interval->high - interval->compare, interval->compare - interval->low);
    put_number(out, ceil(margin * pow(10, decimals) - 1e-6) / pow(10, decimals), decimals);
}

static int decimals_for_digits(double value, int digits)
{
    return value == 0 || !isfinite(value) ? 0 : digits - 1 - (int)floor(log10(fabs(value)));
}

/* The decimals that show all of a figure. */
static int decimals_for_whole(double value)
{
    int decimals = 0, most = decimals_for_digits(value, DIGITS_EXACT);
    while (decimals < most && fabs(rounded(value, decimals) - value) > fabs(value) * 1e-15)
        decimals++;
    return decimals;
}

/* The factor from the part of `unit` before any "/" to `target`, or NAN. */
static double factor_to(const char *unit, const char *target)
{
    double factor = 1;
    char *measure = str_slice(unit, strcspn(unit, "/"));
    bool converts = unit_convert(&factor, measure, target);
    free(measure);
    return converts ? factor : NAN;
}

/* The benchmark's own unit stays unless `size` is awkward in it. The caller frees the new one. */
static char *readable_unit(const char *unit, double size, double *factor)
{
    const char *best = NULL;
    *factor = 1;
    bool awkward = size >= 10000 || (size > 0 && size < 0.1);
    const char *const *step = !isnan(factor_to(unit, "s"))            ? times
                              : fmod(factor_to(unit, "B"), 1000) == 0 ? decimal_sizes
                                                                      : binary_sizes;
    for (; awkward && *step; step++) {
        double to_step = factor_to(unit, *step);
        if (!isnan(to_step) && (!best || size * to_step >= 1)) {
            best = *step;
            *factor = to_step;
        }
    }
    return best ? str_format("%s%s", best, unit + strcspn(unit, "/")) : str_copy(unit);
}

static void put_quantity(struct buf *out, double value, int decimals, const char *unit)
{
    if (!isfinite(value))
        return;
    put_number(out, value, value == 0 ? 0 : decimals);
    if (*unit)
        buf_printf(out, " %s", unit);
}

void figures_quantity(struct buf *out, double value, const char *unit)
{
    double factor = 1;
    char *shown = readable_unit(unit, fabs(value), &factor);
    put_quantity(out, value * factor, decimals_for_digits(value * factor, DIGITS_ROUGH), shown);
    free(shown);
}

void figures_beside(struct buf *out, double value, const struct result *result)
{
    const char *own_unit = result->unit ? result->unit : "";
    if (result->exact) {
        put_quantity(out, value, decimals_for_whole(value), own_unit);
        return;
    }
    double factor = 1;
    char *unit = readable_unit(own_unit, fabs(result->base > 0 ? result->base : value), &factor);
    put_quantity(out, value * factor, decimals_for_digits(value * factor, DIGITS_ROUGH + 1), unit);
    free(unit);
}

static bool division_agrees(const struct result *result, double base, double head)
{
    int decimals = figures_decimals(result);
    double compare = 100 * (result->better == BETTER_HIGHER ? head / base : base / head);
    return rounded(compare, decimals) == rounded(result->interval.compare, decimals) &&
           rounded(100 * (head / base - 1), decimals) == rounded(result->change, decimals);
}

void figures_sides(struct buf sides[SIDE_COUNT], const struct result *result)
{
    const char *own_unit = result->unit ? result->unit : "";
    if (result->exact) {
        put_quantity(&sides[SIDE_BASE], result->base, decimals_for_whole(result->base), own_unit);
        put_quantity(&sides[SIDE_HEAD], result->head, decimals_for_whole(result->head), own_unit);
        return;
    }
    double size = fmin(fabs(result->base), fabs(result->head)), factor = 1;
    if (size == 0)
        size = fmax(fabs(result->base), fabs(result->head));
    char *unit = readable_unit(own_unit, size, &factor);
    double base = result->base * factor, head = result->head * factor;
    bool divides = isfinite(result->change);
    int decimals =
        decimals_for_digits(size * factor, DIGITS_ROUGH + (divides ? figures_decimals(result) : 0));
    for (int extra = 0; divides && extra < EXTRA_DIGITS_MAX; extra++, decimals++)
        if (division_agrees(result, rounded(base, decimals), rounded(head, decimals)))
            break;
    put_quantity(&sides[SIDE_BASE], base, decimals, unit);
    put_quantity(&sides[SIDE_HEAD], head, decimals, unit);
    free(unit);
}

/* What a rise or a fall of the result is called. */
static const char *direction_word(const struct result *result, bool rose)
{
    const char *unit = result->unit ? result->unit : "";
    bool higher = result->better == BETTER_HIGHER;
    if (higher && unit_better(unit) == BETTER_HIGHER)
        return rose ? "faster" : "slower";
    if (!higher && !isnan(factor_to(unit, "s")))
        return rose ? "slower" : "faster";
    if (!isnan(factor_to(unit, "B")))
        return rose ? "larger" : "smaller";
    return rose ? "more" : "fewer";
}

void figures_change(struct buf *out, const struct result *result)
{
    /* A group with skipped members has a change, but no level. */
    double difference = isnan(result->base) ? result->change : result->head - result->base;
    if (isnan(difference))
        return;
    int decimals = figures_decimals(result);
    bool relative = isfinite(result->change);
    if (relative ? rounded(result->change, decimals) == 0 : difference == 0) {
        buf_puts(out, "none");
        return;
    }
    const char *word = direction_word(result, difference > 0);
    bool counted = text_equal(word, "more") || text_equal(word, "fewer");
    const char *unit = counted || !result->unit ? "" : result->unit;
    if (relative)
        figures_percent(out, fabs(result->change), decimals);
    else if (result->exact)
        put_quantity(out, fabs(difference), decimals_for_whole(difference), unit);
    else
        figures_quantity(out, fabs(difference), unit);
    buf_printf(out, " %s", word);
}

/* The bounds of head / base - 1, in percent. Returns whether both are known. */
static bool change_bounds(const struct result *result, double *least, double *most)
{
    const struct interval *interval = &result->interval;
    bool higher = result->better == BETTER_HIGHER;
    *least = (higher ? interval->low : 1e4 / interval->high) - 100;
    *most = (higher ? interval->high : 1e4 / interval->low) - 100;
    return !result->exact && isfinite(*most - *least) && isfinite(interval->high);
}

void figures_change_bounds(struct buf *out, const struct result *result)
{
    double least = NAN, most = NAN;
    if (!change_bounds(result, &least, &most)) {
        buf_puts(out, result->exact && !isnan(result->head - result->base) ? "(exact)" : "");
        return;
    }
    int decimals = figures_decimals(result);
    bool fell = rounded(result->change, decimals) == 0 ? result->better == BETTER_HIGHER
                                                       : result->change < 0;
    buf_putc(out, '(');
    put_number(out, fell ? -most : least, decimals);
    buf_puts(out, " to ");
    figures_percent(out, fell ? -least : most, decimals);
    buf_putc(out, ')');
}

void figures_change_with_bounds(struct buf *out, const struct result *result)
{
    figures_change(out, result);
    size_t end = out->size;
    buf_putc(out, ' ');
    figures_change_bounds(out, result);
    if (out->size == end + 1)
        buf_truncate(out, end);
}

bool figures_change_range(struct buf *out, const struct result *result)
{
    double least = NAN, most = NAN;
    if (!change_bounds(result, &least, &most) || least > 0 || most < 0)
        return false;
    if (out) {
        buf_puts(out, "between ");
        figures_percent(out, -least, figures_decimals(result));
        buf_printf(out, " %s and ", direction_word(result, false));
        figures_percent(out, most, figures_decimals(result));
        buf_printf(out, " %s", direction_word(result, true));
    }
    return true;
}
