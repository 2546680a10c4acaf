/* The values that variants must give, for a kernel that has no algorithm. */
#ifndef WHET_AUTOTUNE_ADOPTION_H
#define WHET_AUTOTUNE_ADOPTION_H

#include "autotune/measure/tester.h"

/* Whether files hold expected values for all that the kernel writes. */
bool adoption_has_files(const Problem *problem);

/* These set the problem's expected values and tolerances. */
bool adopt_expected_files(Problem *problem, const Kernel *kernel, Diagnostic *diagnostic);

typedef struct {
    const Device *device;
    const Code *code;
    const char *knobs; /* in words */
    TesterOptions options;
} FirstVariant;

/* Takes what the variant writes, but for arrays that a file gives, and its time. */
bool adopt_first_variant(Problem *problem, const Kernel *kernel, const FirstVariant *first,
                         Diagnostic *diagnostic);

#endif
