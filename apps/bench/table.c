#include "apps/bench/table.h"

#include "autotune/tuning/words.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <time.h>

static void print_cells(Row row, const char *goal)
{
    char line[512];
    int length = snprintf(line, sizeof line, "  %-44.200s %10s %7s %15s %7s  %s", row.subject,
                          row.figure ? row.figure : "", row.spread ? row.spread : "",
                          row.rate ? row.rate : "", row.ratio ? row.ratio : "", goal);
    while (length > 0 && line[length - 1] == ' ')
        length--;
    printf("%.*s\n", length, line);
}

void table_begin(Bench *bench)
{
    setvbuf(stdout, NULL, _IOLBF, 0);
    struct utsname system;
    uname(&system);
    char date[16];
    strftime(date, sizeof date, "%F", gmtime(&(time_t){time(NULL)}));
    const Device *host = &bench->host;
    printf("whet " WHET_VERSION " benchmark, %s\n\n", date);
    printf("processor  %s, %d threads, %d-byte vectors; %s %s\n", host->model, host->target.threads,
           host->target.vector_bytes, system.sysname, system.machine);
    for (int i = 0; i < host->compiler_count; i++)
        printf("compiler   %s\n", host->compilers[i].version);
    if (bench->device.target.family != FAMILY_CPU)
        printf("device     %s: %s, %s\n", bench->target, bench->device.model, bench->device.driver);
    printf(
        "\nA time is a median of %d interleaved rounds; its spread is their interquartile range.\n"
        "A ratio is whet's speed over that row's, unless the row says otherwise.\n\n",
        bench->rounds);
    print_cells((Row){"", "median", "spread", "rate", .ratio = "ratio"}, "goal");
}

void table_heading(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    putchar('\n');
    vprintf(format, arguments);
    putchar('\n');
    va_end(arguments);
}

void table_row(Row row)
{
    char text[64] = "";
    Goal goal = row.goal;
    bool met = goal.at_most ? goal.value <= goal.bound : goal.value >= goal.bound;
    if (goal.bound > 0)
        snprintf(text, sizeof text, "%s %.3g %s", goal.at_most ? "<=" : ">=", goal.bound,
                 met ? "met" : "MISSED");
    print_cells(row, text);
}

void table_note(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fputs("      ", stdout);
    vprintf(format, arguments);
    putchar('\n');
    va_end(arguments);
}

static int compare_doubles(const void *first, const void *second)
{
    double a = *(const double *)first, b = *(const double *)second;
    return (a > b) - (a < b);
}

double quantile(double *values, int count, double fraction)
{
    qsort(values, (size_t)count, sizeof *values, compare_doubles);
    double place = fraction * (count - 1);
    int below = (int)place, above = below + (below + 1 < count);
    return values[below] + (place - below) * (values[above] - values[below]);
}

Row row_of_times(Arena *arena, const char *subject, double *seconds, int count)
{
    double median = quantile(seconds, count, 0.5);
    double range = quantile(seconds, count, 0.75) - quantile(seconds, count, 0.25);
    return (Row){subject, words_time(arena, median),
                 .spread = arena_format(arena, "%.1f%%", 100 * range / median)};
}
