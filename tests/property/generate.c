#include "tests/property/generate.h"

#include "core/base/text.h"
#include "core/ir/type.h"

enum { MOST_LOOPS = 4, MOST_RANK = 3, NO_SIZE = -1 };

/* scale * size + extra, or just `extra`. */
typedef struct {
    int size, scale, extra;
} Extent;

/* Its counter stays in 0 .. extent. */
typedef struct {
    const char *name;
    Extent extent;
} Loop;

typedef struct {
    const char *name;
    Type type;
    int rank;
    Extent shape[MOST_RANK];
    bool is_writable;
} Operand;

typedef struct {
    Arena *arena;
    Random *random;
    bool only_i64;
    Type type; /* of most arrays */
    Text declarations, body;
    int indent, names;
    Loop loops[2 * MOST_LOOPS];
    int depth;
    LIST(Operand) readable; /* in scope, and wholly defined */
    LIST(const char *) values;
} Generator;

#define FORMAT(...) arena_format(generator->arena, __VA_ARGS__)
#define CHANCE(percent) chance(generator->random, percent)
#define BELOW(limit) random_below(generator->random, limit)

static const char *make_value(Generator *generator, int depth);
static void write_statements(Generator *generator, int count);

__attribute__((format(printf, 2, 3))) static void line(Generator *generator, const char *format,
                                                       ...)
{
    va_list arguments;
    va_start(arguments, format);
    text_append(&generator->body, "%*s", 2 * generator->indent, "");
    text_append_list(&generator->body, format, arguments);
    text_append(&generator->body, "\n");
    va_end(arguments);
}

static const char *fresh_name(Generator *generator, const char *stem)
{
    return FORMAT("%s%d", stem, ++generator->names);
}

static Type any_type(Generator *generator)
{
    static const Type types[] = {TYPE_F32, TYPE_F32, TYPE_F32, TYPE_F64, TYPE_F64, TYPE_F64,
                                 TYPE_I32, TYPE_I32, TYPE_U8,  TYPE_U8,  TYPE_I8,  TYPE_I16,
                                 TYPE_U16, TYPE_U32, TYPE_I64, TYPE_U64};
    return generator->only_i64 ? TYPE_I64 : PICK(generator->random, types);
}

/* Reals and integers mix rarely, as a real that an integer cannot hold has no defined value. */
static Type usual_type(Generator *generator)
{
    Type type = CHANCE(25) ? any_type(generator) : generator->type;
    return type_is_real(type) == type_is_real(generator->type) || CHANCE(10) ? type
                                                                             : generator->type;
}

static const char *extent_text(Generator *generator, Extent extent)
{
    if (extent.size == NO_SIZE)
        return FORMAT("%d", extent.extra);
    const char *size = FORMAT("%s%c", extent.scale == 2 ? "2 * " : "", "nml"[extent.size]);
    return extent.extra ? FORMAT("(%s + %d)", size, extent.extra) : FORMAT("(%s)", size);
}

static Extent any_extent(Generator *generator, int constant_percent)
{
    static const int constants[] = {2, 3, 3, 4, 5, 8};
    if (CHANCE(constant_percent))
        return (Extent){NO_SIZE, 0, PICK(generator->random, constants)};
    return (Extent){BELOW(SIZE_COUNT), 1, 0};
}

static const char *shape_text(Generator *generator, const Operand *array)
{
    Text text = {.arena = generator->arena};
    for (int i = 0; i < array->rank; i++)
        text_append(&text, "%s%s", i ? ", " : "", extent_text(generator, array->shape[i]));
    return FORMAT("{%s}", text_string(&text));
}

static void declare_argument(Generator *generator, const char *role, const Operand *array)
{
    text_append(&generator->declarations, "local %s = k:%s(\"%s\", whet.%s, %s)\n", array->name,
                role, array->name, type_name(array->type), shape_text(generator, array));
}

/* An array whose dimensions suit some of the open loops. */
static Operand fitting_array(Generator *generator, const char *stem, int widen_percent)
{
    Operand array = {.name = fresh_name(generator, stem), .type = usual_type(generator)};
    for (int i = 0; i < generator->depth && array.rank < MOST_RANK; i++) {
        if (CHANCE(30))
            continue;
        Extent extent = generator->loops[i].extent;
        extent.extra += CHANCE(widen_percent) ? 1 + BELOW(4) : 0;
        if (extent.scale == 1 && CHANCE(widen_percent / 4))
            extent = (Extent){extent.size, 2, 2 * extent.extra};
        array.shape[array.rank++] = extent;
    }
    if (array.rank > 1 && CHANCE(25)) {
        Extent first = array.shape[0];
        array.shape[0] = array.shape[array.rank - 1];
        array.shape[array.rank - 1] = first;
    }
    if (!array.rank && CHANCE(60))
        array.shape[array.rank++] = any_extent(generator, 30);
    return array;
}

