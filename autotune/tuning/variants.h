/* The variants of a kernel at one set of sizes: their space, and the code of each. */
#ifndef WHET_AUTOTUNE_VARIANTS_H
#define WHET_AUTOTUNE_VARIANTS_H

#include "autotune/space/space.h"
#include "autotune/tuning/setup.h"
#include "backends/backend.h"

typedef struct {
    const Setup *setup;
    const int64_t *sizes;
    Arena arena;
    KernelSpace *listed; /* as the file states it */
    KnobList knobs;      /* the file's, then the compiler, as the options restrict them */
    Space *space;
} Variants;

/* Close it even after a failure. It must not move while it is open. */
bool variants_open(Variants *variants, const Setup *setup, const int64_t *sizes);
void variants_close(Variants *variants);

/* The author's first guesses, best first; failing any, the first values that are allowed. */
PointList variants_guesses(Variants *variants, Arena *arena);

/* False, with the diagnostic set, if a constraint has raised an error. */
bool variants_sound(const Variants *variants);

/* A point's knobs as a JSON object, and back. The latter is false for knobs outside the space. */
const char *variants_knobs(const Variants *variants, Arena *arena, const Point *point);
bool variants_point(Variants *variants, const char *knobs, Point *point);

/* The compiler that the point chooses; NULL for the default. */
const char *variants_compiler(const Variants *variants, const Point *point);

/* As kernel_file_trace; a mistake also sets the setup's diagnostic. */
TraceStatus variants_trace(const Variants *variants, Unit *unit, const Point *point,
                           Schedule **schedule);

typedef struct {
    const Code *code;         /* NULL: the variant is rejected, */
    const char *refusal;      /* for this reason */
    Key key;                  /* of the code, or of the refusal */
    const Estimate *estimate; /* where the backend has a model, and the variant got that far */
} Generated;

/* Traces, lowers and prints. A design that does not fit is rejected. False only for a mistake in
 * the kernel's file. */
bool variants_generate(const Variants *variants, Arena *arena, const Point *point,
                       Generated *generated);

#endif
