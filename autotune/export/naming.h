/* The names of an exported library, of its functions and of its files. */
#ifndef WHET_AUTOTUNE_NAMING_H
#define WHET_AUTOTUNE_NAMING_H

#include "autotune/export/export.h"

/* Gives the export its name, its kernels and their parts, all still empty. Refuses names that
 * would clash. */
bool naming_lay_out(Export *export, const Setup *setups, int count);

#endif
