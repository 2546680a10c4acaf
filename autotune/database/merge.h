/* Joins databases. Rows are matched by keys made of their content, so a second time adds nothing.
 */
#ifndef WHET_AUTOTUNE_MERGE_H
#define WHET_AUTOTUNE_MERGE_H

#include "autotune/database/database.h"

/* What became of a source's results. */
typedef struct {
    int added;
    int replaced; /* the target had a less decisive outcome */
    int known;
} MergeTally;

/* Call it between records_begin and records_end on `target`. */
bool database_merge(Database *target, Database *source, MergeTally *tally);

#endif
