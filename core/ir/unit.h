/* The owner of one variant's IR. Nodes of different units never mix. */
#ifndef WHET_CORE_UNIT_H
#define WHET_CORE_UNIT_H

#include "core/base/arena.h"
#include "core/base/diagnostic.h"
#include "core/base/map.h"

typedef struct Expr Expr;

/* Past these, whet refuses the kernel. They keep recursion and memory bounded. */
enum {
    LIMIT_RANK = 8,                /* dimensions of an array that a kernel declares */
    LIMIT_NESTING = 64,            /* loops and conditions around a statement */
    LIMIT_EXPRESSION_DEPTH = 2000, /* operators between an expression and its deepest leaf */
    LIMIT_STATEMENTS = 100000,     /* as traced, and after unrolling */
    LIMIT_VARIANT_MB = 2000,       /* of IR, from tracing to the last pass */
};

/* A zeroed Unit is ready. */
typedef struct {
    Arena arena;
    Diagnostic diagnostic; /* set by whichever function returned false or NULL */
    const Expr **interned;
    size_t interned_count, interned_capacity;
    int symbol_count;
    const Expr *small_indices[64];
    struct NormalForms *normal_forms; /* those found so far */
    Map assumed, simplified;          /* see facts_answers */
} Unit;

#define UNIT_NEW(unit, type, count) ARENA_NEW(&(unit)->arena, type, count)
#define UNIT_PUSH(unit, list, ...) LIST_PUSH(&(unit)->arena, list, __VA_ARGS__)

/* Frees every node, and leaves the unit ready for another variant. */
static inline void unit_release(Unit *unit)
{
    arena_release(&unit->arena);
    *unit = (Unit){0};
}

#endif
