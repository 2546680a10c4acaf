/* nvcc, for source that NVRTC cannot take: whole programs, and whatever includes a host's headers.
 */
#ifndef WHET_BACKENDS_CUDA_NVCC_H
#define WHET_BACKENDS_CUDA_NVCC_H

#include "backends/code.h"

#define NVCC_COMPILER "nvcc"
#define NVRTC_COMPILER "nvrtc"

/* Adds the installed nvcc to a key. A failure says what to install. */
bool nvcc_identify(Key *key, Diagnostic *diagnostic);

/* Gives a cubin, and replaces each of the C++ expressions in `names` with the linker's name for it.
 * Its files go under $TMPDIR. */
bool nvcc_compile(Arena *arena, const char *text, NameList options, NameList names, Bytes *cubin,
                  Diagnostic *diagnostic);

#endif
