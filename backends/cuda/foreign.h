/* What source that was written for nvcc needs from NVRTC. */
#ifndef WHET_BACKENDS_CUDA_FOREIGN_H
#define WHET_BACKENDS_CUDA_FOREIGN_H

#include "backends/code.h"

/* NVRTC has the common functions built in, but none of the headers that declare them. */
typedef struct {
    NameList names, texts;
} Headers;
Headers foreign_headers(Arena *arena);

/* Whether the text has host code, or includes a header that is not for NVRTC. */
bool foreign_needs_nvcc(Arena *arena, const char *text);

/* Text to follow the source, which fails to compile unless the entry's parameters are as many, and
 * of such types, as the bindings: the driver would take any bytes. */
const char *foreign_assertions(Arena *arena, const Code *code);

#endif
