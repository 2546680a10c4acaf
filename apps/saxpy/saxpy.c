/* y = a x + y, on the program's own memory, split across all devices and ranks. */
#include "apps/example/example.h"

#include <stdlib.h>

static int64_t n = 1000000;
static const double a = 2.5;

static double *serial(void)
{
    double *y = example_allocate(n, sizeof *y);
    for (int64_t i = 0; i < n; i++)
        y[i] = a * example_noise(0, i) + example_noise(1, i);
    return y;
}

int main(int count, char **words)
{
    (void)count;
    const Option options[] = {{"size", "elements", &n, 1000000000}, {0}};
    whet_runtime *whet = example_open(words, "implicit", options);
    float *xs = example_allocate(n, sizeof *xs), *ys = example_allocate(n, sizeof *ys);
    for (int64_t i = 0; i < n; i++) {
        xs[i] = (float)example_noise(0, i);
        ys[i] = (float)example_noise(1, i);
    }

    whet_array *x = whet_wrap(whet, WHET_F32, 1, &n, xs);
    whet_array *y = whet_wrap(whet, WHET_F32, 1, &n, ys);
    WHET_CALL(whet_load(whet, KERNELS "/saxpy.lua"), WHET_ALL, a, x, y);

    example_wait(whet);
    int status = example_check(whet, y, serial, 1e-6);
    free(xs);
    free(ys);
    return status;
}
