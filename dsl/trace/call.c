#include "dsl/trace/call.h"

#include "core/ir/dump.h"
#include "core/ir/walk.h"
#include "dsl/declare/knobs.h"
#include "dsl/state/read.h"
#include "dsl/trace/storage.h"
#include "dsl/trace/value.h"

#include <string.h>

struct Call {
    Call *caller; /* NULL for the file's own kernel */
    const Declaration *callee;
    Map values; /* from its sizes and scalars to the caller's expressions */
    Map arrays; /* from its arrays to the caller's slices */
};

static Call *new_call(lua_State *lua, Declaration *callee)
{
    Unit *unit = unit_of(lua);
    declaration_seal(lua, callee);
    Call *call = UNIT_NEW(unit, Call, 1);
    *call = (Call){tracer_of(lua)->call, callee, {.arena = &unit->arena}, {.arena = &unit->arena}};
    for (const Call *outer = call->caller; outer; outer = outer->caller)
        if (outer->callee == callee)
            session_fail(lua, "kernel '%s' cannot call itself; use a recursive Lua function",
                         callee->kernel.name);
    return call;
}

static const Slice *bind_array(lua_State *lua, Call *call, const Array *formal, Slice actual)
{
    if (formal->kind == ARRAY_INPUT)
        actual.input = formal->name;
    const Slice *bound = arena_copy(&unit_of(lua)->arena, &actual, sizeof actual);
    map_put(&call->arrays, formal, bound);
    return bound;
}

/* Takes the table of knobs from the top. */
static void run_algorithm(lua_State *lua, Call *call)
{
    if (!call->callee->algorithm.reference)
        session_fail(lua, "kernel '%s' has existing source alone; only an algorithm can be called",
                     call->callee->kernel.name);
    tracer_of(lua)->call = call;
    lua_rawgeti(lua, LUA_REGISTRYINDEX, call->callee->algorithm.reference);
    lua_insert(lua, -2);
    lua_call(lua, 1, 0);
    tracer_of(lua)->call = call->caller;
}

void call_trace_kernel(lua_State *lua, Declaration *declaration, const KnobValue *values)
{
    Kernel *kernel = &declaration->kernel;
    Call *call = new_call(lua, declaration);
    for (int i = 0; i < kernel->arguments.count; i++) {
        const Array *array = kernel->arguments.items[i].array;
        if (array)
            bind_array(lua, call, array, (Slice){.array = array});
    }
    if (!declaration->algorithm.reference) {
        kernel->body = stmt_empty(unit_of(lua));
        return;
    }
    session_of(lua)->fallback = declaration->algorithm.position;
    tracer_start(lua, kernel, declaration->algorithm.position);
    knobs_push_table(lua, declaration->knobs, values);
    run_algorithm(lua, call);
    kernel->body = tracer_finish(lua);
}

const Expr *call_resolve_value(lua_State *lua, const Expr *expr)
{
    Call *call = tracer_of(lua)->call;
    return call && call->caller ? expr_replace(unit_of(lua), expr, &call->values) : expr;
}

static const Slice *resolve_storage(lua_State *lua, const Array *array)
{
    Call *call = tracer_of(lua)->call;
    const Slice *bound = map_get(&call->arrays, array);
    if (!bound && array->kind == ARRAY_CONSTANT)
        return bind_array(lua, call, array, (Slice){.array = array});
    if (!bound)
        session_fail(lua, "'%s' is an argument of another kernel; declare it in '%s' too",
                     array->name, call->callee->kernel.name);
    return bound;
}

static Shape resolve_shape(lua_State *lua, Call *call, const Array *array)
{
    Shape shape = shape_of(array);
    for (int i = 0; i < shape.rank; i++) {
        shape.extents[i] = expr_replace(unit_of(lua), shape.extents[i], &call->values);
        shape.lower_bounds[i] = expr_replace(unit_of(lua), shape.lower_bounds[i], &call->values);
    }
    return shape;
}

/* A view that was made outside any algorithm comes to life in each call that uses it. */
static const Slice *resolve_view(lua_State *lua, const Array *view)
{
    Call *call = tracer_of(lua)->call;
    const Slice *base = resolve_storage(lua, view->base);
    Shape shape = resolve_shape(lua, call, view);
    shape_check(lua, shape, tracer_of(lua)->kernel);
    if (call->caller)
        return bind_array(lua, call, view,
                          storage_view(lua, *base, shape, view->name, view->position));
    storage_check_view(lua, view);
    return bind_array(lua, call, view, (Slice){.array = view, .input = base->input});
}

