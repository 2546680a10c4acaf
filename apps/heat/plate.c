#include "apps/heat/plate.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

Plate plate = {.n = 1024, .steps = 200, .period = 50};

const Option plate_options[] = {
    {"size", "cells along each side", &plate.n, 65536},
    {"steps", "of time", &plate.steps, 100000000},
    {"checkpoint", "a file to restart from, if it exists, and to save to",
     .text = &plate.checkpoint},
    {"period", "steps between checkpoints", &plate.period, 100000000},
    {0},
};

double plate_start(int64_t row, int64_t column)
{
    return example_noise(row, column) + (column == 0);
}

int64_t plate_restore(whet_runtime *runtime, const whet_named *cells)
{
    int64_t steps = 0;
    whet_status status =
        plate.checkpoint ? whet_restore(runtime, plate.checkpoint, &steps, 1, cells) : WHET_OK;
    if (status != WHET_OK && status != WHET_UNAVAILABLE)
        example_refuse("%s", whet_error());
    if (steps > plate.steps)
        example_refuse("%s is from step %" PRId64 "; give at least as many --steps",
                       plate.checkpoint, steps);
    if (steps > 0 && whet_cluster_rank(runtime) == 0)
        printf("restarting after step %" PRId64 "\n", steps);
    return steps;
}

void plate_save(whet_runtime *runtime, int64_t steps, const whet_named *cells)
{
    if (plate.checkpoint && steps % plate.period == 0 &&
        whet_checkpoint(runtime, plate.checkpoint, steps, 1, cells))
        example_refuse("%s", whet_error());
}

static double *serial(void)
{
    int64_t n = plate.n, width = n + 2;
    double *grid = example_plain(width, width, plate_start);
    double *cells = example_allocate(n * n, sizeof *cells);
    for (int64_t step = 0; step < plate.steps; step++) {
        for (int64_t i = 0; i < n; i++)
            for (int64_t j = 0; j < n; j++) {
                const double *at = &grid[(i + 1) * width + j + 1];
                cells[i * n + j] = 0.2 * (at[0] + at[-width] + at[width] + at[-1] + at[1]);
            }
        for (int64_t i = 0; i < n; i++)
            memcpy(&grid[(i + 1) * width + 1], &cells[i * n], (size_t)n * sizeof *cells);
    }
    free(grid);
    return cells;
}

/* The f32 nearest to 0.2 is a little more, which adds up over the steps. */
int plate_check(whet_runtime *runtime, whet_array *cells)
{
    return example_check(runtime, cells, serial, 1e-6 + 3e-8 * (double)plate.steps);
}
