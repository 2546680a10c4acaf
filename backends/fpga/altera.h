/* Altera's designs are OpenCL, so one host serves a card, which loads the .aocx, and validation,
 * for which the processor's OpenCL device builds the same source. */
#ifndef WHET_BACKENDS_FPGA_ALTERA_H
#define WHET_BACKENDS_FPGA_ALTERA_H

#include "backends/code.h"

/* Builds the source for validation. */
bool altera_compile(const char *source, NameList flags, Arena *arena, Bytes *binary,
                    Diagnostic *diagnostic);

#endif
