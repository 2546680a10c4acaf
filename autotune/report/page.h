/* The report: one HTML file that holds the results as JSON, and the files of page/ that draw them.
 */
#ifndef WHET_AUTOTUNE_PAGE_H
#define WHET_AUTOTUNE_PAGE_H

#include "autotune/database/results.h"

#include <stdio.h>

/* Shows every problem with a result that the filter takes, and counts those in `*problems`. The
 * caller looks for errors of the file. */
bool page_write(FILE *file, Database *database, const ResultFilter *filter, const char *title,
                Watch watch, int *problems, Diagnostic *diagnostic);

#endif
