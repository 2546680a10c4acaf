/* An array is an output only if every element is surely written before it is read. */
#include "dsl/import/passes/passes.h"

static const Stmt *first_touching(const Stmt *block, const Array *array)
{
    int place = 0;
    while (!stmt_touches(stmt_at(block, place), array))
        place++;
    return stmt_at(block, place);
}

static bool covers_dimension(const Stmt *loop, const Access *access, Unit *unit)
{
    int matches = 0;
    for (int i = 0; i < access->array->rank; i++)
        matches += access->subscripts[i] == expr_symbol(unit, loop->symbol) &&
                   loop->end == access->array->shape[i];
    return matches == 1 && expr_is_integer(loop->first, 0);
}

static bool is_filled_first(Unit *unit, const Stmt *body, const Array *array)
{
    const Stmt *nest = first_touching(body, array);
    AccessList accesses = accesses_collect(unit, NULL, nest, array);
    for (int i = 1; i < accesses.count; i++)
        if (!access_same_element(accesses.items, &accesses.items[i]))
            return false;
    for (int depth = 0; depth < array->rank; depth++) {
        nest = first_touching(nest, array);
        if (nest->kind != STMT_LOOP || !covers_dimension(nest, accesses.items, unit))
            return false;
        nest = nest->body;
    }
    return first_use(unit, nest, array) == FIRST_WRITES;
}

void find_directions(Importer *importer)
{
    Unit *unit = importer->unit;
    for (int i = 0; i < importer->parameters.count; i++) {
        Parameter *parameter = importer->parameters.items[i];
        if (!parameter->array || parameter->array->kind == ARRAY_TEMPORARY)
            continue;
        Array *array = arena_copy(&unit->arena, parameter->array, sizeof *array);
        if (!stmt_writes(importer->body, parameter->array))
            array->kind = ARRAY_INPUT;
        else if (is_filled_first(unit, importer->body, parameter->array))
            array->kind = ARRAY_OUTPUT;
        uses_replace_array(importer, parameter, array);
    }
}