static const char *load_index(Generator *generator, Loop loop)
{
    Operand table = {fresh_name(generator, "p"),
                     generator->only_i64 ? TYPE_I64 : TYPE_I32,
                     1,
                     {loop.extent},
                     false};
    declare_argument(generator, "input", &table);
    return FORMAT("%s[%s]", table.name, loop.name);
}

static bool fits(Extent inner, Extent outer)
{
    return inner.extra <= outer.extra &&
           (inner.size == NO_SIZE || (inner.size == outer.size && inner.scale <= outer.scale));
}

static const char *straight_subscript(Generator *generator, Loop loop, Extent extent)
{
    int room = extent.extra - loop.extent.extra;
    if (loop.extent.scale == 1 && extent.scale == 2 && room >= loop.extent.extra && CHANCE(70))
        return FORMAT("2 * %s + %d", loop.name, BELOW(2));
    for (int i = 0; i < generator->depth; i++) {
        Loop tap = generator->loops[i];
        if (tap.extent.size == NO_SIZE && tap.extent.extra - 1 <= room && CHANCE(70))
            return FORMAT("%s + %s", loop.name, tap.name);
    }
    if (CHANCE(6))
        return FORMAT("%s - 1 - %s", extent_text(generator, extent), loop.name);
    if (CHANCE(4))
        return FORMAT("%s // %d", loop.name, 2 + BELOW(2));
    int offset = BELOW(room + 1);
    return offset ? FORMAT("%s + %d", loop.name, offset) : loop.name;
}

/* `used` has a bit for each loop that an earlier dimension took. */
static const char *make_subscript(Generator *generator, Extent extent, bool is_padded, int *used)
{
    const char *limit = extent_text(generator, extent);
    if (!generator->depth || CHANCE(4))
        return CHANCE(50) ? "0" : FORMAT("%s - 1", limit);
    int chosen = BELOW(generator->depth);
    for (int i = 0, start = chosen; i < generator->depth; i++) {
        int index = (start + i) % generator->depth;
        Extent range = generator->loops[index].extent;
        if (!(*used >> index & 1) && range.size == extent.size && fits(range, extent))
            chosen = index;
    }
    *used |= 1 << chosen;
    Loop loop = generator->loops[chosen];
    if (!is_padded && fits(loop.extent, extent) && CHANCE(80))
        return straight_subscript(generator, loop, extent);

    const char *other = generator->loops[BELOW(generator->depth)].name;
    const char *shifted = CHANCE(20) ? FORMAT("%s %c %s", loop.name, "+-"[BELOW(2)], other)
                                     : FORMAT("%s + %d", loop.name, BELOW(7) - 3);
    if (CHANCE(15))
        shifted = load_index(generator, loop);
    if (is_padded)
        return shifted;
    return CHANCE(70) ? FORMAT("(%s) %% %s", shifted, limit)
                      : FORMAT("whet.clamp(%s, 0, %s - 1)", shifted, limit);
}

static const char *make_element(Generator *generator, const Operand *array, bool is_padded)
{
    if (!array->rank)
        return FORMAT("%s.v", array->name);
    const char *text =
        is_padded ? FORMAT("whet.padded(%s, %d)", array->name, BELOW(3)) : array->name;
    const char *subscripts[MOST_RANK];
    int used = 0;
    for (int i = 0; i < array->rank; i++)
        subscripts[i] = make_subscript(generator, array->shape[i], is_padded, &used);
    if (array->rank == 2 && !is_padded && CHANCE(5)) {
        const char *row = extent_text(generator, array->shape[1]);
        return FORMAT("whet.view(%s, {%s * %s})[(%s) * %s + %s]", text,
                      extent_text(generator, array->shape[0]), row, subscripts[0], row,
                      subscripts[1]);
    }
    for (int i = 0; i < array->rank; i++)
        text = FORMAT("%s[%s]", text, subscripts[i]);
    return text;
}

static const char *make_load(Generator *generator)
{
    int count = generator->readable.count;
    if (!count || (count < 6 && CHANCE(35))) {
        Operand input = fitting_array(generator, "x", 45);
        declare_argument(generator, "input", &input);
        LIST_PUSH(generator->arena, generator->readable, input);
        return make_element(generator, &input, CHANCE(12));
    }
    /* The latest arrays are the likeliest to fit the loops, and to be temporaries. */
    Operand array = generator->readable.items[CHANCE(50) ? count - 1 : BELOW(count)];
    return make_element(generator, &array, CHANCE(12));
}

