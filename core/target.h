/* What schedules and lowering know of a device. A backend fills it in. */
#ifndef WHET_CORE_TARGET_H
#define WHET_CORE_TARGET_H

#include "core/board.h"

typedef enum { FAMILY_CPU, FAMILY_GPU, FAMILY_FPGA, FAMILY_COUNT } Family;
extern const char *const family_names[FAMILY_COUNT + 1]; /* ends with NULL */

typedef enum {
    LANGUAGE_C,
    LANGUAGE_OPENCL,
    LANGUAGE_CUDA,
    LANGUAGE_HLS,
    LANGUAGE_FORTRAN
} Language;

typedef struct {
    Family family;
    Language language;
    bool is_cpu;      /* also true of an OpenCL device that is the host's processor */
    int threads;      /* that a CPU variant runs on; a device's compute units */
    int vector_bytes; /* of the widest vector register; 16 on a GPU, its widest load */
    int registers;    /* vector registers of a core; registers of a GPU's work-item */
    int cache_line;
    int64_t l1_bytes, l2_bytes, l3_bytes; /* 0: there is none */
    bool fp64;

    /* The gpu family. */
    int64_t local_memory;   /* bytes for one work-group */
    int group_size;         /* most items in a group */
    int group_extent[3];    /* most items along each axis */
    int64_t grid_extent[3]; /* most groups along each axis */
    int warp_size;
    bool atomics_64; /* compare-and-swap on 64 bits */

    Board board; /* of the fpga family, whose language is HLS C++, or OpenCL on an Altera part */
} Target;

#endif
