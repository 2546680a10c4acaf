#include "dsl/declare/native.h"

#include "dsl/declare/knobs.h"
#include "dsl/schedule/target.h"
#include "dsl/state/read.h"
#include "dsl/trace/slice.h"
#include "dsl/trace/value.h"

#include <inttypes.h>
#include <string.h>

enum { MOST_ALIGNMENT = 64 };

const char *const native_language_names[NATIVE_NONE + 1] = {"c",    "fortran", "opencl",
                                                            "cuda", "hls",     NULL};

#define COMMON_OPTIONS                                                                             \
    "file", "source", "entry", "knobs", "where", "start", "space", "args", "defines", "flags",     \
        "include"

static const char *const *const options[NATIVE_NONE] = {
    [NATIVE_C] = (const char *const[]){COMMON_OPTIONS, "returns", "align", NULL},
    [NATIVE_FORTRAN] = (const char *const[]){COMMON_OPTIONS, "returns", "align", NULL},
    [NATIVE_OPENCL] = (const char *const[]){COMMON_OPTIONS, "grid", NULL},
    [NATIVE_CUDA] = (const char *const[]){COMMON_OPTIONS, "grid", "symbols", NULL},
    [NATIVE_HLS] = (const char *const[]){COMMON_OPTIONS, NULL},
};

typedef struct {
    lua_State *lua;
    Unit *unit;
    const Part *part;
    const KernelSpace *space;
    const KnobValue *values;
    Native *native;
} Reader;

static bool has_option(lua_State *lua, int index, const char *key)
{
    bool is_given = read_option(lua, index, key);
    lua_pop(lua, is_given ? 1 : 0);
    return is_given;
}

void native_check(lua_State *lua, int index, NativeLanguage language)
{
    if (!lua_istable(lua, index))
        read_fail(lua, index, "the second argument of k:native",
                  "a table such as {file = \"k.c\", entry = \"k\"}");
    read_options(
        lua, index,
        arena_format(&unit_of(lua)->arena, "k:native(\"%s\")", native_language_names[language]),
        options[language]);
    if (!has_option(lua, index, "file") && !has_option(lua, index, "source"))
        session_fail(lua, "k:native names no source; add file = \"PATH\", or source = [[TEXT]]");
    if ((language == NATIVE_OPENCL || language == NATIVE_CUDA) && !has_option(lua, index, "grid"))
        session_fail(lua, "k:native does not say how to launch the kernel; add a grid, such as "
                          "grid = {global = {n}, items = {64}}");
}

const char *native_folder(Arena *arena, Position position)
{
    const char *slash = strrchr(position.file, '/');
    return arena_format(arena, "%.*s", slash ? (int)(slash + 1 - position.file) : 0, position.file);
}

/* Pushes the value of a knob or a size, if there is one of that name. */
static bool push_named(Reader *reader, const char *name)
{
    int knob = knob_find(reader->space->knobs, name);
    if (knob >= 0) {
        knobs_push_value(reader->lua, reader->values[knob]);
        return true;
    }
    const Argument *argument = declaration_argument(reader->native->kernel, name);
    if (!argument || argument->kind != ARGUMENT_SIZE)
        return false;
    reader->native->uses_sizes = true;
    lua_pushinteger(reader->lua,
                    kernel_evaluate(reader->unit, reader->native->kernel, reader->space->sizes,
                                    expr_symbol(reader->unit, argument->symbol))
                        ->integer);
    return true;
}

static void push_parameter(Reader *reader, const char *field, const char *name)
{
    lua_State *lua = reader->lua;
    if (push_named(reader, name))
        return;
    if (strcmp(name, "knob") == 0) {
        knobs_push_table(lua, reader->space->knobs, reader->values);
    } else if (strcmp(name, "target") == 0) {
        target_push(lua, reader->space->target);
    } else if (strcmp(name, "sizes") == 0) {
        reader->native->uses_sizes = true;
        declaration_push_sizes(lua, reader->native->kernel, reader->space->sizes);
    } else {
        session_fail(lua,
                     "the function for `%s` asks for '%s', which is no knob or size; name its "
                     "parameters after knobs and sizes, or `knob`, `sizes` and `target`",
                     field, name);
    }
}

/* Pushes a field, or what it returns if it is a function. Like a constraint, that gets the values
 * that its parameters are named after. */