static const char *make_condition(Generator *generator, int depth)
{
    static const char *const relations[] = {"lt", "le", "gt", "ge", "eq", "ne"};
    const char *relation = PICK(generator->random, relations);
    if (depth && CHANCE(20)) {
        static const char *const joins[] = {"all", "any", "none"};
        const char *first = make_condition(generator, depth - 1);
        const char *second = make_condition(generator, depth - 1);
        return FORMAT("whet.%s(%s, %s)", PICK(generator->random, joins), first, second);
    }
    if (!generator->depth || CHANCE(45)) {
        const char *left = make_load(generator);
        return FORMAT("whet.%s(%s, %s)", relation, left, CHANCE(60) ? "1" : make_load(generator));
    }
    const char *counter = generator->loops[BELOW(generator->depth)].name;
    const char *const limits[] = {"1", "2", "n - 2", "m // 2",
                                  generator->loops[BELOW(generator->depth)].name};
    const char *limit = PICK(generator->random, limits);
    return FORMAT("whet.%s(%s%s, %s)", relation, counter, CHANCE(25) ? " % 3" : "", limit);
}

static const char *make_leaf(Generator *generator)
{
    if (generator->values.count && CHANCE(35))
        return generator->values.items[BELOW(generator->values.count)];
    if (CHANCE(6))
        return "c";
    if (!generator->depth || CHANCE(88))
        return make_load(generator);
    const char *counter = generator->loops[BELOW(generator->depth)].name;
    if (CHANCE(40))
        return FORMAT("weights[%s %% 4]", counter);
    return CHANCE(30) ? counter
                      : FORMAT("whet.cast(whet.%s, %s)", type_name(generator->type), counter);
}

static const char *make_value(Generator *generator, int depth)
{
    if (!depth || CHANCE(15))
        return make_leaf(generator);
    const char *left = make_value(generator, depth - 1);
    int choice = BELOW(20);
    if (choice < 2)
        return FORMAT("%d * %s", 2 + BELOW(2), left);
    if (choice < 3)
        return FORMAT(CHANCE(50) ? "whet.abs(%s)" : "(- %s)", left);
    if (choice < 5 && type_is_integer(generator->type)) {
        static const char *const endings[] = {"// 3", "% 5", "// 4", "% 8",
                                              "& 6",  "~ 5", "<< 2", ">> 1"};
        /* Lua shifts right without the sign. */
        const char *ending = endings[BELOW(COUNT_OF(endings) - generator->only_i64)];
        return FORMAT("(whet.cast(whet.%s, %s) %s)", type_name(generator->type), left, ending);
    }
    const char *right = make_value(generator, depth - 1);
    if (choice < 7)
        return FORMAT("whet.%s(%s, %s)", CHANCE(50) ? "min" : "max", left, right);
    if (choice < 9)
        return FORMAT("whet.select(%s, %s, %s)", make_condition(generator, 1), left, right);
    return FORMAT("(%s %c %s)", left, "++-*"[BELOW(4)], right);
}

typedef struct {
    int readable, values;
} Scope;

static Scope enter(Generator *generator)
{
    generator->indent++;
    return (Scope){generator->readable.count, generator->values.count};
}

static void leave(Generator *generator, Scope scope, const char *closing)
{
    generator->readable.count = scope.readable;
    generator->values.count = scope.values;
    generator->indent--;
    line(generator, "%s", closing);
}

static Scope open_loop(Generator *generator, Extent extent, bool is_whole)
{
    const char *name = fresh_name(generator, "i"), *first = "0";
    const char *end = extent_text(generator, extent);
    int choice = is_whole ? -1 : BELOW(14);
    Loop outer = generator->depth ? generator->loops[BELOW(generator->depth)] : (Loop){0};
    if (choice == 0 || choice == 1) {
        first = "1";
        end = choice ? FORMAT("%s - 1", end) : end;
    } else if (choice == 2 && outer.name) {
        first = outer.name;
    } else if (choice == 3 && outer.name) {
        end = fits(outer.extent, extent) ? FORMAT("%s + 1", outer.name)
                                         : FORMAT("whet.min(%s, %s)", outer.name, end);
    } else if (choice == 4 && outer.name) {
        first = CHANCE(50) ? FORMAT("%s %% %s", load_index(generator, outer), end) : first;
        end = FORMAT("%s %% (%s + 1)", load_index(generator, outer), end);
    }
    line(generator, "for %s in loop(\"%s\", %s, %s) do", name, name, first, end);
    generator->loops[generator->depth++] = (Loop){name, extent};
    return enter(generator);
}

