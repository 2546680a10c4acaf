/* Heat diffusion in the implicit form: the program for one device is that for a cluster. whet
 * splits each step by rows, and finds from the kernel which rows a part needs of its neighbours. */
#include "apps/heat/plate.h"

int main(int count, char **words)
{
    (void)count;
    whet_runtime *whet = example_open(words, "implicit", plate_options);
    whet_kernel *diffuse = whet_load(whet, KERNELS "/diffuse.lua");
    int64_t n = plate.n;
    whet_array *grids[2], *cells[2];
    for (int i = 0; i < 2; i++) {
        grids[i] = example_matrix(whet, WHET_F32, n + 2, n + 2, plate_start);
        cells[i] = whet_view(grids[i], (int64_t[]){1, 1}, (int64_t[]){n, n});
    }

    int now = 0;
    int64_t step = plate_restore(whet, &(whet_named){"cells", cells[now]});
    while (step < plate.steps) {
        WHET_CALL(diffuse, WHET_ALL, grids[now], cells[1 - now]);
        now = 1 - now;
        plate_save(whet, ++step, &(whet_named){"cells", cells[now]});
    }

    example_wait(whet);
    return plate_check(whet, cells[now]);
}