Slice call_resolve_array(lua_State *lua, const Slice *formal)
{
    const Slice *bound = map_get(&tracer_of(lua)->call->arrays, formal->array);
    if (!bound)
        bound = (formal->array->base ? resolve_view : resolve_storage)(lua, formal->array);
    Slice actual = *bound;
    if (formal->outside)
        actual.outside = call_resolve_value(lua, formal->outside);
    return actual;
}

enum { AT_KERNEL = 1, AT_ARGUMENTS, AT_KNOBS };

/* Pushes what the caller gave for an argument, by its name or by its place; false if nothing. */
static bool push_argument(lua_State *lua, const Kernel *kernel, int index)
{
    const char *name = kernel->arguments.items[index].name;
    bool is_named = read_option(lua, AT_ARGUMENTS, name);
    if (lua_rawgeti(lua, AT_ARGUMENTS, index + 1) == LUA_TNIL) {
        lua_pop(lua, 1);
        return is_named;
    }
    if (is_named)
        session_fail(lua, "this call gives '%s' twice, by name and as argument %d; name them all",
                     name, index + 1);
    return true;
}

static void check_argument_keys(lua_State *lua, const Kernel *kernel)
{
    if (!lua_istable(lua, AT_ARGUMENTS))
        read_fail(lua, AT_ARGUMENTS, "the arguments of whet.call",
                  "a table such as {x = a, y = b}");
    NameList names = {0};
    for (int i = 0; i < kernel->arguments.count; i++)
        UNIT_PUSH(unit_of(lua), names, kernel->arguments.items[i].name);
    for (lua_pushnil(lua); lua_next(lua, AT_ARGUMENTS); lua_pop(lua, 1)) {
        bool is_known = false;
        for (int i = 0; i < names.count; i++)
            is_known |= lua_type(lua, -2) == LUA_TSTRING
                            ? strcmp(lua_tostring(lua, -2), names.items[i]) == 0
                            : lua_tointeger(lua, -2) == i + 1;
        if (!is_known)
            session_fail(lua, "kernel '%s' has no argument %s; it has %s", kernel->name,
                         read_describe(lua, -2), name_list_text(&unit_of(lua)->arena, names));
    }
}

static void bind_array_argument(lua_State *lua, Call *call, const Array *formal)
{
    Unit *unit = unit_of(lua);
    Tracer *tracer = tracer_of(lua);
    const char *kernel = call->callee->kernel.name;
    Slice actual = slice_read(lua, lua_gettop(lua));
    const Array *array = actual.array;
    if (array->type != formal->type)
        session_fail(lua, "'%s' of kernel '%s' is %s, but '%s' is %s; pass an array of that type",
                     formal->name, kernel, type_name(formal->type), array->name,
                     type_name(array->type));
    if (formal->kind != ARRAY_INPUT &&
        (actual.input || actual.outside || array_storage(array)->kind == ARRAY_CONSTANT))
        session_fail(lua,
                     "kernel '%s' writes '%s', but '%s' can only be read; pass an output or a "
                     "whet.array",
                     kernel, formal->name, array->name);
    bind_array(lua, call, formal, actual);
    UNIT_PUSH(
        unit, tracer->aliases,
        (Alias){arena_format(&unit->arena, "%s%s", tracer->scope, formal->name), array->name});
}

static void bind_argument(lua_State *lua, Call *call, int index)
{
    const Kernel *kernel = &call->callee->kernel;
    const Argument *argument = &kernel->arguments.items[index];
    if (!push_argument(lua, kernel, index)) {
        if (argument->kind != ARGUMENT_SIZE)
            session_fail(lua, "this call gives kernel '%s' no '%s'; add %s = ... to the arguments",
                         kernel->name, argument->name, argument->name);
        return;
    }
    int given = lua_gettop(lua);
    if (argument->array) {
        bind_array_argument(lua, call, argument->array);
    } else {
        bool is_size = argument->kind == ARGUMENT_SIZE;
        const Expr *value = is_size ? value_read_index(lua, given, "a size")
                                    : value_read_as(lua, given, argument->type);
        if (is_size)
            shape_check_sizes(lua, value, tracer_of(lua)->kernel, "a size");
        map_put(&call->values, expr_symbol(unit_of(lua), argument->symbol), value);
    }
    lua_pop(lua, 1);
}