static void close_loop(Generator *generator, Scope scope)
{
    generator->depth--;
    leave(generator, scope, "end");
}

static void write_update(Generator *generator, const char *element, int kind)
{
    const char *value = make_value(generator, 1 + BELOW(2));
    if (kind < 2)
        line(generator, "%s = whet.%s(%s, %s)", element, kind ? "max" : "min", element, value);
    else
        line(generator, "%s = %s %c %s", element, element, kind == 2 ? '-' : '+', value);
}

static void write_reduction(Generator *generator, const char *element, int kind, int loops)
{
    if (!loops || generator->depth >= MOST_LOOPS) {
        write_update(generator, element, kind);
        return;
    }
    Scope scope = open_loop(generator, any_extent(generator, 35), CHANCE(50));
    write_reduction(generator, element, kind, loops - 1);
    close_loop(generator, scope);
}

static void write_definition(Generator *generator, const Operand *array, const char *element)
{
    int choice = BELOW(10), kind = BELOW(10), loops = 1 + CHANCE(20);
    if (choice < 5) {
        line(generator, "%s = %s", element, make_value(generator, 1 + BELOW(3)));
    } else if (choice < 8) {
        if (!array->is_writable || CHANCE(40))
            line(generator, "%s = %s", element, CHANCE(70) ? "0" : make_value(generator, 1));
        write_reduction(generator, element, kind, loops);
    } else {
        const char *sum = fresh_name(generator, "s");
        line(generator, "local %s = whet.var(whet.%s, %d, \"%s\")", sum, type_name(array->type),
             BELOW(2), sum);
        write_reduction(generator, FORMAT("%s.v", sum), kind, loops);
        line(generator, "%s = %s.v + %s", element, sum, make_leaf(generator));
    }
}

static void write_producer(Generator *generator, const Operand *array);

static void write_temporary(Generator *generator, Operand array)
{
    array.name = fresh_name(generator, "t");
    array.is_writable = false;
    line(generator, "local %s = whet.array(\"%s\", whet.%s, %s)", array.name, array.name,
         type_name(array.type), shape_text(generator, &array));
    write_producer(generator, &array);
    array.is_writable = true;
    LIST_PUSH(generator->arena, generator->readable, array);
}

/* A nest that gives every element of the array a value. */
static void write_producer(Generator *generator, const Operand *array)
{
    Scope scopes[MOST_RANK];
    const char *counters[MOST_RANK],
        *element = array->rank ? array->name : FORMAT("%s.v", array->name);
    bool is_reversed = CHANCE(25);
    for (int i = 0; i < array->rank; i++) {
        int dimension = is_reversed ? array->rank - 1 - i : i;
        scopes[i] =
            open_loop(generator, array->shape[dimension], !array->is_writable || CHANCE(50));
        counters[dimension] = generator->loops[generator->depth - 1].name;
        if (generator->depth < 3 && CHANCE(7))
            write_temporary(generator, (Operand){.type = usual_type(generator),
                                                 .rank = 1,
                                                 .shape = {any_extent(generator, 60)}});
    }
    for (int i = 0; i < array->rank; i++)
        element = FORMAT("%s[%s]", element, counters[i]);
    write_definition(generator, array, element);
    for (int i = array->rank - 1; i >= 0; i--)
        close_loop(generator, scopes[i]);
}

static const char *make_target(Generator *generator)
{
    for (int attempt = 0; attempt < 3 && generator->readable.count; attempt++) {
        Operand array = generator->readable.items[BELOW(generator->readable.count)];
        if (array.is_writable)
            return make_element(generator, &array, false);
    }
    Operand array = fitting_array(generator, "a", 35);
    array.is_writable = true;
    declare_argument(generator, "inout", &array);
    LIST_PUSH(generator->arena, generator->readable, array);
    return make_element(generator, &array, false);
}

static void write_when(Generator *generator)
{
    line(generator, "whet.when(%s, function()", make_condition(generator, 1));
    Scope scope = enter(generator);
    write_statements(generator, 1);
    if (CHANCE(35)) {
        leave(generator, scope, "end, function()");
        scope = enter(generator);
        write_statements(generator, 1);
    }
    leave(generator, scope, "end)");
}

