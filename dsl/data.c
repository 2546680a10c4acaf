#include "dsl/data.h"

#include "core/ir/fold.h"
#include "dsl/declare/library.h"
#include "dsl/state/read.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define ROW_TYPE "data array"

/* Large inputs take work, so the session's limits grow with them. */
enum { INSTRUCTIONS_PER_ELEMENT = 2000, BYTES_PER_ELEMENT = 128 };

typedef struct {
    const Array *array;
    char *bytes;
    int64_t extents[LIMIT_RANK], lower_bounds[LIMIT_RANK], strides[LIMIT_RANK]; /* by subscript */
} Buffer;

/* A buffer with its first subscripts given. */
typedef struct {
    const Buffer *buffer;
    int given;
    int64_t offset;
} Row;

#define FOR_INTEGER_TYPES(X)                                                                       \
    X(TYPE_I8, int8_t)                                                                             \
    X(TYPE_U8, uint8_t)                                                                            \
    X(TYPE_I16, int16_t)                                                                           \
    X(TYPE_U16, uint16_t)                                                                          \
    X(TYPE_I32, int32_t)                                                                           \
    X(TYPE_U32, uint32_t)                                                                          \
    X(TYPE_I64, int64_t)                                                                           \
    X(TYPE_U64, int64_t)

static void push_element(lua_State *lua, Row row)
{
    const void *bytes = row.buffer->bytes;
    switch (row.buffer->array->type) {
#define PUSH(type, spelling)                                                                       \
    case type:                                                                                     \
        lua_pushinteger(lua, ((const spelling *)bytes)[row.offset]);                               \
        break;
        FOR_INTEGER_TYPES(PUSH)
    case TYPE_F32:
        lua_pushnumber(lua, ((const float *)bytes)[row.offset]);
        break;
    default:
        lua_pushnumber(lua, ((const double *)bytes)[row.offset]);
    }
}

static void set_element(lua_State *lua, Row row, int index)
{
    const Array *array = row.buffer->array;
    void *bytes = row.buffer->bytes;
    int is_whole = false;
    int64_t integer = lua_tointegerx(lua, index, &is_whole);
    if (lua_type(lua, index) != LUA_TNUMBER ||
        (type_is_integer(array->type) && (!is_whole || type_wrap(array->type, integer) != integer)))
        session_fail(lua, "'%s' is %s and cannot hold %s", array->name, type_name(array->type),
                     read_describe(lua, index));
    switch (array->type) {
#define SET(type, spelling)                                                                        \
    case type:                                                                                     \
        ((spelling *)bytes)[row.offset] = (spelling)integer;                                       \
        break;
        FOR_INTEGER_TYPES(SET)
    case TYPE_F32:
        ((float *)bytes)[row.offset] = (float)lua_tonumber(lua, index);
        break;
    default:
        ((double *)bytes)[row.offset] = lua_tonumber(lua, index);
    }
}

/* The row at index 1, with the key at index 2 applied. */
static Row read_row(lua_State *lua)
{
    Row row = *(const Row *)lua_touserdata(lua, 1);
    const Array *array = row.buffer->array;
    if (!array->rank) {
        read_choice(lua, 2, "the field of a single value", (const char *[]){"v", NULL});
        return row;
    }
    int64_t subscript = read_integer(lua, 2, "a subscript", INT64_MIN);
    int dimension = row.given++;
    int64_t first = row.buffer->lower_bounds[dimension];
    int64_t last = first + row.buffer->extents[dimension] - 1;
    if (subscript < first || subscript > last)
        session_fail(lua,
                     "subscript %" PRId64
                     " is outside dimension %d of '%s', which runs from %" PRId64 " to %" PRId64
                     " at these sizes",
                     subscript, row.given, array->name, first, last);
    row.offset += (subscript - first) * row.buffer->strides[dimension];
    return row;
}

static int load(lua_State *lua)
{
    Row row = read_row(lua);
    if (row.given < row.buffer->array->rank)
        session_push_object(lua, ROW_TYPE, &row, sizeof row);
    else
        push_element(lua, row);
    return 1;
}

static int store(lua_State *lua)
{
    Row row = read_row(lua);
    const Array *array = row.buffer->array;
    if (row.given < array->rank)
        session_fail(lua, "too few subscripts: '%s' needs %d, not %d", array->name, array->rank,
                     row.given);
    set_element(lua, row, 3);
    return 0;
}

static int length(lua_State *lua)
{
    const Row *row = lua_touserdata(lua, 1);
    lua_pushinteger(lua, row->buffer->array->rank ? row->buffer->extents[row->given] : 1);
    return 1;
}

static int fail_assignment(lua_State *lua)
{
    session_fail(lua, "k:data sets elements, as in data.x[i] = value, and cannot replace %s",
                 read_describe(lua, 2));
}

typedef struct {
    const int64_t *sizes;
    uint64_t seed;
    void *const *buffers;
} Request;