static bool push_field(Reader *reader, const char *field)
{
    lua_State *lua = reader->lua;
    lua_settop(lua, 0);
    session_of(lua)->fallback = reader->part->position;
    if (!declaration_push_schedule_field(lua, reader->part, field))
        return false;
    if (!lua_isfunction(lua, 1))
        return true;
    session_of(lua)->fallback = session_function_position(lua, 1);
    NameList names = {0};
    for (const char *name; (name = lua_getlocal(lua, NULL, names.count + 1));)
        UNIT_PUSH(reader->unit, names, name);
    luaL_checkstack(lua, names.count + LUA_MINSTACK, NULL);
    for (int i = 0; i < names.count; i++)
        push_parameter(reader, field, names.items[i]);
    lua_call(lua, names.count, 1);
    return true;
}

static const char *read_text(Reader *reader, const char *what)
{
    if (lua_type(reader->lua, -1) != LUA_TSTRING)
        read_fail(reader->lua, -1, what, "a string");
    return arena_format(&reader->unit->arena, "%s", lua_tostring(reader->lua, -1));
}

static void add_words(Reader *reader, const char *text, NameList *words)
{
    char *rest;
    for (char *word = strtok_r(arena_format(&reader->unit->arena, "%s", text), " \t\r\n", &rest);
         word; word = strtok_r(NULL, " \t\r\n", &rest))
        UNIT_PUSH(reader->unit, *words, word);
}

/* Reads the string on top, or each string of the list there. */
static NameList read_texts(Reader *reader, const char *what)
{
    lua_State *lua = reader->lua;
    NameList texts = {0};
    if (!lua_istable(lua, -1))
        UNIT_PUSH(reader->unit, texts, read_text(reader, what));
    for (int i = 1, count = texts.count ? 0 : read_list(lua, -1, what); i <= count; i++) {
        lua_rawgeti(lua, -1, i);
        const char *text = read_text(reader, what);
        UNIT_PUSH(reader->unit, texts, text);
        lua_pop(lua, 1);
    }
    return texts;
}

/* Pops a Lua number, an expression of sizes, or the name of a knob or a size. Without a type, a
 * Lua integer is an `int`, and any other Lua number a `double`. */
static const Expr *read_constant(Reader *reader, const char *what, const Type *type)
{
    lua_State *lua = reader->lua;
    if (lua_type(lua, -1) == LUA_TSTRING && push_named(reader, lua_tostring(lua, -1)))
        lua_remove(lua, -2);
    if (lua_isboolean(lua, -1)) {
        lua_pushinteger(lua, lua_toboolean(lua, -1));
        lua_remove(lua, -2);
    }
    const Value *traced = value_test(lua, -1);
    const Expr *constant = NULL;
    if (traced) {
        reader->native->uses_sizes = true;
        constant = kernel_evaluate(reader->unit, reader->native->kernel, reader->space->sizes,
                                   traced->expr);
        if (type && constant->kind == EXPR_INTEGER) { /* as a literal, whose range is checked */
            lua_pushinteger(lua, constant->integer);
            lua_remove(lua, -2);
        } else if (type) {
            constant = expr_cast(reader->unit, *type, constant);
        }
    }
    if (lua_type(lua, -1) == LUA_TNUMBER)
        constant = value_read_as(lua, lua_gettop(lua),
                                 type                     ? *type
                                 : lua_isinteger(lua, -1) ? TYPE_I32
                                                          : TYPE_F64);
    if (!constant || !expr_is_constant(constant))
        read_fail(lua, -1, what, "a number, an expression of the sizes, or a knob's name");
    lua_pop(lua, 1);
    return constant;
}

static int64_t read_count(Reader *reader, const char *what)
{
    int64_t count = read_constant(reader, what, &(Type){TYPE_I64})->integer;
    if (count < 0)
        session_fail(reader->lua, "%s cannot be %" PRId64 "; give 0 or more", what, count);
    return count;
}

/* The place of the argument that the value on top names or is; otherwise -1. */
static int find_argument(const Reader *reader)
{
    lua_State *lua = reader->lua;
    const Kernel *kernel = reader->native->kernel;
    const Value *value = value_test(lua, -1);
    const Slice *slice = slice_test(lua, -1);
    for (int i = 0; i < kernel->arguments.count; i++) {
        const Argument *argument = &kernel->arguments.items[i];
        if ((lua_type(lua, -1) == LUA_TSTRING &&
             strcmp(lua_tostring(lua, -1), argument->name) == 0) ||
            (value && value->expr->kind == EXPR_SYMBOL &&
             value->expr->symbol == argument->symbol) ||
            (slice && !slice->given && slice->array == argument->array))
            return i;
    }
    return -1;
}

