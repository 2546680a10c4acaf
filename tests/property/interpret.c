#include "tests/property/interpret.h"

#include "core/ir/dump.h"

#include <inttypes.h>
#include <math.h>

typedef struct {
    Unit *unit;
    Cell *symbols; /* by id */
    Map memories;  /* from an array to its Cells */
    int work;
    Interpreted result;
} Machine;

static Cell evaluate(Machine *machine, const Expr *expr);
static void execute(Machine *machine, const Stmt *stmt);

static void report(Machine *machine, const char *what, const char *name)
{
    if (!machine->result.fault)
        machine->result.fault = arena_format(&machine->unit->arena, "%s '%s'", what, name);
}

static Cell make_integer(Machine *machine, Type type, uint64_t bits)
{
    int64_t value = type_wrap(type, (int64_t)bits), limit = (int64_t)1 << 31;
    machine->result.is_inexact |= type == TYPE_INDEX && (value > limit || value < -limit);
    return (Cell){.integer = value, .is_defined = true};
}

/* The limits leave room for a thousand such terms to be added in any order. */
static Cell make_real(Machine *machine, Type type, double value)
{
    machine->result.is_inexact |= !(fabs(value) < (type == TYPE_F32 ? 0x1p14 : 0x1p40));
    return (Cell){.real = type == TYPE_F32 ? (float)value : value, .is_defined = true};
}

static Cell convert(Machine *machine, Type to, Type from, Cell value)
{
    if (!type_is_real(from) && !type_is_real(to))
        return make_integer(machine, to, (uint64_t)value.integer);
    double real = type_is_real(from) ? value.real
                  : from == TYPE_U64 ? (double)(uint64_t)value.integer
                                     : (double)value.integer;
    if (type_is_real(to))
        return make_real(machine, to, real);
    double highest = type_bytes(to) == 8 ? 0x1p62 : (double)type_highest(to);
    bool fits = real >= (double)type_lowest(to) && real <= highest;
    machine->result.is_inexact |= !fits;
    return make_integer(machine, to, fits ? (uint64_t)(int64_t)real : 0);
}

static bool is_less(Type type, Cell left, Cell right)
{
    return type_is_real(type)       ? left.real < right.real
           : type_is_unsigned(type) ? (uint64_t)left.integer < (uint64_t)right.integer
                                    : left.integer < right.integer;
}

static uint64_t divide_down(Type type, Cell left, Cell right)
{
    if (!right.integer || type_is_unsigned(type))
        return right.integer ? (uint64_t)left.integer / (uint64_t)right.integer : 0;
    int64_t quotient = left.integer / right.integer, rest = left.integer % right.integer;
    return (uint64_t)(quotient - (rest && (rest < 0) != (right.integer < 0)));
}

static uint64_t combine_integers(ExprKind kind, Type type, Cell left, Cell right)
{
    uint64_t first = (uint64_t)left.integer, second = (uint64_t)right.integer;
    unsigned shift = second % (8U * (unsigned)type_bytes(type));
    switch (kind) {
    case EXPR_ADD:
        return first + second;
    case EXPR_SUBTRACT:
        return first - second;
    case EXPR_MULTIPLY:
        return first * second;
    case EXPR_FLOOR_DIVIDE:
        return divide_down(type, left, right);
    case EXPR_MODULO:
        return first - divide_down(type, left, right) * second;
    case EXPR_BIT_AND:
        return first & second;
    case EXPR_BIT_OR:
        return first | second;
    case EXPR_BIT_XOR:
        return first ^ second;
    case EXPR_SHIFT_LEFT:
        return first << shift;
    default:
        return type_is_unsigned(type) ? first >> shift : (uint64_t)(left.integer >> shift);
    }
}

/* `type` is that of the operands. */
static Cell combine(Machine *machine, ExprKind kind, Type type, Cell left, Cell right)
{
    if (!left.is_defined || !right.is_defined)
        return (Cell){0};
    bool less = is_less(type, left, right), greater = is_less(type, right, left);
    switch (kind) {
    case EXPR_MIN:
        return less ? left : right;
    case EXPR_MAX:
        return greater ? left : right;
    case EXPR_LESS:
        return make_integer(machine, TYPE_BOOL, less);
    case EXPR_LESS_EQUAL:
        return make_integer(machine, TYPE_BOOL, !greater);
    case EXPR_EQUAL:
    case EXPR_NOT_EQUAL:
        return make_integer(machine, TYPE_BOOL, (less || greater) == (kind == EXPR_NOT_EQUAL));
    default:
        break;
    }
    if (!type_is_real(type))
        return make_integer(machine, type, combine_integers(kind, type, left, right));
    return make_real(machine, type,
                     kind == EXPR_ADD        ? left.real + right.real
                     : kind == EXPR_SUBTRACT ? left.real - right.real
                     : kind == EXPR_MULTIPLY ? left.real * right.real
                                             : left.real / right.real);
}

