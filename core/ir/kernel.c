#include "core/ir/kernel.h"

#include "core/ir/walk.h"

#include <string.h>

int kernel_size_count(const Kernel *kernel)
{
    int count = 0;
    for (int i = 0; i < kernel->arguments.count; i++)
        count += kernel->arguments.items[i].kind == ARGUMENT_SIZE;
    return count;
}

Map kernel_size_values(Unit *unit, const Kernel *kernel, const int64_t *sizes)
{
    Map values = {.arena = &unit->arena};
    for (int i = 0; i < kernel->arguments.count; i++) {
        const Argument *argument = &kernel->arguments.items[i];
        if (argument->kind == ARGUMENT_SIZE)
            map_put(&values, expr_symbol(unit, argument->symbol), expr_index(unit, *sizes++));
    }
    return values;
}

const Expr *kernel_evaluate(Unit *unit, const Kernel *kernel, const int64_t *sizes,
                            const Expr *expr)
{
    Map values = kernel_size_values(unit, kernel, sizes);
    return expr_replace(unit, expr, &values);
}

static bool is_argument(const Array *array, const Argument *argument)
{
    array = array_storage(array);
    return argument->array && array->kind <= ARRAY_INOUT &&
           !strcmp(array->name, argument->array->name);
}

static bool is_argument_use(const Expr *expr, void *context)
{
    const Argument *argument = context;
    if (expr->kind == EXPR_SYMBOL)
        return expr->symbol == argument->symbol;
    return expr_is_load(expr) && is_argument(expr->array, argument);
}

static bool is_argument_store(const Stmt *stmt, void *argument)
{
    return stmt->array && is_argument(stmt->array, argument);
}

bool stmt_uses_argument(const Stmt *stmt, const Argument *argument)
{
    return stmt_find_expr(stmt, is_argument_use, (void *)argument) ||
           stmt_find(stmt, is_argument_store, (void *)argument);
}
