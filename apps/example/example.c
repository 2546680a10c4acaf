#include "apps/example/example.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

/* The tasks grow with the cube of this. */
enum { MOST_TILES = 64 };

static double start_seconds;
static bool is_explicit;

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

void example_refuse(const char *format, ...)
{
    char text[2048];
    va_list values;
    va_start(values, format);
    vsnprintf(text, sizeof text, format, values);
    va_end(values);
    fprintf(stderr, "%s: %s\n", program_invocation_short_name, text);
    exit(2);
}

void *example_allocate(int64_t count, size_t size)
{
    void *memory = calloc((size_t)count, size);
    if (!memory)
        example_refuse("out of memory; give a smaller --size");
    return memory;
}

static void explain(const Option *option)
{
    printf("  --%-11s %s", option->name, option->meaning);
    if (option->number)
        printf(" (%" PRId64 ")", *option->number);
    putchar('\n');
}

static void read_value(const Option *option, const char *value)
{
    if (!value)
        example_refuse("--%s lacks its value", option->name);
    if (option->text) {
        *option->text = value;
        return;
    }
    char *end;
    *option->number = strtoll(value, &end, 10);
    if (*end || *option->number < 1 || *option->number > option->most)
        example_refuse("--%s cannot be '%s'; give a whole number from 1 to %" PRId64, option->name,
                       value, option->most);
}

static bool is_named(const Option *option, const char *word)
{
    size_t length = strlen(option->name);
    return strncmp(word, "--", 2) == 0 && strncmp(word + 2, option->name, length) == 0 &&
           (word[2 + length] == '\0' || word[2 + length] == '=');
}

static void read_options(char **words, const Option *options, const Option *common)
{
    while (*++words) {
        if (strcmp(*words, "--help") == 0 || strcmp(*words, "-h") == 0) {
            printf("Usage: %s [OPTIONS]\n", program_invocation_short_name);
            for (const Option *option = options; option->name; option++)
                explain(option);
            explain(common);
            exit(0);
        }
        const Option *option = options;
        while (option->name && !is_named(option, *words))
            option++;
        if (!option->name && !is_named(common, *words))
            example_refuse("there is no option '%s'; --help lists them", *words);
        const char *equals = strchr(*words, '=');
        read_value(option->name ? option : common, equals ? equals + 1 : *++words);
    }
}

whet_runtime *example_open(char **words, const char *cluster, const Option *options)
{
    const char *devices = NULL;
    read_options(words, options,
                 &(Option){"devices",
                           "such as cpu,opencl:1,fpga:u280 (the processor and every GPU)",
                           .text = &devices});
    whet_runtime *runtime = whet_open(devices);
    if (whet_set(runtime, "cluster", cluster) || whet_cluster_size(runtime) < 0)
        example_refuse("%s", whet_error());
    is_explicit = strcmp(cluster, "explicit") == 0;
    start_seconds = now();
    return runtime;
}

/* The last steps of SplitMix64, by Steele, Lea and Flood. */
double example_noise(int64_t row, int64_t column)
{
    uint64_t bits = (((uint64_t)row << 32) + (uint64_t)column + 1) * 0x9e3779b97f4a7c15;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
    return (double)(bits >> 40) / (1 << 24);
}

typedef struct {
    Formula formula;
    whet_type type;
    int64_t row, column, rows, columns, stride;
} Filling;

static int fill(void *context, void *const *data)
{
    const Filling *filling = context;
    for (int64_t i = 0; i < filling->rows; i++)
        for (int64_t j = 0; j < filling->columns; j++) {
            double value = filling->formula(filling->row + i, filling->column + j);
            if (filling->type == WHET_F32)
                ((float *)data[0])[i * filling->stride + j] = (float)value;
            else
                ((double *)data[0])[i * filling->stride + j] = value;
        }
    return 0;
}

void example_fill(whet_runtime *runtime, whet_array *matrix, Formula formula, int64_t row,
                  int64_t column)
{
    if (!matrix)
        example_refuse("%s", whet_error());
    Filling filling = {formula,
                       whet_element_type(matrix),
                       row,
                       column,
                       whet_extent(matrix, 0),
                       whet_extent(matrix, 1),
                       whet_stride(matrix, 0)};
    whet_task(runtime, "fill", fill, &filling, sizeof filling, 1, &(whet_use){matrix, WHET_WRITE});
}

