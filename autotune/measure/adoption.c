#include "autotune/measure/adoption.h"

#include "autotune/data/defaults.h"
#include "autotune/measure/precision.h"
#include "autotune/measure/reference.h"

#include <string.h>

static const double RETIME_SECONDS = 0.3; /* a quicker call is worth timing properly */

bool adoption_has_files(const Problem *problem)
{
    for (int i = 0; i < problem->slot_count; i++)
        if (slot_is_written(&problem->slots[i]) && !problem->slots[i].given)
            return false;
    return true;
}

bool adopt_expected_files(Problem *problem, const Kernel *kernel, Diagnostic *diagnostic)
{
    for (int i = 0; i < problem->slot_count; i++) {
        const Slot *slot = &problem->slots[i];
        if (slot->given)
            memcpy(problem_expected(problem, slot), problem_result(problem, slot), slot->bytes);
    }
    ElementName name;
    if (reference_find_nan(problem, &name))
        return diagnose(diagnostic, kernel->position,
                        "the expected files hold NaN for %s, against which nothing can be "
                        "validated; correct them",
                        name.text);
    if (adoption_has_files(problem))
        reference_change_ambiguous_poison(problem);
    for (int i = 0; i < problem->slot_count; i++)
        if (slot_is_written(&problem->slots[i]))
            precision_set_tolerance(problem, &problem->slots[i], kernel, 0);
    problem->has_expected = true;
    return true;
}

typedef struct {
    Problem *problem;
    const Kernel *kernel;
    const FirstVariant *first;
    Diagnostic *diagnostic;
    Outcome outcome;
} Adoption;

static bool refuse(const Adoption *adoption, const char *fault, const char *remedy)
{
    const char *knobs = adoption->first->knobs;
    return diagnose(adoption->diagnostic, adoption->kernel->position,
                    "with no algorithm and no expected files, the reference is the variant with "
                    "each knob's first value%s%s%s, and %s; %s",
                    *knobs ? " (" : "", knobs, *knobs ? ")" : "", fault, remedy);
}

/* A worker copies the data when it starts, so each run has its own. */
static bool run(Adoption *adoption, bool timed)
{
    const FirstVariant *first = adoption->first;
    Diagnostic *diagnostic = adoption->diagnostic;
    Tester *tester = tester_open(first->device, adoption->problem, &first->options, diagnostic);
    bool ran =
        tester && (timed ? tester_time(tester, first->code, 0, &adoption->outcome, diagnostic)
                         : tester_run(tester, first->code, &adoption->outcome, diagnostic));
    tester_close(tester);
    if (!ran || adoption->outcome.status == STATUS_OK)
        return ran;
    Arena arena = {0};
    refuse(adoption, arena_format(&arena, "that is `%s`", status_name(adoption->outcome.status)),
           "mend it, or list values that work first");
    arena_release(&arena);
    return diagnose_note(diagnostic, NO_POSITION, "%s", adoption->outcome.message);
}

/* Against a variant that does nothing, only others that do nothing would pass. */
static bool check_outputs(Adoption *adoption)
{
    const Problem *problem = adoption->problem;
    Arena arena = {0};
    ElementName name;
    bool changes = false;
    for (int i = 0; i < problem->slot_count; i++) {
        const Slot *slot = &problem->slots[i];
        changes |=
            slot_is_written(slot) && memcmp(problem_expected(problem, slot),
                                            problem_initial(problem, slot), slot->bytes) != 0;
    }
    if (!changes)
        refuse(adoption, "that changes no array",
               "check `args` and the grid; an array that is read before it is written must be "
               "declared with k:inout");
    else if (reference_find_nan(problem, &name))
        refuse(adoption, arena_format(&arena, "that gives NaN for %s", name.text),
               "an array that is read before it is written must be declared with k:inout, and "
               "k:data makes inputs where random ones will not do");
    arena_release(&arena);
    return !adoption->diagnostic->failed;
}

bool adopt_first_variant(Problem *problem, const Kernel *kernel, const FirstVariant *first,
                         Diagnostic *diagnostic)
{
    Adoption adoption = {problem, kernel, first, diagnostic};
    ElementName name;
    if (!run(&adoption, false))
        return false;
    if (problem->random && reference_find_nan(problem, &name)) {
        defaults_make_positive(problem);
        if (!run(&adoption, false))
            return false;
    }
    if ((reference_change_ambiguous_poison(problem) && !run(&adoption, false)) ||
        !check_outputs(&adoption) || !adopt_expected_files(problem, kernel, diagnostic))
        return false;

    /* Timing judges it against itself, which shows a race. Against a file it may just be wrong. */
    bool has_file = false;
    for (int i = 0; i < problem->slot_count; i++)
        has_file |= problem->slots[i].given;
    if (!has_file && adoption.outcome.timing.seconds < RETIME_SECONDS && !run(&adoption, true))
        return false;
    problem->reference_seconds = has_file ? 0 : adoption.outcome.timing.seconds;
    return true;
}
