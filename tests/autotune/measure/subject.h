/* A kernel written in Lua, with a problem made from it. */
#ifndef WHET_TESTS_SUBJECT_H
#define WHET_TESTS_SUBJECT_H

#include "dsl/kernel_file.h"
#include "tests/autotune/measure/bench.h"

typedef struct {
    KernelFile *file;
    Unit unit;
    Device cpu;
    const Kernel *kernel;
    Problem problem;
    Diagnostic diagnostic;
} Subject;

/* `text` goes between the lines that make `whet`, `loop` and `k`, of which there are three, and
 * `return k`. */
void subject_open(Subject *subject, const char *text);
void subject_close(Subject *subject);

/* Makes a new problem, and returns whether its reference could be computed. */
bool subject_pose(Subject *subject, const int64_t *sizes, const char *folder);

/* Validates a C file, whose entry is `k`. */
Outcome subject_check_c(Subject *subject, const char *text, NameList flags);

/* Lowers for a device, with each knob's first value. `sizes` may be NULL, for general code. */
const Program *subject_lower(Subject *subject, Unit *unit, const Device *device,
                             const int64_t *sizes);

/* Validates, on the subject's problem, a launcher with a version for `sizes` and a general one. It
 * must build without a warning. */
Outcome subject_check_launcher(Subject *subject, const Device *device, const int64_t *sizes);

#endif
