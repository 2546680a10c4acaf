#include "dsl/declare/declaration.h"

#include "dsl/declare/knobs.h"
#include "dsl/declare/native.h"
#include "dsl/state/read.h"
#include "dsl/trace/shape.h"
#include "dsl/trace/slice.h"
#include "dsl/trace/value.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#define KERNEL_TYPE "kernel"

Declaration *declaration_test(lua_State *lua, int index)
{
    Declaration **object = luaL_testudata(lua, index, KERNEL_TYPE);
    return object ? *object : NULL;
}

static Declaration *read_self(lua_State *lua)
{
    Declaration *declaration = declaration_test(lua, 1);
    if (!declaration)
        session_fail(lua, "a kernel's methods are called with a colon, as in k:size(...)");
    return declaration;
}

static Declaration *read_unsealed(lua_State *lua, int count, const char *usage)
{
    Declaration *declaration = read_self(lua);
    read_at_most(lua, count, usage);
    if (declaration->is_sealed)
        session_fail(lua, "kernel '%s' is already running; move this line out of its functions",
                     declaration->kernel.name);
    return declaration;
}

const Argument *declaration_argument(const Kernel *kernel, const char *name)
{
    for (int i = 0; i < kernel->arguments.count; i++)
        if (strcmp(kernel->arguments.items[i].name, name) == 0)
            return &kernel->arguments.items[i];
    return NULL;
}

static void add_argument(lua_State *lua, Kernel *kernel, Argument argument)
{
    const Argument *twin = declaration_argument(kernel, argument.name);
    if (twin)
        session_fail(lua, "there is already an argument '%s' (line %d); give this one another name",
                     twin->name, twin->position.line);
    if (kernel->arguments.count == LIMIT_ARGUMENTS)
        session_fail(lua, "a kernel may have %d arguments at most; join some into one array",
                     LIMIT_ARGUMENTS);
    argument.position = session_position(lua);
    UNIT_PUSH(unit_of(lua), kernel->arguments, argument);
}

static int add_symbol(lua_State *lua, Kernel *kernel, ArgumentKind kind, const Symbol *symbol,
                      const Expr *default_value)
{
    add_argument(lua, kernel,
                 (Argument){.kind = kind,
                            .name = symbol->name,
                            .type = symbol->type,
                            .symbol = symbol,
                            .default_value = default_value});
    value_push(lua, expr_symbol(unit_of(lua), symbol));
    return 1;
}

static int declare_size(lua_State *lua)
{
    Kernel *kernel = &read_unsealed(lua, 4, "k:size(name, default, {min =, max =})")->kernel;
    Symbol *size =
        symbol_new(unit_of(lua), SYMBOL_SIZE, TYPE_INDEX, read_name(lua, 2, "a size's name"));
    read_options(lua, 4, "k:size", (const char *[]){"max", "min", NULL});
    if (read_option(lua, 4, "min"))
        size->minimum = read_integer(lua, -1, "a size's min", 1);
    if (read_option(lua, 4, "max"))
        size->maximum = read_integer(lua, -1, "a size's max", size->minimum);
    size->maximum = size->maximum < LIMIT_SIZE ? size->maximum : LIMIT_SIZE;
    int64_t value = read_integer(lua, 3, "a size's default", size->minimum);
    if (value > size->maximum)
        session_fail(lua, "a size's default must be at most %" PRId64 ", not %" PRId64,
                     size->maximum, value);
    return add_symbol(lua, kernel, ARGUMENT_SIZE, size, expr_index(unit_of(lua), value));
}

static int declare_scalar(lua_State *lua)
{
    Kernel *kernel = &read_unsealed(lua, 4, "k:scalar(name, type, default)")->kernel;
    const char *name = read_name(lua, 2, "a scalar's name");
    Type type = value_read_type(lua, 3);
    if (lua_type(lua, 4) != LUA_TNUMBER)
        read_fail(lua, 4, "a scalar's default", "a plain Lua number");
    return add_symbol(lua, kernel, ARGUMENT_SCALAR,
                      symbol_new(unit_of(lua), SYMBOL_SCALAR, type, name),
                      value_read_as(lua, 4, type));
}

static int declare_array(lua_State *lua, ArrayKind kind)
{
    Kernel *kernel = &read_unsealed(lua, 4, "a name, a type and a shape such as {m, n}")->kernel;
    const char *name = read_name(lua, 2, "an array's name");
    Type type = value_read_type(lua, 3);
    Shape shape = shape_read(lua, 4);
    shape_check(lua, shape, kernel);
    Array *array = shape_new_array(unit_of(lua), kind, type, name, shape);
    array->position = session_position(lua);
    add_argument(lua, kernel,
                 (Argument){.kind = ARGUMENT_ARRAY, .name = name, .type = type, .array = array});
    slice_push(lua, (Slice){.array = array, .is_formal = true});
    return 1;
}