static void write_while(Generator *generator)
{
    const char *left = fresh_name(generator, "w");
    line(generator, "local %s = whet.var(whet.i32, whet.cast(whet.i32, %s) %% 4, \"%s\")", left,
         make_load(generator), left);
    line(generator, "whet.repeat_while(function() return whet.gt(%s.v, 0) end, function()", left);
    Scope scope = enter(generator);
    write_update(generator, make_target(generator), BELOW(10));
    line(generator, "%s.v = %s.v - 1", left, left);
    leave(generator, scope, "end)");
}

static void write_held_value(Generator *generator)
{
    const char *name = fresh_name(generator, "v"), *value = make_value(generator, 1);
    if (CHANCE(60)) {
        line(generator, "local %s = %s", name, value);
        LIST_PUSH(generator->arena, generator->values, name);
        return;
    }
    Operand variable = {.name = name, .type = usual_type(generator), .is_writable = true};
    line(generator, "local %s = whet.var(whet.%s, %s, \"%s\")", name, type_name(variable.type),
         value, name);
    LIST_PUSH(generator->arena, generator->readable, variable);
}

static void write_statements(Generator *generator, int count)
{
    for (int i = 0; i < count; i++) {
        if (CHANCE(generator->only_i64 ? 60 : 20))
            write_held_value(generator);
        int choice = BELOW(20);
        if (generator->depth < 3 && generator->indent < 6 && choice < 20 - 7 * generator->depth) {
            Scope scope = open_loop(generator, any_extent(generator, 15), false);
            write_statements(generator, 1 + CHANCE(30));
            close_loop(generator, scope);
            continue;
        }
        choice = BELOW(20);
        if (choice < 3 && generator->indent < 6) {
            write_when(generator);
        } else if (choice == 3) {
            write_while(generator);
        } else if (choice == 4) {
            const char *first = make_target(generator), *second = make_target(generator);
            line(generator, "local held = %s", first);
            line(generator, "%s = %s", first, second);
            line(generator, "%s = held", second);
        } else if (choice < 13) {
            write_update(generator, make_target(generator), BELOW(10));
        } else {
            const char *target = make_target(generator);
            line(generator, "%s = %s", target, make_value(generator, 1 + BELOW(2)));
        }
    }
}

/* Nests of one shape, each reading the one before: what fuse and compute_at are for. */
static void write_pipeline(Generator *generator)
{
    static const int ranks[] = {0, 1, 1, 2, 2, 2, 2, 2, 3};
    Operand array = {.rank = PICK(generator->random, ranks)};
    for (int i = 0; i < array.rank; i++)
        array.shape[i] = any_extent(generator, 10);
    for (int stages = CHANCE(45) ? 1 + CHANCE(25) : 0; stages; stages--) {
        Operand temporary = array;
        temporary.type = usual_type(generator);
        for (int i = 0; i < array.rank; i++)
            temporary.shape[i].extra += CHANCE(40) ? 2 : 0;
        write_temporary(generator, temporary);
    }
    for (int results = 1 + CHANCE(20); results; results--) {
        array.name = fresh_name(generator, "y");
        array.type = usual_type(generator);
        array.is_writable = CHANCE(30);
        declare_argument(generator, array.is_writable ? "inout" : "output", &array);
        if (array.is_writable && CHANCE(40))
            LIST_PUSH(generator->arena, generator->readable, array);
        write_producer(generator, &array);
        LIST_PUSH(generator->arena, generator->readable, array);
    }
}

const char *generate_kernel(Arena *arena, Random *random, bool only_i64)
{
    Generator *generator = &(Generator){.arena = arena,
                                        .random = random,
                                        .only_i64 = only_i64,
                                        .declarations = {.arena = arena},
                                        .body = {.arena = arena},
                                        .indent = 1};
    generator->type = any_type(generator);
    bool has_pipeline = CHANCE(65);
    if (has_pipeline)
        write_pipeline(generator);
    if (!has_pipeline || only_i64 || CHANCE(15))
        write_statements(generator, 1 + CHANCE(30));
    const char *type = type_name(generator->type);
    return FORMAT("local whet = require \"whet\"\n"
                  "local loop = whet.loop\n"
                  "local k = whet.kernel \"random\"\n"
                  "local n, m, l = k:size(\"n\", 9), k:size(\"m\", 7), k:size(\"l\", 5)\n"
                  "local c = k:scalar(\"c\", whet.%s, 2)\n"
                  "local weights = whet.constant(\"weights\", whet.%s, {3, 1, 0, 2})\n"
                  "k:output(\"spare\", whet.%s, {1})\n"
                  "%sk:algorithm(function()\n%send)\n",
                  type, type, type, text_string(&generator->declarations),
                  text_string(&generator->body));
}
