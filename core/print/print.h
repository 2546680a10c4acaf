/* From a lowered program to source text, in the language of its target. */
#ifndef WHET_CORE_PRINT_H
#define WHET_CORE_PRINT_H

#include "core/lower/lower.h"

/* Several variants share a file by writing each distinct definition once, in order of first
 * appearance, and then their code. */
typedef struct {
    NameList definitions; /* includes, vector types and small helpers, each a whole text */
    const char *code;     /* for C one function, which defines no other name at file scope */
} Source;

/* A C function is `int ENTRY(arguments)`, by the calling convention, and returns a RETURN_ value.
 * It builds with or without OpenMP. Device passes are named by print_pass_name. Fortran is a
 * whole module, whose function is bound to the same name. */
Source print_program(Unit *unit, const Program *program, const char *entry);

/* For an FPGA, print_program gives `extern "C" void ENTRY(...)` in HLS C++, or `__kernel void
 * ENTRY(...)` in OpenCL, with the parameters that its Design lists. These are their names. */
NameList print_design_parameters(Unit *unit, const Program *program);

/* With these on its include path, any C++14 compiler builds HLS C++ for simulation. Streams are
 * then bounded and processes take turns; a deadlock prints a line and aborts. NULL ends them. */
typedef struct {
    const char *name, *text;
} SimulationHeader;

extern const SimulationHeader simulation_headers[];

/* One file that holds the sources. */
const char *print_file(Arena *arena, const Source *sources, int count);

const char *print_pass_name(Unit *unit, const Program *program, const char *entry, int pass);

/* Whether a language, or generated code itself, has a claim on the name. */
bool print_is_reserved(Arena *arena, const char *name);

/* The arguments' names in generated code: the author's, unless a language reserves them. */
NameList print_argument_names(Unit *unit, const Kernel *kernel);

/* "int64_t n, const double *x, double *y" */
const char *print_parameters(Unit *unit, const Kernel *kernel);

const char *print_c_type(Type type);

/* For host code around generated code: C for an expression of sizes and loop counters. Arguments
 * are named as above, counters by print_counter_name. Adds the helpers that it needs. */
const char *print_host_expr(Unit *unit, const Kernel *kernel, const Expr *expr,
                            NameList *definitions);
const char *print_counter_name(Unit *unit, const Symbol *counter);

#endif