static void add_buffer(lua_State *lua, const Kernel *kernel, const Request *request, int argument)
{
    Session *session = session_of(lua);
    Buffer *buffer = UNIT_NEW(session->unit, Buffer, 1);
    *buffer = (Buffer){kernel->arguments.items[argument].array, request->buffers[argument], {0}};
    int64_t elements = 1;
    for (int i = buffer->array->rank - 1; i >= 0; i--) {
        int dimension = array_dimension(buffer->array, i);
        const Expr *extent =
            kernel_evaluate(session->unit, kernel, request->sizes, buffer->array->shape[i]);
        const Expr *lowest =
            kernel_evaluate(session->unit, kernel, request->sizes, buffer->array->lower_bounds[i]);
        buffer->extents[dimension] =
            expr_is_constant(extent) && extent->integer > 0 ? extent->integer : 0;
        buffer->lower_bounds[dimension] = expr_is_constant(lowest) ? lowest->integer : 0;
        buffer->strides[dimension] = elements;
        elements *= buffer->extents[dimension];
    }
    session->instruction_limit += INSTRUCTIONS_PER_ELEMENT * elements;
    session->byte_limit += BYTES_PER_ELEMENT * (size_t)elements;
    session_push_object(lua, ROW_TYPE, &(Row){.buffer = buffer}, sizeof(Row));
    lua_setfield(lua, -2, buffer->array->name);
}

static void push_arrays(lua_State *lua, const Kernel *kernel, const Request *request)
{
    session_define_type(
        lua, ROW_TYPE,
        (const luaL_Reg[]){{"__index", load}, {"__newindex", store}, {"__len", length}, {0}});
    /* The arrays stand behind an empty table, so that assigning to one of them is noticed. */
    lua_newtable(lua);
    lua_createtable(lua, 0, 2);
    lua_newtable(lua);
    for (int i = 0; i < kernel->arguments.count; i++) {
        const Array *array = kernel->arguments.items[i].array;
        if (array && array->kind != ARRAY_OUTPUT)
            add_buffer(lua, kernel, request, i);
    }
    read_make_strict(lua, "input array");
    lua_setfield(lua, -2, "__index");
    lua_pushcfunction(lua, fail_assignment);
    lua_setfield(lua, -2, "__newindex");
    lua_setmetatable(lua, -2);
}

/* Pushes math.random, seeded. */
static void push_random(lua_State *lua, uint64_t seed)
{
    lua_getglobal(lua, "math");
    lua_getfield(lua, -1, "randomseed");
    lua_pushinteger(lua, (lua_Integer)seed);
    lua_call(lua, 1, 0);
    lua_getfield(lua, -1, "random");
    lua_remove(lua, -2);
}

static void fill(lua_State *lua, void *context)
{
    const Request *request = context;
    const Declaration *declaration = library_load_kernel(lua);
    session_of(lua)->fallback = declaration->data.position;
    lua_rawgeti(lua, LUA_REGISTRYINDEX, declaration->data.reference);
    push_arrays(lua, &declaration->kernel, request);
    declaration_push_sizes(lua, &declaration->kernel, request->sizes);
    push_random(lua, request->seed);
    lua_call(lua, 3, 0);
}

bool data_make(Sources *sources, const int64_t *sizes, uint64_t seed, void *const *buffers,
               Diagnostic *diagnostic)
{
    Unit unit = {0};
    Session session;
    session_open(&session, sources, &unit);
    TraceStatus status = session_run(&session, fill, &(Request){sizes, seed, buffers}, diagnostic);
    session_close(&session);
    unit_release(&unit);
    return status == TRACE_OK;
}

typedef struct {
    const ArrayReach *array;
    const ArrayWindow *window;
    char *whole, *part;
    bool to_whole;
} Exchange;

static void exchange(const Exchange *both, int dimension, int64_t in_whole, int64_t in_part)
{
    if (dimension == both->window->box.rank) {
        int64_t bytes = type_bytes(both->array->array->type);
        char *whole = both->whole + in_whole * bytes, *part = both->part + in_part * bytes;
        memcpy(both->to_whole ? whole : part, both->to_whole ? part : whole, (size_t)bytes);
        return;
    }
    Range range = both->window->box.ranges[dimension];
    int64_t extent = both->array->shape.ranges[dimension].end;
    for (int64_t i = range.first; i < range.end; i++)
        exchange(both, dimension + 1, in_whole * extent + floor_modulo(i, extent),
                 in_part + (i - range.first) * both->window->strides[dimension]);
}

bool data_make_windows(Sources *sources, const int64_t *sizes, uint64_t seed, void *const *buffers,
                       Diagnostic *diagnostic)
{
    const Restriction *restriction = sources->use.restriction;
    Arena arena = {0};
    int count = restriction->reach->arrays.count;
    void **wholes = ARENA_NEW(&arena, void *, count);
    Exchange *exchanges = ARENA_NEW(&arena, Exchange, count);
    bool made = true;
    for (int i = 0; made && i < count; i++) {
        const ArrayReach *array = &restriction->reach->arrays.items[i];
        if (!array->array || array->array->kind == ARRAY_OUTPUT ||
            array->array->kind == ARRAY_TEMPORARY)
            continue;
        size_t elements = 1;
        for (int j = 0; j < array->shape.rank; j++)
            elements *= (size_t)array->shape.ranges[j].end;
        wholes[i] = calloc(elements + 1, (size_t)type_bytes(array->array->type));
        exchanges[i] = (Exchange){array, &restriction->windows[i], wholes[i], buffers[i], true};
        if (wholes[i])
            exchange(&exchanges[i], 0, 0, 0);
        else
            made = diagnose(diagnostic, NO_POSITION, "out of memory for the data of k:data");
    }
    made = made && data_make(sources, sizes, seed, wholes, diagnostic);
    for (int i = 0; i < count; i++) {
        exchanges[i].to_whole = false;
        if (made && wholes[i])
            exchange(&exchanges[i], 0, 0, 0);
        free(wholes[i]);
    }
    arena_release(&arena);
    return made;
}
