/* How the commands that only read the database choose among its results. */
#ifndef WHET_APPS_FILTER_H
#define WHET_APPS_FILTER_H

#include "apps/whet/command.h"
#include "autotune/database/results.h"

/* Makes the filter from the operands and the options, and opens the call's database. */
bool filter_open(Call *call, ResultFilter *filter);

#endif