/* A size that was not given is that of an array which has it as a whole dimension. */
static const Expr *infer_size(const Call *call, const Expr *size)
{
    const Kernel *kernel = &call->callee->kernel;
    for (int i = 0; i < kernel->arguments.count; i++) {
        const Array *formal = kernel->arguments.items[i].array;
        const Slice *actual = formal ? map_get(&call->arrays, formal) : NULL;
        if (!actual || slice_shape(actual).rank != formal->rank)
            continue;
        for (int dimension = 0; dimension < formal->rank; dimension++)
            if (formal->shape[dimension] == size)
                return actual->array->shape[actual->given + dimension];
    }
    return NULL;
}

static void settle_size(lua_State *lua, Call *call, const Symbol *size)
{
    Unit *unit = unit_of(lua);
    const char *kernel = call->callee->kernel.name;
    const Expr *formal = expr_symbol(unit, size), *value = map_get(&call->values, formal);
    value = value ? value : infer_size(call, formal);
    if (!value)
        session_fail(lua,
                     "this call gives kernel '%s' no size '%s', and the arrays do not tell it; "
                     "add %s = ... to the arguments",
                     kernel, size->name, size->name);
    map_put(&call->values, formal, value);
    if (!shape_require(lua, EXPR_LESS_EQUAL, expr_index(unit, size->minimum), value) ||
        (size->maximum < LIMIT_SIZE &&
         !shape_require(lua, EXPR_LESS_EQUAL, value, expr_index(unit, size->maximum))))
        session_fail(lua, "%s is outside the range of size '%s' of kernel '%s'",
                     dump_expr(unit, value), size->name, kernel);
}

/* The two shapes must agree in memory; the callee then counts in its own way. */
static void match_shape(lua_State *lua, Call *call, const Array *formal)
{
    Unit *unit = unit_of(lua);
    const Slice *actual = map_get(&call->arrays, formal);
    Shape given = slice_shape(actual), wanted = resolve_shape(lua, call, formal);
    bool agree = given.rank == wanted.rank;
    for (int i = 0; agree && i < wanted.rank; i++)
        agree = shape_require(lua, EXPR_EQUAL, wanted.extents[i], given.extents[i]);
    if (!agree)
        session_fail(lua,
                     "'%s' of kernel '%s' is %s in this call, but '%s' is %s; pass other sizes, or "
                     "a whet.view of that shape",
                     formal->name, call->callee->kernel.name, shape_text(unit, wanted),
                     actual->array->name, shape_text(unit, given));
    bind_array(lua, call, formal, slice_renumber(unit, *actual, wanted));
}

/* A whole table of the caller's knobs may be passed on, so others are ignored only in that. */
static void push_knobs(lua_State *lua, KnobList knobs)
{
    if (!lua_isnil(lua, AT_KNOBS) && !lua_istable(lua, AT_KNOBS))
        read_fail(lua, AT_KNOBS, "the knobs of whet.call", "a table");
    if (lua_istable(lua, AT_KNOBS) && !lua_getmetatable(lua, AT_KNOBS))
        knobs_check_names(lua, AT_KNOBS, knobs);
    knobs_push_table(lua, knobs, NULL);
    for (int i = 0; i < knobs.count; i++)
        if (read_option(lua, AT_KNOBS, knobs.items[i].name))
            lua_setfield(lua, -2, knobs.items[i].name);
}

static int inline_kernel(lua_State *lua)
{
    read_at_most(lua, AT_KNOBS, "whet.call(kernel, arguments, knobs)");
    tracer_require(lua, "whet.call");
    Declaration *callee = declaration_test(lua, AT_KERNEL);
    if (!callee)
        read_fail(lua, AT_KERNEL, "what is called", "a kernel, as its file returns it");
    const Kernel *kernel = &callee->kernel;
    Call *call = new_call(lua, callee);
    check_argument_keys(lua, kernel);
    for (int i = 0; i < kernel->arguments.count; i++)
        bind_argument(lua, call, i);
    for (int i = 0; i < kernel->arguments.count; i++)
        if (kernel->arguments.items[i].kind == ARGUMENT_SIZE)
            settle_size(lua, call, kernel->arguments.items[i].symbol);
    for (int i = 0; i < kernel->arguments.count; i++)
        if (kernel->arguments.items[i].array)
            match_shape(lua, call, kernel->arguments.items[i].array);
    push_knobs(lua, callee->knobs);
    run_algorithm(lua, call);
    return 0;
}

void call_open(lua_State *lua)
{
    lua_pushcfunction(lua, inline_kernel);
    lua_setfield(lua, -2, "call");
}
