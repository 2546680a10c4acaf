#include "autotune/data/strays.h"

#include "autotune/data/element.h"

#include <inttypes.h>
#include <string.h>

typedef struct {
    int64_t count, first; /* of the elements that point outside */
    int64_t least, most;  /* of all values */
} Strays;

static Strays find_strays(const Problem *problem, const Slot *slot, const BoundsCheck *check)
{
    Strays strays = {.least = INT64_MAX, .most = INT64_MIN};
    for (int64_t i = 0; i < slot->elements; i++) {
        int64_t value = element_integer(slot->type, problem_initial(problem, slot), i);
        strays.least = value < strays.least ? value : strays.least;
        strays.most = value > strays.most ? value : strays.most;
        if ((value < check->first || value > check->last) && !strays.count++)
            strays.first = i;
    }
    return strays;
}

static bool refuse_values(const Problem *problem, const Slot *slot, const BoundsCheck *check,
                          Strays strays, const char *remedy, Diagnostic *diagnostic)
{
    if (!problem->random && strays.least == check->first + 1 && strays.most == check->last + 1)
        remedy = "the values seem to start one too high: lower them, or raise the array's `from`";
    if (!problem->random && strays.least == check->first - 1 && strays.most == check->last - 1)
        remedy = "the values seem to start one too low: raise them, or lower the array's `from`";
    return diagnose(diagnostic, check->position,
                    "'%s' points outside '%s' in %" PRId64 " of its %" PRId64 " elements: %s is "
                    "%" PRId64 ", where subscript %d needs %" PRId64 " to %" PRId64 "; %s",
                    slot->name, check->array, strays.count, slot->elements,
                    slot_element_name(slot, strays.first).text,
                    element_integer(slot->type, problem_initial(problem, slot), strays.first),
                    check->dimension, check->first, check->last, remedy);
}

bool strays_refuse(const Problem *problem, const BoundsCheck *check, const char *remedy,
                   Diagnostic *diagnostic)
{
    if (!check->indices)
        return diagnose(diagnostic, check->position,
                        "subscript %d of '%s' is out of range at these sizes; keep it in bounds, "
                        "or read through whet.padded; %s",
                        check->dimension, check->array, remedy);
    for (int i = 0; check->is_direct && i < problem->slot_count; i++) {
        const Slot *slot = &problem->slots[i];
        Strays strays =
            strcmp(slot->name, check->indices) ? (Strays){0} : find_strays(problem, slot, check);
        if (strays.count)
            return refuse_values(problem, slot, check, strays, remedy, diagnostic);
    }
    return diagnose(diagnostic, check->position,
                    "'%s' points outside '%s': subscript %d, which comes from it, is out of "
                    "range; %s",
                    check->indices, check->array, check->dimension, remedy);
}
