/* FPGAs. A device is a board, which need not be there: its `fpga_mode` says what runs the design.
 * Buffers are the host's memory, as each design has its own way to spread the arrays over units and
 * banks; a launch copies them there and back, off the clock. For an application they stay there:
 * see serve.c. */
#ifndef WHET_BACKENDS_FPGA_H
#define WHET_BACKENDS_FPGA_H

#include "backends/backend.h"

extern const Backend backend_fpga;

/* The device of a board's target, at the board's clock. */
Device fpga_device(const Target *target);

/* For code_emit: sets the entry, the source and the wiring, which live in the unit. */
void fpga_emit(Code *code, Unit *unit, const Program *program, const int64_t *sizes);

/* For source that whet did not write, whose bindings are set: one compute unit, with each array in
 * the next bank. `names` are those of the entry's parameters. */
void fpga_wire_source(Code *code, Unit *unit, const Device *device, const Kernel *kernel,
                      const int64_t *sizes, NameList names);

/* Of the file that the vendor's tool gets: "gemm.cpp" or "gemm_top.cl". */
const char *fpga_source_name(Arena *arena, const Device *device, const Code *code);

/* Which card to use: $WHET_CARD, or -1 if that is not set. False if it is no number. */
bool fpga_card_number(int *number, Diagnostic *diagnostic);

#endif
