/* Tells a recorded table's knobs from what people write beside them. */
#ifndef WHET_AUTOTUNE_COLUMNS_H
#define WHET_AUTOTUNE_COLUMNS_H

#include "core/base/names.h"

typedef LIST(NameList) CellRows; /* a row may end early */

/* `is_knob` is true for each column that is not the time or the status. It becomes false for notes:
 * a column that is named so, or one of prose or of measurements that tells no two rows apart. */
void columns_drop_notes(NameList names, CellRows rows, bool *is_knob);

#endif
