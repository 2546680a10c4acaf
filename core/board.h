/* An FPGA board. It holds no pointers, so it can pass between processes. */
#ifndef WHET_CORE_BOARD_H
#define WHET_CORE_BOARD_H

#include <stdbool.h>
#include <stdint.h>

typedef enum { VENDOR_AMD, VENDOR_ALTERA, VENDOR_COUNT } Vendor;

/* On an Altera part a LUT is an ALM's half, and a block of RAM is an M20K. */
typedef enum {
    RESOURCE_DSP,
    RESOURCE_BRAM18K,
    RESOURCE_URAM,
    RESOURCE_LUT,
    RESOURCE_FF,
    RESOURCE_COUNT
} Resource;

typedef struct {
    int64_t of[RESOURCE_COUNT];
} Resources;

typedef enum { BANK_HBM, BANK_DDR, BANK_KIND_COUNT } BankKind;

/* One channel of off-chip memory. */
typedef struct {
    char name[24]; /* as the linker knows it: "HBM[3]", "DDR[0]", "HP0" */
    BankKind kind;
    int die; /* that it is wired to, counted from 0 */
    int64_t bytes;
    double bytes_per_second; /* at its peak */
} Bank;

enum { LIMIT_DIES = 8, LIMIT_BANKS = 64, LOWEST_CLOCK_MHZ = 10, DEFAULT_TOOL_VERSION = 20231 };

typedef struct {
    char name[64];      /* "u280": its file's name */
    char title[96];     /* "AMD Alveo U280" */
    char part[64];      /* "xcu280-fsvh2892-2L-e" */
    char platform[256]; /* for v++ --platform, or aoc -board; may be empty */
    Vendor vendor;
    int tool_version; /* of Vitis HLS, whose habits the model follows: 20231 for 2023.1 */

    double clock_mhz; /* that designs aim at: the usual one, until --clock changes it */
    double usual_clock_mhz, max_clock_mhz;
    int port_bits; /* of the widest memory port */

    Resources device;           /* the whole chip, as synthesis reports count it */
    Resources dies[LIMIT_DIES]; /* what the platform leaves for kernels on each die, or SLR */
    int die_count;
    double ceiling[RESOURCE_COUNT]; /* the share of a die past which timing does not close */

    Bank banks[LIMIT_BANKS];
    int bank_count;
    double memory_bytes_per_second; /* of all banks together */
    double host_bytes_per_second;   /* 0: the host shares the memory, and nothing is copied */

    char unconfirmed[256]; /* the fields that no document or tool has confirmed: "clock_mhz, ..." */
} Board;

extern const char *const vendor_names[VENDOR_COUNT + 1];       /* "amd"; NULL ends each list */
extern const char *const resource_names[RESOURCE_COUNT + 1];   /* "dsp", "bram18k" */
extern const char *const bank_kind_names[BANK_KIND_COUNT + 1]; /* "hbm" */

void resources_add(Resources *sum, Resources more, int64_t times);

/* What a design may use of a die. */
Resources board_budget(const Board *board, int die);

#endif
