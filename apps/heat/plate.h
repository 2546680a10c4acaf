/* What the two forms of heat share: a square plate, inside a border of fixed temperatures. */
#ifndef WHET_APPS_PLATE_H
#define WHET_APPS_PLATE_H

#include "apps/example/example.h"

typedef struct {
    int64_t n, steps;
    const char *checkpoint; /* or NULL */
    int64_t period;         /* steps between checkpoints */
} Plate;

extern Plate plate;
extern const Option plate_options[];

/* The first temperatures. Rows and columns count from the border. */
double plate_start(int64_t row, int64_t column);

/* Sets the cells from the checkpoint, if there is one, and returns the steps that they have had. */
int64_t plate_restore(whet_runtime *runtime, const whet_named *cells);

/* Saves the cells, if a checkpoint is due after so many steps. */
void plate_save(whet_runtime *runtime, int64_t steps, const whet_named *cells);

/* As example_check, for all the cells after the last step. */
int plate_check(whet_runtime *runtime, whet_array *cells);

#endif
