/* C simulation: HLS C++ built by the host's own compiler, which ignores the pragmas. It shows what
 * a design computes. Its time says nothing about an FPGA. */
#ifndef WHET_BACKENDS_FPGA_SIMULATION_H
#define WHET_BACKENDS_FPGA_SIMULATION_H

#include "backends/fpga/host.h"

extern const char *const simulation_flags[];

/* $WHET_CXX, else g++, else clang++. A failure says what to install. */
bool simulation_find_compiler(char *path, size_t size, Diagnostic *diagnostic);

/* C++ to follow the design's: `extern "C" void whet_simulate(const char *values)` calls the top
 * function with eight bytes of `values` for each parameter. */
const char *simulation_caller(Arena *arena, const char *entry, const Wiring *wiring);

/* A backend's `command`, for one code. */
const char *const *simulation_command(Arena *arena, const Device *device, const Code *const *codes,
                                      int count, const char *folder, const char *output,
                                      Diagnostic *diagnostic);

typedef struct {
    void *library;
    void (*call)(const Value *values);
} Simulation;

/* A zeroed Simulation may be unloaded. */
bool simulation_load(Simulation *simulation, const Host *host);
void simulation_unload(Simulation *simulation);

/* Calls the units in turn, on the host's side of their buffers. */
bool simulation_run(const Simulation *simulation, const Host *host, const Value *arguments);

#endif
