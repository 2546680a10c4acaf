/* Cholesky's factorisation by tiles. The loops are the textbook's; whet finds from the tiles which
 * tasks may run at once. The diagonal tiles are factored by plain C, and all else by kernels. */
#include "apps/example/example.h"

#include <math.h>

static int64_t n = 1024, side = 128;

/* The lower half of a symmetric matrix, whose diagonal makes it positive definite. */
static double entry(int64_t row, int64_t column)
{
    return column > row
               ? 0
               : example_noise(row, column) - 0.5 + (row == column) * (1 + sqrt((double)n));
}

typedef struct {
    int64_t n, stride;
} Square;

/* Leaves the factor, with zeros above the diagonal. */
static int factor(void *context, void *const *data)
{
    const Square *square = context;
    for (int64_t i = 0; i < square->n; i++) {
        double *row = (double *)data[0] + i * square->stride;
        for (int64_t j = 0; j <= i; j++) {
            const double *other = (double *)data[0] + j * square->stride;
            double rest = row[j];
            for (int64_t k = 0; k < j; k++)
                rest -= row[k] * other[k];
            if (j == i && !(rest > 0))
                return 1;
            row[j] = j == i ? sqrt(rest) : rest / other[j];
        }
        for (int64_t j = i + 1; j < square->n; j++)
            row[j] = 0;
    }
    return 0;
}

static double *serial(void)
{
    void *matrix = example_plain(n, n, entry);
    factor(&(Square){n, n}, &matrix);
    return matrix;
}

int main(int count, char **words)
{
    (void)count;
    const Option options[] = {{"size", "rows and columns of the matrix", &n, 16384},
                              {"tile", "rows and columns of a tile", &side, 16384},
                              {0}};
    whet_runtime *whet = example_open(words, "implicit", options);
    int64_t tiles = example_count_tiles(n, side);
    whet_kernel *solve = whet_load(whet, KERNELS "/solve.lua");
    whet_kernel *update = whet_load(whet, KERNELS "/update.lua");
    whet_array *a = whet_new(whet, WHET_F64, 2, (int64_t[]){n, n});
    whet_distribute(a, (int64_t[]){side, side});
    for (int64_t i = 0; i < tiles; i++)
        for (int64_t j = 0; j <= i; j++)
            example_fill(whet, example_tile(a, side, i, j), entry, i * side, j * side);

    for (int64_t k = 0; k < tiles; k++) {
        whet_array *corner = example_tile(a, side, k, k);
        Square square = {whet_extent(corner, 0), whet_stride(corner, 0)};
        whet_task(whet, "factor", factor, &square, sizeof square, 1,
                  &(whet_use){corner, WHET_READ_WRITE});
        for (int64_t i = k + 1; i < tiles; i++)
            WHET_CALL(solve, WHET_ANY, corner, example_tile(a, side, i, k));
        for (int64_t j = k + 1; j < tiles; j++)
            for (int64_t i = j; i < tiles; i++)
                WHET_CALL(update, WHET_ANY, example_tile(a, side, i, k),
                          example_tile(a, side, j, k), example_tile(a, side, i, j));
    }

    example_wait(whet);
    return example_check(whet, a, serial, 1e-12);
}