static int declare_input(lua_State *lua)
{
    return declare_array(lua, ARRAY_INPUT);
}

static int declare_output(lua_State *lua)
{
    return declare_array(lua, ARRAY_OUTPUT);
}

static int declare_inout(lua_State *lua)
{
    return declare_array(lua, ARRAY_INOUT);
}

static int declare_flops(lua_State *lua)
{
    Kernel *kernel = &read_unsealed(lua, 2, "k:flops(expression)")->kernel;
    kernel->flops =
        value_test(lua, 2) ? value_read_number(lua, 2) : value_read_as(lua, 2, TYPE_F64);
    shape_check_sizes(lua, kernel->flops, kernel, "k:flops");
    return 0;
}

static int declare_tolerance(lua_State *lua)
{
    Kernel *kernel = &read_unsealed(lua, 2, "k:tolerance(error)")->kernel;
    kernel->tolerance = lua_type(lua, 2) == LUA_TNUMBER ? lua_tonumber(lua, 2) : 0;
    if (!isfinite(kernel->tolerance) || kernel->tolerance <= 0)
        read_fail(lua, 2, "the tolerance", "a number above 0, such as 1e-6");
    return 0;
}

static int declare_order(lua_State *lua)
{
    Kernel *kernel = &read_unsealed(lua, 2, "k:order{names}")->kernel;
    Argument *arguments = kernel->arguments.items;
    for (int i = 0, count = read_list(lua, 2, "the names of k:order"); i < count; i++) {
        lua_rawgeti(lua, 2, i + 1);
        const char *name = read_name(lua, -1, "a name in k:order");
        const Argument *found = declaration_argument(kernel, name);
        if (!found || found < arguments + i)
            session_fail(lua, "k:order names '%s' %s", name,
                         found ? "twice" : "before it is declared");
        Argument moved = *found;
        memmove(arguments + i + 1, arguments + i, (size_t)(found - arguments - i) * sizeof moved);
        arguments[i] = moved;
        lua_pop(lua, 1);
    }
    return 0;
}

static int declare_knobs(lua_State *lua)
{
    Declaration *declaration = read_unsealed(lua, 2, "k:knobs{name = {values}}");
    if (declaration->knobs.count)
        session_fail(lua, "k:knobs is given twice (first at line %d); list them all in one",
                     declaration->knobs.items[0].position.line);
    knobs_read(lua, 2, &declaration->knobs);
    return 0;
}

/* Pops the value on top into `part`. */
static int keep(lua_State *lua, Part *part, const char *what)
{
    if (part->reference)
        session_fail(lua, "%s is given twice (first at line %d); keep one", what,
                     part->position.line);
    Position position =
        lua_isfunction(lua, -1) ? session_function_position(lua, -1) : session_position(lua);
    *part = (Part){luaL_ref(lua, LUA_REGISTRYINDEX), position};
    return 0;
}

static int declare_algorithm(lua_State *lua)
{
    Declaration *declaration = read_unsealed(lua, 2, "k:algorithm(function(knob) ... end)");
    read_function(lua, 2, "the algorithm");
    return keep(lua, &declaration->algorithm, "the algorithm");
}

static int declare_data(lua_State *lua)
{
    Declaration *declaration =
        read_unsealed(lua, 2, "k:data(function(data, sizes, random) ... end)");
    read_function(lua, 2, "the argument of k:data");
    return keep(lua, &declaration->data, "k:data");
}

/* Without a definition, it returns the one that was given, for another kernel to build on. */
static int declare_schedule(lua_State *lua)
{
    Declaration *declaration = read_self(lua);
    Part *schedule = &declaration->schedules[read_choice(lua, 2, "a family", family_names)];
    if (lua_gettop(lua) == 2) {
        if (schedule->reference)
            lua_rawgeti(lua, LUA_REGISTRYINDEX, schedule->reference);
        else
            lua_pushnil(lua);
        return 1;
    }
    read_unsealed(lua, 3, "k:schedule(family, {knobs =, where =, apply =})");
    if (!lua_istable(lua, 3))
        read_fail(lua, 3, "a schedule", "a table such as {apply = function(s, knob) ... end}");
    read_options(lua, 3, "a schedule",
                 (const char *[]){"knobs", "where", "start", "space", "apply", NULL});
    if (read_option(lua, 3, "apply"))
        read_function(lua, -1, "a schedule's apply");
    lua_settop(lua, 3);
    return keep(lua, schedule, "this family's schedule");
}

