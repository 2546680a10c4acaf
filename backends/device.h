/* A device as a backend describes it. It holds no pointers, so it can pass between processes. */
#ifndef WHET_BACKENDS_DEVICE_H
#define WHET_BACKENDS_DEVICE_H

#include "backends/system/key.h"
#include "core/base/arena.h"
#include "core/base/diagnostic.h"
#include "core/target.h"

/* On a device with more than one compiler, the knob whose values are their names. */
#define COMPILER_KNOB "compiler"
#define FORTRAN_COMPILER "gfortran"
#define FORTRAN_MISSING "no GNU Fortran was found; install gfortran, or name one in WHET_FC"

typedef struct {
    char name[16]; /* "gcc", "clang" or FORTRAN_COMPILER */
    char version[128];
    char path[1024];
    Key identity; /* changes when the compiler does */
} Compiler;

enum { LIMIT_COMPILERS = 2 };

/* What runs an FPGA's design. Only a card gives a time. */
typedef enum {
    FPGA_SIMULATION,         /* its source, built for the processor */
    FPGA_SOFTWARE_EMULATION, /* the same, between XRT's calls */
    FPGA_HARDWARE_EMULATION, /* the vendor's simulator of its circuit */
    FPGA_CARD,
} FpgaMode;

typedef struct {
    char backend[16]; /* "cpu", "opencl", "cuda" or "fpga" */
    int index;        /* among the backend's devices */
    char model[256];  /* "NVIDIA H100 80GB HBM3" */
    char driver[256]; /* with its version; for a processor, its instruction sets */
    Target target;
    int64_t memory_bytes;
    uint8_t uuid[16]; /* of a GPU whose driver tells it */
    int architecture; /* of a CUDA device: 90 for sm_90 */
    FpgaMode fpga_mode;
    int fpga_unit;     /* from 1, the one compute unit that runs every unit's share; 0 for all */
    bool slow_to_open; /* each process that builds for it takes its turn at starting the driver */

    /* The cpu backend's; the first is the default. With none, code can be emitted but not built. */
    Compiler compilers[LIMIT_COMPILERS];
    int compiler_count;
    Diagnostic missing;      /* what to install, for a compiler that was not found */
    char instruction_set[8]; /* that code is limited to; empty for all that the processor has */
    Compiler fortran;        /* its name is empty if there is none */
} Device;

typedef LIST(Device) DeviceList;

/* As --target names it: "cpu", "opencl:1", "fpga:u280". */
const char *device_target_name(Arena *arena, const Device *device);

/* NULL when the device has no compiler of that name. A NULL name gives the default. */
const Compiler *device_compiler(const Device *device, const char *name);

#endif
