/* What the simulation of HLS C++ that whet did not write needs besides the source. */
#ifndef WHET_BACKENDS_FPGA_FOREIGN_H
#define WHET_BACKENDS_FPGA_FOREIGN_H

#include "core/print/print.h"

/* The folder of Vitis's own headers; NULL if its settings64.sh has not been sourced. */
const char *foreign_vitis_headers(Arena *arena);

/* Stand-ins for the commonest of them, up to one without a name. */
extern const SimulationHeader foreign_simulation_headers[];

#endif
