/* What the directives of an FPGA ask of a nest. */
#ifndef WHET_CORE_HARDWARE_H
#define WHET_CORE_HARDWARE_H

#include "core/schedule/edit.h"

enum {
    LIMIT_UNITS = 64,
    LIMIT_WORD_BITS = 4096, /* the most that Vitis packs into one element of a stream or a RAM */
};

/* Refuses pipelines, processes and compute units that are nested as no hardware can be. */
bool hardware_check(Schedule *schedule, const Stmt *body);

/* Refuses `what`, such as "pipeline", in a schedule of another family. */
bool hardware_only(Schedule *schedule, const char *what);
bool hardware_check_memory(Schedule *schedule, Memory memory);

#endif
