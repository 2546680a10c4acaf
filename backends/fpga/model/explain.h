/* The model in words. */
#ifndef WHET_BACKENDS_FPGA_MODEL_EXPLAIN_H
#define WHET_BACKENDS_FPGA_MODEL_EXPLAIN_H

#include "backends/fpga/model/estimate.h"
#include "backends/fpga/model/model.h"

/* Why the design is no faster, in a line. The model has a slowest body. */
const char *explain_limit(Model *model, double utilisation);

/* Every loop, memory, bank and die, in the unit's memory. */
const char *explain_design(Model *model, const Estimate *estimate);

/* What a design at this clock may use of a die. */
Resources die_budget(const Model *model, int die);

#endif