/* Pops what to pass. */
static NativeParameter read_passed(Reader *reader, const char *what, const Type *type)
{
    lua_State *lua = reader->lua;
    int index = find_argument(reader);
    if (index < 0) {
        if (lua_type(lua, -1) == LUA_TSTRING &&
            knob_find(reader->space->knobs, lua_tostring(lua, -1)) < 0)
            session_fail(lua,
                         "%s is %s, which is no argument or knob; declare it first, or pass "
                         "characters as {text = STRING}",
                         what, read_describe(lua, -1));
        const Expr *number = read_constant(reader, what, type);
        return (NativeParameter){.kind = PASS_NUMBER, .type = number->type, .number = number};
    }
    const Argument *argument = &reader->native->kernel->arguments.items[index];
    if (type && argument->kind == ARGUMENT_ARRAY && *type != argument->type)
        session_fail(lua,
                     "array '%s' cannot be passed as another type; declare it as the source does",
                     argument->name);
    if (type && type_is_real(argument->type) && !type_is_real(*type))
        session_fail(lua, "'%s' is no integer; pass it as f32 or f64", argument->name);
    bool used_sizes = reader->native->uses_sizes;
    if (argument->kind == ARGUMENT_SIZE)
        read_constant(reader, what, type); /* to check its range */
    else
        lua_pop(lua, 1);
    reader->native->uses_sizes = used_sizes;
    return (NativeParameter){
        .kind = PASS_ARGUMENT, .argument = index, .type = type ? *type : argument->type};
}

/* A misspelt `by_address` would pass a number where the source follows a pointer. */
static void check_described_keys(Reader *reader, const char *what)
{
    lua_State *lua = reader->lua;
    bool is_c = reader->native->language == NATIVE_C;
    for (lua_pushnil(lua); lua_next(lua, -2); lua_pop(lua, 1)) {
        lua_Integer place = lua_isinteger(lua, -2) ? lua_tointeger(lua, -2) : 0;
        const char *key = lua_type(lua, -2) == LUA_TSTRING ? lua_tostring(lua, -2) : "";
        if (place != 1 && place != 2 && !(is_c && strcmp(key, "by_address") == 0))
            session_fail(lua, "%s has the key %s; write {VALUE, TYPE}%s", what,
                         read_describe(lua, -2), is_c ? ", with `by_address` if need be" : "");
    }
}

/* Reads the table on top: {VALUE, TYPE}, or a buffer. */
static NativeParameter read_described(Reader *reader, const char *what)
{
    lua_State *lua = reader->lua;
    int table = lua_gettop(lua);
    NativeLanguage language = reader->native->language;
    bool is_local = language == NATIVE_OPENCL && read_option(lua, table, "local_bytes");
    if (is_local || read_option(lua, table, "scratch_bytes")) {
        int64_t bytes = read_count(reader, what);
        return (NativeParameter){.kind = is_local ? PASS_LOCAL : PASS_SCRATCH,
                                 .number = expr_index(reader->unit, bytes ? bytes : 1)};
    }
    if ((language == NATIVE_C || language == NATIVE_FORTRAN) && read_option(lua, table, "text"))
        return (NativeParameter){.kind = PASS_TEXT, .text = read_text(reader, what)};
    Type type = TYPE_COUNT;
    if (lua_rawgeti(lua, table, 2) != LUA_TNIL)
        type = value_read_type(lua, table + 1);
    if (lua_rawgeti(lua, table, 1) == LUA_TNIL)
        session_fail(lua,
                     "%s must be a value, {VALUE, TYPE}, {scratch_bytes = N}, on a cpu "
                     "{text = STRING}, or in OpenCL {local_bytes = N}",
                     what);
    NativeParameter parameter = read_passed(reader, what, type == TYPE_COUNT ? NULL : &type);
    lua_settop(lua, table);
    check_described_keys(reader, what);
    if (read_option(lua, table, "by_address"))
        parameter.by_address = read_boolean(lua, -1, "by_address");
    return parameter;
}

static int read_array(Reader *reader, const char *what)
{
    int index = find_argument(reader);
    if (index < 0 || reader->native->kernel->arguments.items[index].kind != ARGUMENT_ARRAY)
        read_fail(reader->lua, -1, what, "one of the kernel's arrays");
    return index;
}

static void check_results_are_passed(Reader *reader)
{
    const Native *native = reader->native;
    for (int i = 0; i < native->kernel->arguments.count; i++) {
        const Array *array = native->kernel->arguments.items[i].array;
        bool is_missing = array && array->kind != ARRAY_INPUT && i != native->returns;
        for (int j = 0; j < native->parameters.count; j++)
            is_missing &= native->parameters.items[j].kind != PASS_ARGUMENT ||
                          native->parameters.items[j].argument != i;
        if (is_missing)
            session_fail(reader->lua, "`args` leaves out '%s', which the kernel writes; add it",
                         array->name);
    }
}