static int64_t decide(Machine *machine, const Expr *expr)
{
    Cell value = evaluate(machine, expr);
    if (!value.is_defined && !machine->result.fault)
        report(machine, "an undefined value decides", dump_expr(machine->unit, expr));
    return value.integer;
}

/* -1 outside the bounds. */
static int64_t find_offset(Machine *machine, const Array *array, const Expr *const *subscripts)
{
    int64_t offset = 0;
    for (int i = 0; i < array->rank; i++) {
        int64_t subscript = decide(machine, subscripts[i]);
        if (subscript < 0 || subscript >= decide(machine, array->shape[i]))
            return -1;
        offset += subscript * decide(machine, array->strides[i]);
    }
    return offset;
}

static Cell *find_cell(Machine *machine, const Array *array, int64_t offset)
{
    const Cells *memory = map_get(&machine->memories, array_storage(array));
    if (memory && offset >= 0 && offset < memory->count)
        return &memory->cells[offset];
    report(machine, memory ? "an access lies outside" : "nothing declares", array->name);
    return UNIT_NEW(machine->unit, Cell, 1);
}

static Cell load(Machine *machine, const Expr *expr)
{
    const Array *array = expr->array;
    int64_t offset = find_offset(machine, array, expr->operands);
    if (offset < 0 && expr->kind == EXPR_PADDED_LOAD)
        return evaluate(machine, expr->operands[array->rank]);
    if (offset >= 0 && array_storage(array)->kind == ARRAY_CONSTANT)
        return evaluate(machine, array_storage(array)->values[offset]);
    return *find_cell(machine, array, offset);
}

static Cell evaluate(Machine *machine, const Expr *expr)
{
    machine->work--;
    if (expr_is_constant(expr))
        return (Cell){.integer = expr->integer, .is_defined = true};
    if (expr->kind == EXPR_SYMBOL)
        return machine->symbols[expr->symbol->id];
    if (expr_is_load(expr))
        return load(machine, expr);
    Type type = expr->operands[0]->type;
    Cell first = evaluate(machine, expr->operands[0]), zero = {.is_defined = true};
    if (!first.is_defined)
        return first;
    switch (expr->kind) {
    case EXPR_CAST:
        return convert(machine, expr->type, type, first);
    case EXPR_CALL: /* the generator uses abs alone */
        return is_less(type, first, zero) ? combine(machine, EXPR_SUBTRACT, type, zero, first)
                                          : first;
    case EXPR_NEGATE:
        return combine(machine, EXPR_SUBTRACT, type, zero, first);
    case EXPR_NOT:
        return make_integer(machine, type, !first.integer);
    case EXPR_BIT_NOT:
        return make_integer(machine, type, ~(uint64_t)first.integer);
    case EXPR_AND:
    case EXPR_OR:
        return first.integer == (expr->kind == EXPR_OR) ? first
                                                        : evaluate(machine, expr->operands[1]);
    case EXPR_SELECT:
        return evaluate(machine, expr->operands[first.integer ? 1 : 2]);
    default:
        return combine(machine, expr->kind, type, first, evaluate(machine, expr->operands[1]));
    }
}

static void declare(Machine *machine, const Stmt *stmt)
{
    Cells *memory = (Cells *)map_get(&machine->memories, stmt->array);
    if (!memory) {
        memory = UNIT_NEW(machine->unit, Cells, 1);
        int64_t count = decide(machine, array_elements(machine->unit, stmt->array));
        memory->count = count > 0 ? count : 0;
        memory->cells = UNIT_NEW(machine->unit, Cell, memory->count);
        map_put(&machine->memories, stmt->array, memory);
    }
    for (int64_t i = 0; i < memory->count; i++)
        memory->cells[i] = (Cell){.is_defined = stmt->zeroed};
}

static void store(Machine *machine, const Stmt *stmt)
{
    Cell value = evaluate(machine, stmt->value);
    Cell *cell =
        find_cell(machine, stmt->array, find_offset(machine, stmt->array, stmt->subscripts));
    *cell = stmt->update == UPDATE_NONE
                ? value
                : combine(machine, update_operator(stmt->update), stmt->array->type, *cell, value);
    cell->was_stored = true;
}

static bool has_stopped(const Machine *machine)
{
    return machine->result.fault || machine->work < 0;
}