whet_array *example_matrix(whet_runtime *runtime, whet_type type, int64_t rows, int64_t columns,
                           Formula formula)
{
    whet_array *matrix = whet_new(runtime, type, 2, (int64_t[]){rows, columns});
    for (int rank = 0; rank < whet_cluster_size(runtime); rank++) {
        int64_t first = whet_block_start(runtime, rows, rank);
        int64_t count = whet_block_start(runtime, rows, rank + 1) - first;
        if (count > 0)
            example_fill(runtime,
                         whet_view(matrix, (int64_t[]){first, 0}, (int64_t[]){count, columns}),
                         formula, first, 0);
    }
    return matrix;
}

double *example_plain(int64_t rows, int64_t columns, Formula formula)
{
    void *values = example_allocate(rows * columns, sizeof(double));
    fill(&(Filling){formula, WHET_F64, 0, 0, rows, columns, columns}, &values);
    return values;
}

int64_t example_count_tiles(int64_t extent, int64_t side)
{
    int64_t least = (extent + MOST_TILES - 1) / MOST_TILES;
    if (side < least)
        example_refuse("at most %d tiles fit along a side; give a --tile of %" PRId64 " or more",
                       MOST_TILES, least);
    return (extent + side - 1) / side;
}

whet_array *example_tile(whet_array *matrix, int64_t side, int64_t row, int64_t column)
{
    int64_t first[] = {row * side, column * side}, shape[2];
    for (int i = 0; i < 2; i++) {
        int64_t left = whet_extent(matrix, i) - first[i];
        shape[i] = left < side ? left : side;
    }
    return whet_view(matrix, first, shape);
}

void example_wait(whet_runtime *runtime)
{
    if (whet_wait(runtime))
        example_refuse("%s", whet_error());
    double seconds = now() - start_seconds;
    int rank = whet_cluster_rank(runtime), ranks = whet_cluster_size(runtime);
    for (int i = 0; i < whet_device_count(runtime); i++) {
        const char *device = whet_device_name(runtime, i);
        printf("rank %d, %s: %" PRId64 " calls, %" PRId64 " bytes in, %" PRId64 " out\n", rank,
               device, whet_counter(runtime, "calls", device),
               whet_counter(runtime, "bytes_to_device", device),
               whet_counter(runtime, "bytes_from_device", device));
    }
    if (rank == 0)
        printf("%.3f s on %d rank%s, with the building of any kernel that was not in the cache\n",
               seconds, ranks, ranks == 1 ? "" : "s");
    fflush(stdout);
}

/* NaN if any value is. */
static double compare(whet_array *result, const void *values, const double *expected)
{
    bool is_matrix = whet_rank(result) == 2, is_single = whet_element_type(result) == WHET_F32;
    int64_t rows = whet_extent(result, 0), columns = is_matrix ? whet_extent(result, 1) : 1;
    int64_t stride = whet_stride(result, 0);
    double largest = 0, worst = 0;
    for (int64_t i = 0; i < rows; i++)
        for (int64_t j = 0; j < columns; j++, expected++) {
            double value = is_single ? ((const float *)values)[i * stride + j]
                                     : ((const double *)values)[i * stride + j];
            if (isnan(value - *expected))
                return NAN;
            worst = fmax(worst, fabs(value - *expected));
            largest = fmax(largest, fabs(*expected));
        }
    return worst > 0 ? worst / largest : 0;
}

int example_check(whet_runtime *runtime, whet_array *result, double *(*serial)(void),
                  double tolerance)
{
    void *values = NULL;
    if (!is_explicit)
        whet_access_on(result, WHET_READ, 0, &values);
    else if (whet_cluster_rank(runtime) == 0)
        values = whet_access(result, WHET_READ);
    double error = 0;
    if (values) {
        double *expected = serial();
        error = compare(result, values, expected);
        free(expected);
        printf("%s: it differs from the serial result by %.2g, and may by %.2g\n",
               error <= tolerance ? "right" : "wrong", error, tolerance);
        fflush(stdout);
    }
    if (whet_close(runtime))
        example_refuse("%s", whet_error());
    return error <= tolerance ? 0 : 1;
}