static int declare_native(lua_State *lua)
{
    Declaration *declaration = read_unsealed(lua, 3, "k:native(language, {file =, entry =})");
    NativeLanguage language = read_choice(lua, 2, "a language", native_language_names);
    native_check(lua, 3, language);
    bool is_host = language == NATIVE_C || language == NATIVE_FORTRAN;
    if (is_host && declaration->natives[language == NATIVE_C ? NATIVE_FORTRAN : NATIVE_C].reference)
        session_fail(lua, "both C and Fortran are given for the cpu; keep one in each kernel file");
    return keep(lua, &declaration->natives[language], "this language's source");
}

NativeLanguage declaration_native_language(const Declaration *declaration, const Target *target)
{
    NativeLanguage language = NATIVE_NONE;
    if (target->family == FAMILY_CPU)
        language = declaration->natives[NATIVE_C].reference ? NATIVE_C : NATIVE_FORTRAN;
    else if (target->family == FAMILY_GPU)
        language = target->language == LANGUAGE_CUDA ? NATIVE_CUDA : NATIVE_OPENCL;
    else if (target->language == LANGUAGE_HLS)
        language = NATIVE_HLS;
    return language != NATIVE_NONE && declaration->natives[language].reference ? language
                                                                               : NATIVE_NONE;
}

const Part *declaration_variation(const Declaration *declaration, const Target *target)
{
    NativeLanguage language = declaration_native_language(declaration, target);
    return language == NATIVE_NONE ? &declaration->schedules[target->family]
                                   : &declaration->natives[language];
}

bool declaration_push_schedule_field(lua_State *lua, const Part *schedule, const char *field)
{
    if (!schedule->reference)
        return false;
    lua_rawgeti(lua, LUA_REGISTRYINDEX, schedule->reference);
    bool is_given = read_option(lua, -1, field);
    lua_remove(lua, is_given ? -2 : -1);
    return is_given;
}

void declaration_seal(lua_State *lua, Declaration *declaration)
{
    const Kernel *kernel = &declaration->kernel;
    bool has_result = false;
    for (int i = 0; i < kernel->arguments.count; i++) {
        const Array *array = kernel->arguments.items[i].array;
        has_result |= array && array->kind != ARRAY_INPUT;
    }
    bool has_body = declaration->algorithm.reference;
    for (int i = 0; i < NATIVE_NONE; i++)
        has_body |= declaration->natives[i].reference != 0;
    if (!has_body)
        session_fail_at(lua, kernel->position,
                        "kernel '%s' has no algorithm; add k:algorithm(function() ... end), or "
                        "existing source with k:native",
                        kernel->name);
    if (!has_result)
        session_fail_at(lua, kernel->position,
                        "kernel '%s' has no result; declare one with k:output or k:inout",
                        kernel->name);
    knobs_check_clashes(lua, kernel, declaration->knobs);
    declaration->is_sealed = true;
}

void declaration_push_sizes(lua_State *lua, const Kernel *kernel, const int64_t *sizes)
{
    lua_newtable(lua);
    for (int i = 0; i < kernel->arguments.count; i++) {
        if (kernel->arguments.items[i].kind != ARGUMENT_SIZE)
            continue;
        lua_pushinteger(lua, *sizes++);
        lua_setfield(lua, -2, kernel->arguments.items[i].name);
    }
    read_make_strict(lua, "size");
}

static int make_kernel(lua_State *lua)
{
    read_at_most(lua, 1, "whet.kernel(name)");
    Declaration *declaration = UNIT_NEW(unit_of(lua), Declaration, 1);
    declaration->kernel.name = read_name(lua, 1, "a kernel's name");
    declaration->kernel.position = session_position(lua);
    session_push_object(lua, KERNEL_TYPE, (void *)&declaration, sizeof(Declaration *));
    return 1;
}

void declaration_open(lua_State *lua)
{
    static const luaL_Reg methods[] = {
        {"size", declare_size},     {"scalar", declare_scalar},
        {"input", declare_input},   {"output", declare_output},
        {"inout", declare_inout},   {"order", declare_order},
        {"flops", declare_flops},   {"tolerance", declare_tolerance},
        {"knobs", declare_knobs},   {"algorithm", declare_algorithm},
        {"data", declare_data},     {"schedule", declare_schedule},
        {"native", declare_native}, {0},
    };
    lua_createtable(lua, 0, COUNT_OF(methods));
    luaL_setfuncs(lua, methods, 0);
    read_define_methods(lua, KERNEL_TYPE, "kernel method");
    lua_pushcfunction(lua, make_kernel);
    lua_setfield(lua, -2, "kernel");
}
