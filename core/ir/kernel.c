#include "core/ir/kernel.h"

#include "core/ir/walk.h"

int kernel_size_count(const Kernel *kernel)
{
    int count = 0;
    for (int i = 0; i < kernel->arguments.count; i++)
        count += kernel->arguments.items[i].kind == ARGUMENT_SIZE;
    return count;
}

const Expr *kernel_evaluate(Unit *unit, const Kernel *kernel, const int64_t *sizes,
                            const Expr *expr)
{
    Map values = {.arena = &unit->arena};
    for (int i = 0; i < kernel->arguments.count; i++) {
        const Argument *argument = &kernel->arguments.items[i];
        if (argument->kind == ARGUMENT_SIZE)
            map_put(&values, expr_symbol(unit, argument->symbol), expr_index(unit, *sizes++));
    }
    return expr_replace(unit, expr, &values);
}
