/* AMD's container for a linked design. The layout is that of XRT's xclbin.h.
 */
#ifndef WHET_BACKENDS_FPGA_XCLBIN_H
#define WHET_BACKENDS_FPGA_XCLBIN_H

#include "backends/fpga/wiring.h"

enum {
    XCLBIN_METADATA = 2,
    XCLBIN_MEMORIES = 6,
    XCLBIN_CONNECTIONS = 7,
    XCLBIN_UNITS = 8,
    XCLBIN_CLOCKS = 11,
};

typedef struct {
    Bytes file;
    NameList units;   /* "gemm:gemm_1" */
    double clock_mhz; /* of the kernels, as linked; 0 if it does not say */
} Xclbin;

/* Checks every length and offset, as XRT's loader crashes on a file that was cut short. */
bool xclbin_read(Arena *arena, const char *path, Xclbin *xclbin, Diagnostic *diagnostic);

/* Empty if there is none. */
Bytes xclbin_section(const Xclbin *xclbin, uint32_t kind);

/* Fails if it lacks one of the design's compute units. */
bool xclbin_check_units(const Xclbin *xclbin, const char *path, const char *entry, int units,
                        Diagnostic *diagnostic);

/* One that tells XRT of the design's units, parameters, banks and clock. Software emulation needs
 * no more. */
Bytes xclbin_describe(Arena *arena, const Board *board, const char *entry, const Wiring *wiring);

#endif