static void read_parameters(Reader *reader)
{
    lua_State *lua = reader->lua;
    Native *native = reader->native;
    if (push_field(reader, "returns")) {
        native->returns = read_array(reader, "`returns`");
        const Array *array = native->kernel->arguments.items[native->returns].array;
        const Expr *elements = array_elements(reader->unit, array);
        if (array->kind != ARRAY_OUTPUT || elements->kind != EXPR_INTEGER || elements->integer != 1)
            session_fail(lua,
                         "`returns` must name an output of one element; declare '%s' with "
                         "k:output and the shape {1}",
                         array->name);
    }
    if (!push_field(reader, "args")) {
        for (int i = 0; i < native->kernel->arguments.count; i++)
            if (i != native->returns)
                UNIT_PUSH(
                    reader->unit, native->parameters,
                    (NativeParameter){PASS_ARGUMENT, i, native->kernel->arguments.items[i].type});
        return;
    }
    for (int i = 1, count = read_list(lua, 1, "`args`"); i <= count; i++) {
        const char *what = arena_format(&reader->unit->arena, "item %d of `args`", i);
        NativeParameter parameter = lua_rawgeti(lua, 1, i) == LUA_TTABLE
                                        ? read_described(reader, what)
                                        : read_passed(reader, what, NULL);
        UNIT_PUSH(reader->unit, native->parameters, parameter);
        lua_settop(lua, 1);
    }
    check_results_are_passed(reader);
}

static void add_macro(Reader *reader, const char *name, const char *text)
{
    lua_pushstring(reader->lua, name);
    read_name(reader->lua, -1, "a macro's name");
    lua_pop(reader->lua, 1);
    if (strpbrk(text, "\r\n") || (*text && text[strlen(text) - 1] == '\\'))
        session_fail(reader->lua, "the value of '%s' becomes a macro; keep it to one line", name);
    UNIT_PUSH(reader->unit, reader->native->macros, (Macro){name, text});
}

/* Pops a value of `defines`. */
static const char *read_definition(Reader *reader, const char *name)
{
    Arena *arena = &reader->unit->arena;
    if (lua_type(reader->lua, -1) == LUA_TSTRING) {
        const char *text = read_text(reader, name);
        lua_pop(reader->lua, 1);
        return text;
    }
    const Expr *number =
        read_constant(reader, name, lua_isinteger(reader->lua, -1) ? &(Type){TYPE_I64} : NULL);
    if (number->kind != EXPR_REAL)
        return arena_format(arena, "%" PRId64, number->integer);
    char *text = arena_format(arena, "%.17e", number->real);
    if (reader->native->language == NATIVE_FORTRAN && strchr(text, 'e'))
        *strchr(text, 'e') = 'd';
    return text;
}

static void read_macros(Reader *reader)
{
    lua_State *lua = reader->lua;
    KnobList knobs = reader->space->knobs;
    for (int i = 0; i < knobs.count; i++) {
        const char *name = knobs.items[i].name;
        KnobValue value = reader->values[i];
        if (value.kind == KNOB_BOOLEAN)
            value.kind = KNOB_INTEGER;
        const char *text = knob_value_text(&reader->unit->arena, value);
        if (strcmp(name, FLAGS_KNOB) == 0)
            add_words(reader, text, &reader->native->flags);
        else if (strcmp(name, "compiler") == 0)
            reader->native->compiler = text;
        else
            add_macro(reader, name, text);
    }
    if (!push_field(reader, "defines"))
        return;
    if (!lua_istable(lua, 1))
        read_fail(lua, 1, "`defines`", "a table such as {PRECISION = 32}");
    NameList names = read_keys(lua, 1, "a name in `defines`");
    for (int i = 0; i < names.count; i++) {
        if (knob_find(knobs, names.items[i]) >= 0)
            session_fail(lua, "'%s' is a knob, and so a macro already; take it out of `defines`",
                         names.items[i]);
        read_option(lua, 1, names.items[i]);
        add_macro(reader, names.items[i], read_definition(reader, names.items[i]));
    }
}

static bool read_extents(Reader *reader, const char *key, int64_t extents[3])
{
    lua_State *lua = reader->lua;
    if (!read_option(lua, 1, key))
        return false;
    const char *what = arena_format(&reader->unit->arena, "the grid's `%s`", key);
    extents[1] = extents[2] = 1;
    if (!lua_istable(lua, -1)) {
        extents[0] = read_count(reader, what);
        return true;
    }
    int count = read_list(lua, -1, what);
    if (count < 1 || count > 3)
        session_fail(lua, "%s has %d extents; give one, two or three", what, count);
    for (int axis = 0; axis < count; axis++) {
        lua_rawgeti(lua, -1, axis + 1);
        extents[axis] = read_count(reader, what);
    }
    lua_pop(lua, 1);
    return true;
}

