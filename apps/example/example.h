/* What libwhet's example applications have in common: options, input, and the verdict. */
#ifndef WHET_APPS_EXAMPLE_H
#define WHET_APPS_EXAMPLE_H

#include <stdbool.h>
#include <whet.h>

/* `--NAME VALUE`, where one of the two places holds the default. A number is from 1 to `most`. */
typedef struct {
    const char *name, *meaning;
    int64_t *number, most;
    const char **text;
} Option;

/* Reads the options, which end with a zeroed one, and opens a runtime on those of `--devices`. Like
 * the functions below, it ends the program after a mistake. `cluster` is that option's value. */
whet_runtime *example_open(char **words, const char *cluster, const Option *options);

/* Ends the program with the status 2. */
_Noreturn void example_refuse(const char *format, ...) __attribute__((format(printf, 1, 2)));

void *example_allocate(int64_t count, size_t size);

/* A number from 0 to 1 that depends on its place alone, so that any rank can make any part. */
double example_noise(int64_t row, int64_t column);

typedef double (*Formula)(int64_t row, int64_t column);

/* Queues a task that sets a matrix of f32 or f64, whose corner is at this place of the formula. */
void example_fill(whet_runtime *runtime, whet_array *matrix, Formula formula, int64_t row,
                  int64_t column);

/* A new matrix, of which each rank fills its own block of rows. */
whet_array *example_matrix(whet_runtime *runtime, whet_type type, int64_t rows, int64_t columns,
                           Formula formula);

/* The same in plain memory, for the serial program. */
double *example_plain(int64_t rows, int64_t columns, Formula formula);

/* Along each side of a matrix. */
int64_t example_count_tiles(int64_t extent, int64_t side);

/* A square tile of a matrix, or what there is of it at the edge. */
whet_array *example_tile(whet_array *matrix, int64_t side, int64_t row, int64_t column);

/* Waits for all tasks, and prints how long they took since the runtime was opened. */
void example_wait(whet_runtime *runtime);

/* Brings the result to rank 0, which alone calls `serial` and compares; an error is a share of the
 * largest magnitude. Then it closes the runtime, and returns the program's status. */
int example_check(whet_runtime *runtime, whet_array *result, double *(*serial)(void),
                  double tolerance);

#endif
