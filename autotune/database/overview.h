/* What a report shows of the database. Rows are JSON objects, as in results.h. */
#ifndef WHET_AUTOTUNE_OVERVIEW_H
#define WHET_AUTOTUNE_OVERVIEW_H

#include "autotune/database/results.h"

/* The problems with a result that the filter takes, the latest first. A row has `problem`, an id,
 * and its winner's `id`, `seconds`, `source` and whether it `won_finals`, all null if it has none.
 */
bool overview_problems(Database *database, const ResultFilter *filter, ResultVisitor *visit,
                       void *context);

/* In the order tried. The members that most rows leave null come last, and readRow in
 * autotune/report/page/model.js takes them all by their places. */
bool overview_variants(Database *database, int64_t problem, ResultVisitor *visit, void *context);

#endif
