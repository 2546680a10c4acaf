/* An estimate, the model's or a report's, as the database holds it. */
#ifndef WHET_AUTOTUNE_FPGA_FIGURES_H
#define WHET_AUTOTUNE_FPGA_FIGURES_H

#include "autotune/database/records.h"
#include "backends/fpga/model/estimate.h"

/* Sets the record's outcome, which is ok or rejected, and its design. Texts live in `arena`. */
void figures_fill(Arena *arena, VariantRecord *record, const Estimate *estimate);

/* Whether the model still says what was recorded. `estimate` may be NULL. */
bool figures_agree(Arena *arena, const VariantRecord *record, const Estimate *estimate);

#endif