static void read_grid(Reader *reader)
{
    lua_State *lua = reader->lua;
    Native *native = reader->native;
    bool is_cuda = native->language == NATIVE_CUDA;
    if (!lua_istable(lua, 1))
        read_fail(lua, 1, "the grid", "a table such as {global = {n}, items = {64}}");
    read_options(
        lua, 1, "a grid",
        (const char *[]){"global", "groups", "items", is_cuda ? "shared_bytes" : NULL, NULL});
    bool has_items = read_extents(reader, "items", native->items);
    bool has_global = read_extents(reader, "global", native->groups);
    if (has_global == read_extents(reader, "groups", native->groups))
        session_fail(lua, "a grid needs one of `global`, which counts all items, and `groups`");
    if (!has_items && (is_cuda || !has_global))
        session_fail(lua, "this grid needs `items`, the extents of one group");
    for (int axis = 0; axis < 3; axis++) {
        if (!native->groups[axis] || (has_items && !native->items[axis])) {
            diagnose(&reader->unit->diagnostic, session_of(lua)->fallback,
                     "the grid is empty along %c", "xyz"[axis]);
            session_raise_diagnostic(lua, true);
        }
        if (has_items && has_global)
            native->groups[axis] = (native->groups[axis] - 1) / native->items[axis] + 1;
    }
    if (read_option(lua, 1, "shared_bytes"))
        native->shared_bytes = read_count(reader, "the grid's `shared_bytes`");
}

static void read_symbols(Reader *reader)
{
    lua_State *lua = reader->lua;
    if (!lua_istable(lua, 1))
        read_fail(lua, 1, "`symbols`", "a table such as {d_filter = filter}");
    NameList names = read_keys(lua, 1, "a name in `symbols`");
    for (int i = 0; i < names.count; i++) {
        read_option(lua, 1, names.items[i]);
        int index = read_array(reader, names.items[i]);
        if (reader->native->kernel->arguments.items[index].array->kind != ARRAY_INPUT)
            session_fail(lua, "symbol '%s' can only be given an input", names.items[i]);
        UNIT_PUSH(reader->unit, reader->native->symbols, (NativeSymbol){names.items[i], index});
        lua_pop(lua, 1);
    }
}

static void read_source(Reader *reader)
{
    static const char entry_letters[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789:<>, ";
    Native *native = reader->native;
    if (push_field(reader, "file"))
        native->files = read_texts(reader, "`file`");
    if (push_field(reader, "source"))
        native->source = read_text(reader, "`source`");
    if (push_field(reader, "include"))
        native->include = read_texts(reader, "`include`");
    if (push_field(reader, "flags")) {
        if (lua_istable(reader->lua, 1))
            native->flags = read_texts(reader, "`flags`");
        else
            add_words(reader, read_text(reader, "`flags`"), &native->flags);
    }
    native->entry =
        push_field(reader, "entry") ? read_text(reader, "`entry`") : native->kernel->name;
    if (!*native->entry || native->entry[strspn(native->entry, entry_letters)])
        read_fail(reader->lua, 1, "`entry`", "the name of a function");
    if (push_field(reader, "align")) {
        native->alignment = read_count(reader, "`align`");
        if (!native->alignment || MOST_ALIGNMENT % native->alignment)
            session_fail(reader->lua, "`align` counts bytes; give a power of two up to %d",
                         MOST_ALIGNMENT);
    }
}

const Native *native_read(lua_State *lua, const Declaration *declaration, const KernelSpace *space,
                          const KnobValue *values)
{
    Unit *unit = unit_of(lua);
    NativeLanguage language = declaration_native_language(declaration, space->target);
    const Part *part = &declaration->natives[language];
    Native *native = UNIT_NEW(unit, Native, 1);
    *native = (Native){.language = language,
                       .position = part->position,
                       .kernel = &declaration->kernel,
                       .folder = native_folder(&unit->arena, part->position),
                       .returns = -1};
    Reader reader = {lua, unit, part, space, values, native};
    read_source(&reader);
    read_macros(&reader);
    read_parameters(&reader);
    if (push_field(&reader, "grid"))
        read_grid(&reader);
    if (push_field(&reader, "symbols"))
        read_symbols(&reader);
    return native;
}
