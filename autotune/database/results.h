/* Reads the view `results`. A row is a JSON object with a member for each column, in order. */
#ifndef WHET_AUTOTUNE_RESULTS_H
#define WHET_AUTOTUNE_RESULTS_H

#include "autotune/database/database.h"
#include "autotune/database/json.h"

#include <stdint.h>

/* A zeroed filter takes every row. */
typedef struct {
    const char *kernels, *targets; /* JSON arrays of names */
    const char *device;            /* a part of its name, in either case */
    const char *basis, *status;
    int threads;
    bool winners; /* only the rows of that view */

    /* JSON objects that give, for some sizes or knobs, an array of the texts of allowed values. */
    const char *sizes, *knobs;
} ResultFilter;

/* The row is lent. Returning false ends the listing, which is no failure. */
typedef bool ResultVisitor(void *context, json_t *row);

/* In the order recorded. */
bool results_visit(Database *database, const ResultFilter *filter, ResultVisitor *visit,
                   void *context);

/* The row with this id, which the caller owns; NULL on failure. */
json_t *results_row(Database *database, int64_t id);

/* An array of the columns' names, which the caller owns; NULL on failure. */
json_t *results_columns(Database *database);

#endif
