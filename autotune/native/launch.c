#include "autotune/native/launch.h"

#include "autotune/data/element.h"

#include <inttypes.h>

static bool check_grid(Unit *unit, const Native *native, const Target *target)
{
    double items = 1;
    for (int axis = 0; axis < 3; axis++) {
        items *= (double)native->items[axis];
        if (native->items[axis] > target->group_extent[axis])
            return diagnose(&unit->diagnostic, native->position,
                            "%" PRId64 " items along %c are more than the device's %d",
                            native->items[axis], "xyz"[axis], target -> group_extent[axis]);
        if (native->items[axis] && native->groups[axis] > target->grid_extent[axis])
            return diagnose(&unit->diagnostic, native->position,
                            "%" PRId64 " groups along %c are more than the device's %" PRId64,
                            native->groups[axis], "xyz"[axis], target -> grid_extent[axis]);
    }
    return items <= target->group_size ||
           diagnose(&unit->diagnostic, native->position,
                    "%.0f items in a group are more than the device's %d", items,
                    target->group_size);
}

static ParameterBinding bind(Code *code, Unit *unit, const NativeParameter *parameter)
{
    ParameterBinding binding = {BINDING_ARGUMENT, parameter->argument, parameter->type, {.i64 = 0}};
    const Expr *number = parameter->number;
    switch (parameter->kind) {
    case PASS_ARGUMENT:
        if (code->parameters.items[parameter->argument] == PARAMETER_ARRAY)
            binding.type = PARAMETER_ARRAY;
        break;
    case PASS_NUMBER:
        binding.kind = BINDING_NUMBER;
        if (number->kind == EXPR_REAL)
            element_set_real(number->type, &binding.number, 0, number->real);
        else
            element_set_integer(number->type, &binding.number, 0, number->integer);
        break;
    case PASS_SCRATCH:
        binding.index = code->parameters.count + code->temporaries.count;
        binding.type = PARAMETER_ARRAY;
        UNIT_PUSH(unit, code->temporaries, number->integer);
        break;
    case PASS_TEXT: /* on a host alone */
    case PASS_LOCAL:
        binding = (ParameterBinding){BINDING_LOCAL, 0, PARAMETER_ARRAY, {.i64 = number->integer}};
        break;
    }
    return binding;
}

void native_bind_parameters(Code *code, Unit *unit, const Native *native)
{
    code->is_foreign = true;
    code->entry = native->entry;
    for (int i = 0; i < native->parameters.count; i++) {
        ParameterBinding binding = bind(code, unit, &native->parameters.items[i]);
        UNIT_PUSH(unit, code->bindings, binding);
    }
}

bool native_plan_launch(Code *code, Unit *unit, const Native *native, const Target *target,
                        const int64_t *sizes)
{
    if (!check_grid(unit, native, target))
        return false;
    native_bind_parameters(code, unit, native);
    code->group_bytes = native->shared_bytes;
    for (int i = 0; i < native->symbols.count; i++) {
        const NativeSymbol *symbol = &native->symbols.items[i];
        const Array *array = native->kernel->arguments.items[symbol->argument].array;
        const Expr *elements =
            kernel_evaluate(unit, native->kernel, sizes, array_elements(unit, array));
        UNIT_PUSH(unit, code->symbols,
                  (SymbolBinding){symbol->name, symbol->argument,
                                  elements->integer * type_bytes(array->type)});
    }
    Pass pass = {.name = native->entry};
    Launch launch = {0};
    for (int axis = 0; axis < 3; axis++) {
        pass.items[axis] = (int)native->items[axis];
        launch.groups[axis] = native->groups[axis];
    }
    UNIT_PUSH(unit, code->passes, pass);
    UNIT_PUSH(unit, code->launches, launch);
    return true;
}
