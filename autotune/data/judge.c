#include "autotune/data/judge.h"

#include "autotune/data/element.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

enum { BLOCK = 256 }; /* elements: a constant count, for which compilers make vector code */

typedef struct {
    int64_t count, worst;
    double error; /* infinite for NaN */
} Mismatches;

static bool block_is_close(Type type, const void *actual, const void *expected, double bound)
{
    if (type == TYPE_F32) {
        const float *a = actual, *e = expected, limit = (float)bound;
        int close = 0;
        for (int i = 0; i < BLOCK; i++)
            close += fabsf(a[i] - e[i]) < limit;
        return close == BLOCK;
    }
    if (type == TYPE_F64) {
        const double *a = actual, *e = expected;
        int far = 0;
        for (int i = 0; i < BLOCK; i++)
            far |= !(fabs(a[i] - e[i]) < bound);
        return !far;
    }
    return false;
}

static Mismatches find_mismatches(const Slot *slot, const char *actual, const char *expected)
{
    Mismatches found = {0};
    Type type = slot->type;
    int64_t bytes = type_bytes(type);
    bool exact = !type_is_real(type) || slot->role == ARRAY_INPUT;
    double bound = slot->tolerance * slot->magnitude;
    for (int64_t start = 0; start < slot->elements; start += BLOCK) {
        int64_t count = slot->elements - start < BLOCK ? slot->elements - start : BLOCK;
        const char *a = actual + start * bytes, *e = expected + start * bytes;
        if (!memcmp(a, e, (size_t)(count * bytes)) ||
            (!exact && count == BLOCK && block_is_close(type, a, e, bound)))
            continue;
        for (int64_t i = 0; i < count; i++) {
            double error = fabs(element_real(type, a, i) - element_real(type, e, i));
            if (element_same(type, a, e, i) || (!exact && error <= bound))
                continue;
            error = isnan(error) ? INFINITY : error;
            if (!found.count++ || error > found.error) {
                found.worst = start + i;
                found.error = error;
            }
        }
    }
    return found;
}

typedef struct {
    char text[32];
} Number;

static Number number(Type type, const void *array, int64_t index)
{
    Number result;
    if (type_is_real(type) && isnan(element_real(type, array, index)))
        snprintf(result.text, sizeof result.text, "NaN");
    else if (type_is_real(type))
        snprintf(result.text, sizeof result.text, "%.*g", type == TYPE_F32 ? 9 : 17,
                 element_real(type, array, index));
    else if (type == TYPE_U64)
        snprintf(result.text, sizeof result.text, "%" PRIu64, ((const uint64_t *)array)[index]);
    else
        snprintf(result.text, sizeof result.text, "%" PRId64, element_integer(type, array, index));
    return result;
}

bool judge_array(const Problem *problem, const Slot *slot, const void *actual, Outcome *outcome)
{
    const void *initial = problem_initial(problem, slot);
    const void *expected = slot_is_written(slot) ? problem_expected(problem, slot) : initial;
    Mismatches found = find_mismatches(slot, actual, expected);
    if (!found.count)
        return true;
    if (slot->role == ARRAY_INPUT)
        return judge_stray(slot, found.worst * type_bytes(slot->type), "writes", outcome);

    ElementName name = slot_element_name(slot, found.worst);
    Number is = number(slot->type, actual, found.worst);
    Number wanted = number(slot->type, expected, found.worst);
    char extent[96];
    snprintf(extent, sizeof extent, "%" PRId64 " of %" PRId64 " elements %s wrong", found.count,
             slot->elements, found.count == 1 ? "is" : "are");
    bool output = slot->role == ARRAY_OUTPUT;
    if (output && element_same(slot->type, expected, initial, found.worst))
        return outcome_fail(outcome, STATUS_WRONG,
                            "%s is %s, but the algorithm never writes it; %s", name.text, is.text,
                            extent);
    if (output && element_same(slot->type, actual, initial, found.worst))
        return outcome_fail(outcome, STATUS_WRONG, "%s was not written, and should be %s; %s",
                            name.text, wanted.text, extent);
    if (isfinite(found.error)) {
        bool relative = type_is_real(slot->type) && slot->magnitude > 0;
        outcome->error = relative ? found.error / slot->magnitude : found.error;
        outcome->tolerance = relative ? slot->tolerance : 0;
    }
    if (!isfinite(found.error) || !type_is_real(slot->type))
        return outcome_fail(outcome, STATUS_WRONG, "%s is %s, and should be %s; %s", name.text,
                            is.text, wanted.text, extent);
    return outcome_fail(outcome, STATUS_WRONG,
                        "%s is %s, and should be %s: error %.3g, tolerance %.3g, both relative to "
                        "the largest expected magnitude, %.3g; %s",
                        name.text, is.text, wanted.text, outcome->error, outcome->tolerance,
                        slot->magnitude, extent);
}

bool judge_stray(const Slot *slot, int64_t offset, const char *verb, Outcome *outcome)
{
    int64_t bytes = type_bytes(slot->type),
            index = (offset < 0 ? offset - bytes + 1 : offset) / bytes;
    if (index >= 0 && index < slot->elements)
        return outcome_fail(outcome, STATUS_WRONG, "it changes an input, at %s",
                            slot_element_name(slot, index).text);
    return outcome_fail(
        outcome, STATUS_WRONG, "it %s %s of '%s': element %" PRId64 " of an array of %" PRId64,
        verb, index < 0 ? "before the start" : "past the end", slot->name, index, slot->elements);
}

bool judge_zone(const Slot *slot, const void *zone, size_t count, int64_t offset, uint8_t canary,
                Outcome *outcome)
{
    const uint8_t *bytes = zone;
    if (!count || (bytes[0] == canary && !memcmp(bytes, bytes + 1, count - 1)))
        return true;
    int64_t first = 0;
    while (bytes[first] == canary)
        first++;
    return judge_stray(slot, offset + first, "writes", outcome);
}
