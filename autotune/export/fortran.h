/* The Fortran files of an exported library. */
#ifndef WHET_AUTOTUNE_FORTRAN_H
#define WHET_AUTOTUNE_FORTRAN_H

#include "autotune/export/export.h"

/* A part in Fortran, which needs no other file. */
const char *fortran_of_part(Arena *arena, const ExportPart *part);

/* The module through which Fortran calls the library, whatever that is written in. */
const char *fortran_of_library(Export *export);

#endif
