#include "core/base/quantity.h"

#include "core/base/plain_locale.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const char *name;
    double factor;
} Suffix;

bool quantity_whole(const char *text, uint64_t least, uint64_t most, uint64_t *value)
{
    char *end;
    errno = 0;
    *value = strtoull(text, &end, 10);
    return isdigit((unsigned char)*text) && !*end && !errno && *value >= least && *value <= most;
}

/* 0 unless the text ends in one of the suffixes, which end at a NULL name. */
static double scaled(const char *text, const Suffix *suffixes)
{
    char *end;
    USE_PLAIN_LOCALE();
    double number = strtod(text, &end);
    while (suffixes->name && strcmp(end, suffixes->name) != 0)
        suffixes++;
    return suffixes->name ? number * suffixes->factor : 0;
}

bool quantity_seconds(const char *text, double bare, double *seconds)
{
    *seconds = scaled(
        text,
        (Suffix[]){{"", bare}, {"ms", 1e-3}, {"s", 1}, {"m", 60}, {"min", 60}, {"h", 3600}, {0}});
    return *seconds > 0 && *seconds <= 1e9;
}

bool quantity_bytes(const char *text, int64_t *bytes)
{
    double value =
        scaled(text, (Suffix[]){{"", 1}, {"K", 0x1p10}, {"M", 0x1p20}, {"G", 0x1p30}, {0}});
    bool fits = value >= 1 && value <= 0x1p60;
    if (fits)
        *bytes = (int64_t)value;
    return fits;
}
