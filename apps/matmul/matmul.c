/* A matrix product by tiles. Each product of two tiles is a task, which runs on the rank that has
 * its tile of the result, and there on whichever device would finish it first. */
#include "apps/example/example.h"

#include <stdlib.h>

static int64_t n = 1024, side = 256;

static double left(int64_t row, int64_t column)
{
    return example_noise(row, column) - 0.5;
}

static double right(int64_t row, int64_t column)
{
    return example_noise(n + row, column) - 0.5;
}

static double *serial(void)
{
    double *a = example_plain(n, n, left), *b = example_plain(n, n, right);
    double *c = example_allocate(n * n, sizeof *c);
    for (int64_t i = 0; i < n; i++)
        for (int64_t k = 0; k < n; k++)
            for (int64_t j = 0; j < n; j++)
                c[i * n + j] += a[i * n + k] * b[k * n + j];
    free(a);
    free(b);
    return c;
}

int main(int count, char **words)
{
    (void)count;
    const Option options[] = {{"size", "rows and columns of each matrix", &n, 16384},
                              {"tile", "rows and columns of a tile", &side, 16384},
                              {0}};
    whet_runtime *whet = example_open(words, "implicit", options);
    int64_t tiles = example_count_tiles(n, side);
    whet_kernel *multiply_add = whet_load(whet, KERNELS "/multiply_add.lua");
    whet_array *a = example_matrix(whet, WHET_F32, n, n, left);
    whet_array *b = example_matrix(whet, WHET_F32, n, n, right);
    whet_array *c = whet_new(whet, WHET_F32, 2, (int64_t[]){n, n});
    whet_distribute(c, (int64_t[]){side, side});

    for (int64_t k = 0; k < tiles; k++)
        for (int64_t i = 0; i < tiles; i++)
            for (int64_t j = 0; j < tiles; j++)
                WHET_CALL(multiply_add, WHET_ANY, example_tile(a, side, i, k),
                          example_tile(b, side, k, j), example_tile(c, side, i, j));

    example_wait(whet);
    return example_check(whet, c, serial, 1e-5);
}