/* Iterations that may run together are run backwards, which shows if they depend on each other. */
static void run_loop(Machine *machine, const Stmt *loop)
{
    int64_t first = decide(machine, loop->first), end = decide(machine, loop->end);
    Cell *counter = &machine->symbols[loop->symbol->id];
    for (int64_t i = first; i < end && !has_stopped(machine); i++) {
        int64_t value = loop->plan.mode >= LOOP_VECTOR ? first + end - 1 - i : i;
        *counter = (Cell){.integer = value, .is_defined = true};
        execute(machine, loop->body);
    }
    *counter = (Cell){0};
}

static void execute(Machine *machine, const Stmt *stmt)
{
    if (!stmt || has_stopped(machine))
        return;
    switch (stmt->kind) {
    case STMT_BLOCK:
        for (int i = 0; i < stmt->count; i++)
            execute(machine, stmt->children[i]);
        break;
    case STMT_DECLARE:
        declare(machine, stmt);
        break;
    case STMT_STORE:
        store(machine, stmt);
        break;
    case STMT_LOOP:
        run_loop(machine, stmt);
        break;
    case STMT_IF:
        execute(machine, decide(machine, stmt->condition) ? stmt->body : stmt->otherwise);
        break;
    case STMT_WHILE:
        while (!has_stopped(machine) && decide(machine, stmt->condition))
            execute(machine, stmt->body);
        break;
    default:
        break;
    }
}

Interpreted interpret(Unit *unit, const Kernel *kernel, const int64_t *sizes, Cells *data, int work)
{
    Machine machine = {.unit = unit,
                       .work = work,
                       .symbols = UNIT_NEW(unit, Cell, unit->symbol_count),
                       .memories = {.arena = &unit->arena}};
    for (int i = 0; i < kernel->arguments.count; i++) {
        const Argument *argument = &kernel->arguments.items[i];
        if (argument->array)
            map_put(&machine.memories, argument->array, &data[i]);
        else
            machine.symbols[argument->symbol->id] =
                evaluate(&machine, argument->kind == ARGUMENT_SIZE ? expr_index(unit, *sizes++)
                                                                   : argument->default_value);
    }
    execute(&machine, kernel->body);
    machine.result.is_unfinished = machine.work < 0;
    return machine.result;
}

Cells *interpret_random_data(Unit *unit, const Kernel *kernel, const int64_t *sizes, Random *random)
{
    Cells *data = UNIT_NEW(unit, Cells, kernel->arguments.count);
    for (int i = 0; i < kernel->arguments.count; i++) {
        const Array *array = kernel->arguments.items[i].array;
        if (!array)
            continue;
        data[i].count = kernel_evaluate(unit, kernel, sizes, array_elements(unit, array))->integer;
        data[i].cells = UNIT_NEW(unit, Cell, data[i].count);
        /* Narrow integers take their whole range, where a wrong narrowing shows. */
        bool is_full = type_bytes(array->type) < 4 && random_below(random, 2);
        for (int64_t j = 0; j < data[i].count; j++) {
            int64_t value = is_full
                                ? (int64_t)random_next(random)
                                : random_below(random, 8) - (type_is_unsigned(array->type) ? 0 : 3);
            data[i].cells[j] =
                type_is_real(array->type)
                    ? (Cell){.real = (double)value, .is_defined = true}
                    : (Cell){.integer = type_wrap(array->type, value), .is_defined = true};
        }
    }
    return data;
}

Cells *interpret_copy_data(Unit *unit, const Kernel *kernel, const Cells *data)
{
    Cells *copy = UNIT_NEW(unit, Cells, kernel->arguments.count);
    for (int i = 0; i < kernel->arguments.count; i++)
        copy[i] =
            (Cells){arena_copy(&unit->arena, data[i].cells, (size_t)data[i].count * sizeof(Cell)),
                    data[i].count};
    return copy;
}

static const char *cell_text(Unit *unit, Type type, Cell cell)
{
    return !cell.is_defined     ? "undefined"
           : type_is_real(type) ? arena_format(&unit->arena, "%g", cell.real)
                                : arena_format(&unit->arena, "%" PRId64, cell.integer);
}

const char *interpret_compare(Unit *unit, const Kernel *kernel, const Cells *found,
                              const Cells *expected)
{
    for (int i = 0; i < kernel->arguments.count; i++) {
        const Argument *argument = &kernel->arguments.items[i];
        for (int64_t j = 0; j < expected[i].count; j++) {
            Cell got = found[i].cells[j], wanted = expected[i].cells[j];
            bool is_equal = type_is_real(argument->type) ? got.real == wanted.real
                                                         : got.integer == wanted.integer;
            if (!is_equal || !got.is_defined)
                return arena_format(&unit->arena, "element %" PRId64 " of '%s' is %s, not %s", j,
                                    argument->name, cell_text(unit, argument->type, got),
                                    cell_text(unit, argument->type, wanted));
        }
    }
    return NULL;
}
