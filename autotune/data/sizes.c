/* Solves for a kernel's sizes from the shapes of its data files. */
#include "autotune/data/folder.h"
#include "core/ir/dump.h"
#include "core/ir/walk.h"

#include <inttypes.h>
#include <unistd.h>

typedef struct {
    Unit *unit;
    const Kernel *kernel;
    int64_t *sizes;
    SymbolList symbols;
    bool *known;
    EquationList equations;
    int guessed; /* the first size that the equations left open, or -1 */
} Solver;

static bool gather(Solver *solver, const char *folder, Diagnostic *diagnostic)
{
    for (int i = 0; i < 2 * solver->kernel->arguments.count; i++) {
        const Argument *argument = &solver->kernel->arguments.items[i / 2];
        const char *path = folder_file(&solver->unit->arena, folder, argument, i % 2);
        NpyHeader header;
        if (argument->kind != ARGUMENT_ARRAY || !path || access(path, F_OK))
            continue;
        if (!folder_read_header(path, argument, &header, diagnostic))
            return false;
        for (int j = 0; j < argument->array->rank; j++)
            UNIT_PUSH(solver->unit, solver->equations,
                      (Equation){argument->array->shape[array_dimension(argument->array, j)],
                                 header.shape[j], path, j + 1});
    }
    return true;
}

/* The first unknown size in the equation, or -1. */
static int find_unknown(const Solver *solver, const Equation *equation, int *count)
{
    int first = -1;
    *count = 0;
    for (int i = solver->symbols.count - 1; i >= 0; i--)
        if (!solver->known[i] && expr_uses(equation->extent, solver->symbols.items[i])) {
            first = i;
            ++*count;
        }
    return first;
}

static int64_t extent_at(Solver *solver, const Equation *equation, int size, int64_t value)
{
    int64_t kept = solver->sizes[size];
    solver->sizes[size] = value;
    const Expr *extent =
        kernel_evaluate(solver->unit, solver->kernel, solver->sizes, equation->extent);
    solver->sizes[size] = kept;
    return extent->kind == EXPR_INTEGER ? extent->integer : INT64_MIN;
}

static bool falls_short(int64_t extent, int64_t wanted, bool rising)
{
    return rising ? extent < wanted : extent > wanted;
}

/* The least value that fits, or -1. An extent is taken to move one way as a size grows. Steps
 * double from below, so that a product of sizes does not overflow. */
static int64_t search(Solver *solver, const Equation *equation, int size)
{
    int64_t below = solver->symbols.items[size]->minimum - 1, above = below + 1;
    bool rising = extent_at(solver, equation, size, above) <= equation->value;
    while (above < LIMIT_SIZE &&
           falls_short(extent_at(solver, equation, size, above), equation->value, rising)) {
        below = above;
        above = 2 * above + 1;
    }
    while (above - below > 1) {
        int64_t middle = below + (above - below) / 2;
        if (falls_short(extent_at(solver, equation, size, middle), equation->value, rising))
            below = middle;
        else
            above = middle;
    }
    return extent_at(solver, equation, size, above) == equation->value ? above : -1;
}

/* Settles one size: by an equation that has one solution, else by one that has several, and else
 * by leaving a size at its default. Returns false when no equation has an unknown. */
static bool settle_one(Solver *solver)
{
    int chosen = -1, merit = -1;
    int64_t value = 0;
    for (int i = 0; i < solver->equations.count && merit < 3; i++) {
        const Equation *equation = &solver->equations.items[i];
        int count, size = find_unknown(solver, equation, &count);
        if (!count)
            continue;
        int64_t found = count == 1 ? search(solver, equation, size) : -1;
        int own = found < 0                                                         ? count == 1
                  : extent_at(solver, equation, size, found + 1) == equation->value ? 2
                                                                                    : 3;
        if (own > merit) {
            merit = own;
            chosen = size;
            value = found < 0 ? solver->sizes[size] : found;
        }
    }
    if (chosen < 0)
        return false;
    if (solver->guessed < 0 && merit % 2 == 0)
        solver->guessed = chosen;
    solver->sizes[chosen] = value;
    solver->known[chosen] = true;
    return true;
}

static bool verify(Solver *solver, const Equation *equation, const bool *fixed,
                   Diagnostic *diagnostic)
{
    const Expr *extent =
        kernel_evaluate(solver->unit, solver->kernel, solver->sizes, equation->extent);
    bool holds = expr_is_integer(extent, equation->value);
    const char *values = "";
    for (int i = 0; i < solver->symbols.count; i++) {
        const Symbol *symbol = solver->symbols.items[i];
        if (!expr_uses(equation->extent, symbol))
            continue;
        if (holds && solver->sizes[i] > symbol->maximum)
            return diagnose(diagnostic, (Position){equation->path, 0},
                            "its shape makes %s = %" PRId64 ", and the kernel allows %" PRId64
                            " at most",
                            symbol->name, solver->sizes[i], symbol->maximum);
        values = arena_format(&solver->unit->arena, "%s%s %s = %" PRId64 "%s", values,
                              *values ? "," : " with", symbol->name, solver->sizes[i],
                              fixed && fixed[i] ? " (from --size)" : "");
    }
    return holds || diagnose(diagnostic, (Position){equation->path, 0},
                             "dimension %d of its shape is %" PRId64 ", but the kernel has %s%s; "
                             "make the files' shapes agree, or give the sizes with --size",
                             equation->dimension, equation->value,
                             dump_expr(solver->unit, equation->extent), values);
}

static Solver start(Unit *unit, const Kernel *kernel, const bool *fixed, int64_t *sizes)
{
    Solver solver = {.unit = unit, .kernel = kernel, .guessed = -1};
    solver.sizes = sizes;
    for (int i = 0; i < kernel->arguments.count; i++)
        if (kernel->arguments.items[i].kind == ARGUMENT_SIZE)
            UNIT_PUSH(unit, solver.symbols, kernel->arguments.items[i].symbol);
    solver.known = UNIT_NEW(unit, bool, solver.symbols.count);
    for (int i = 0; fixed && i < solver.symbols.count; i++)
        solver.known[i] = fixed[i];
    return solver;
}

int sizes_solve(Unit *unit, const Kernel *kernel, EquationList equations, const bool *fixed,
                int64_t *sizes)
{
    Solver solver = start(unit, kernel, fixed, sizes);
    solver.equations = equations;
    while (settle_one(&solver))
        continue;
    for (int i = 0; solver.guessed < 0 && i < solver.symbols.count; i++)
        if (!solver.known[i])
            return i;
    return solver.guessed;
}

bool problem_solve_sizes(Unit *unit, const Kernel *kernel, const char *folder, const bool *fixed,
                         int64_t *sizes, Diagnostic *diagnostic)
{
    Solver solver = start(unit, kernel, fixed, sizes);
    if (!gather(&solver, folder, diagnostic))
        return false;
    sizes_solve(unit, kernel, solver.equations, fixed, sizes);
    for (int i = 0; i < solver.equations.count; i++)
        if (!verify(&solver, &solver.equations.items[i], fixed, diagnostic))
            return false;
    return true;
}
