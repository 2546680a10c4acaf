#include "backends/plan.h"

#include "core/ir/walk.h"

#include <assert.h>
#include <inttypes.h>

typedef struct {
    Code *code;
    Unit *unit;
    const Program *program;
    const int64_t *sizes;
    int64_t steps;
} Planner;

/* The values that the host's loops have given to their counters, innermost first. */
typedef struct Binding {
    const Symbol *symbol;
    int64_t value;
    const struct Binding *outer;
} Binding;

static bool evaluate(Planner *planner, const Expr *expr, const Binding *bindings, int64_t *value)
{
    Unit *unit = planner->unit;
    for (; bindings && !expr_is_constant(expr); bindings = bindings->outer)
        if (expr_uses(expr, bindings->symbol))
            expr = expr_substitute(unit, expr, bindings->symbol,
                                   expr_integer(unit, bindings->symbol->type, bindings->value));
    if (!expr_is_constant(expr))
        expr = kernel_evaluate(unit, planner->program->kernel, planner->sizes, expr);
    *value = expr->integer;
    return expr->kind == EXPR_INTEGER ||
           diagnose(&unit->diagnostic, planner->program->kernel->position,
                    "a loop bound divides by zero at these sizes");
}

static bool plan_launch(Planner *planner, const Stmt *stmt, const Binding *bindings)
{
    const DevicePass *pass = &planner->program->passes.items[stmt->pass];
    Launch launch = {.pass = stmt->pass};
    for (int axis = 0; axis < 3; axis++) {
        if (!evaluate(planner, pass->groups[axis], bindings, &launch.groups[axis]))
            return false;
        if (launch.groups[axis] < 1)
            return true;
    }
    for (int axis = 0; axis < 3; axis++) {
        int64_t most = planner->program->target->grid_extent[axis];
        if (launch.groups[axis] > most)
            return diagnose(&planner->unit->diagnostic, stmt->position,
                            "%" PRId64 " groups along %c are more than the device's %" PRId64
                            "; give each group more work, or bind the loop to group.x",
                            launch.groups[axis], "xyz"[axis], most);
    }
    for (int i = 0; i < pass->counters.count; i++)
        if (!evaluate(planner, expr_symbol(planner->unit, pass->counters.items[i]), bindings,
                      &launch.counters[i]))
            return false;
    UNIT_PUSH(planner->unit, planner->code->launches, launch);
    return true;
}

static bool plan_stmt(Planner *planner, const Stmt *stmt, const Binding *bindings);

static bool plan_loop(Planner *planner, const Stmt *loop, const Binding *bindings)
{
    Binding counter = {.symbol = loop->symbol, .outer = bindings};
    int64_t end;
    if (!evaluate(planner, loop->first, bindings, &counter.value) ||
        !evaluate(planner, loop->end, bindings, &end))
        return false;
    for (; counter.value < end; counter.value++) {
        if (++planner->steps > LIMIT_LAUNCHES || planner->code->launches.count > LIMIT_LAUNCHES)
            return diagnose(&planner->unit->diagnostic, loop->position,
                            "loop '%s' makes over %d launches in one call; bind it, or move it "
                            "inside the bound loops",
                            loop->symbol->name, LIMIT_LAUNCHES);
        if (!plan_stmt(planner, loop->body, &counter))
            return false;
    }
    return true;
}

static bool plan_block(Planner *planner, const Stmt *block, const Binding *bindings)
{
    for (int i = 0; i < block->count; i++) {
        const Stmt *child = block->children[i];
        if (child->kind == STMT_LET) {
            Binding *named = UNIT_NEW(planner->unit, Binding, 1);
            *named = (Binding){.symbol = child->symbol, .outer = bindings};
            if (!evaluate(planner, child->value, bindings, &named->value))
                return false;
            bindings = named;
        } else if (!plan_stmt(planner, child, bindings)) {
            return false;
        }
    }
    return true;
}

static bool plan_stmt(Planner *planner, const Stmt *stmt, const Binding *bindings)
{
    int64_t holds;
    switch (stmt->kind) {
    case STMT_BLOCK:
        return plan_block(planner, stmt, bindings);
    case STMT_LOOP:
        return plan_loop(planner, stmt, bindings);
    case STMT_IF:
        if (!evaluate(planner, stmt->condition, bindings, &holds))
            return false;
        stmt = holds ? stmt->body : stmt->otherwise;
        return !stmt || plan_stmt(planner, stmt, bindings);
    default:
        assert(stmt->kind == STMT_LAUNCH && "the host only launches");
        return plan_launch(planner, stmt, bindings);
    }
}

bool plan_launches(Code *code, Unit *unit, const Program *program, const int64_t *sizes)
{
    Planner planner = {.code = code, .unit = unit, .program = program, .sizes = sizes};
    int64_t value = 1;
    if (program->valid_sizes && !evaluate(&planner, program->valid_sizes, NULL, &value))
        return false;
    if (!value)
        return diagnose(&unit->diagnostic, program->kernel->position,
                        "the sizes break an assumption of the schedule");
    for (int i = 0; i < program->passes.count; i++) {
        const DevicePass *pass = &program->passes.items[i];
        if (pass->counters.count > LIMIT_COUNTERS)
            return diagnose(&unit->diagnostic, program->kernel->position,
                            "over %d loops surround a launch; bind or collapse some of them",
                            LIMIT_COUNTERS);
        UNIT_PUSH(unit, code->passes,
                  (Pass){print_pass_name(unit, program, code->entry, i),
                         {pass->items[0], pass->items[1], pass->items[2]},
                         pass->counters.count});
    }
    for (int i = 0; i < program->temporaries.count; i++) {
        const Array *array = program->temporaries.items[i];
        if (!evaluate(&planner, array_elements(unit, array), NULL, &value))
            return false;
        UNIT_PUSH(unit, code->temporaries, (value > 0 ? value : 1) * type_bytes(array->type));
    }
    return plan_stmt(&planner, program->body, NULL);
}
