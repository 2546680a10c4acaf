/* Knobs and the constraints among them, as a kernel file states them and a search reads them. */
#ifndef WHET_CORE_KNOB_H
#define WHET_CORE_KNOB_H

#include "core/base/arena.h"
#include "core/base/diagnostic.h"

#include <stdint.h>

enum { POINT_MAX_KNOBS = 64, POINT_MAX_VALUES = 65535 };

typedef enum { KNOB_INTEGER, KNOB_STRING, KNOB_BOOLEAN } KnobKind;

typedef struct {
    KnobKind kind;
    int64_t integer;    /* of an integer; 0 or 1 for a boolean */
    const char *string; /* of a string */
} KnobValue;

typedef struct {
    const char *name;
    const KnobValue *values; /* at least one, all distinct, in the author's order; kinds may mix */
    int count;
    Position position;
} Knob;

typedef enum { CONSTRAINT_BROKEN, CONSTRAINT_HOLDS, CONSTRAINT_ERROR } ConstraintResult;

/* A pure test of a few knobs, so it can be asked as soon as they are set, and its answers kept. */
typedef struct {
    const int *knobs; /* distinct indices into the list of knobs; there may be none */
    int count;
    /* `values[i]` is the value of knob `knobs[i]`. CONSTRAINT_ERROR sets the diagnostic. Calls
     * must not overlap in time. */
    ConstraintResult (*test)(void *context, const KnobValue *values, Diagnostic *diagnostic);
    void *context;
    Position position;
} Constraint;

typedef LIST(Knob) KnobList;
typedef LIST(Constraint) ConstraintList;

/* As a user types it: 16, true, private. */
const char *knob_value_text(Arena *arena, KnobValue value);

/* Keeps the first of each value, in order, and returns how many those are. */
int knob_drop_repeats(KnobValue *values, int count);

/* These return an index, or -1. */
int knob_find(KnobList knobs, const char *name);
int knob_find_value(const Knob *knob, KnobValue value);

#endif
