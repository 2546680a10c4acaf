/* Generated code keeps the author's names, unless a language or a header has a claim on them. */
#include "core/print/printer.h"

#include <ctype.h>
#include <string.h>

static const char reserved_words[] =
    " alignas alignof and and_eq asm auto bitand bitor bool break "
    "case catch char class compl concept const"
    " const_cast consteval constexpr constinit continue decltype "
    "default delete do double dynamic_cast"
    " else enum explicit export extern false float for friend "
    "goto if inline int long mutable namespace new"
    " noexcept not not_eq nullptr operator or or_eq private "
    "protected public register reinterpret_cast"
    " requires restrict return short signed sizeof static "
    "static_assert static_cast struct switch template"
    " this thread_local throw true try typedef typeid typename "
    "typeof union unsigned using virtual void"
    " volatile while xor xor_eq global local constant kernel "
    "generic read_only write_only read_write uniform pipe"
    " half quad complex imaginary uchar ushort uint ulong barrier "
    "select shuffle2 blockIdx threadIdx blockDim"
    " gridDim warpSize atomicAdd atomicCAS linux unix i386 errno "
    "assert stdin stdout stderr main free fabs"
    " fabsf status checked thread_count thread_number "
    "allocate_scratch free_scratch finish_streaming prefetch_line math_errhandling"
    " hls CONVERT SHUFFLE NULL NAN INFINITY EOF BUFSIZ MAXFLOAT ";

static const char *const reserved_prefixes[] = {
    "load_",   "store_", "stream_", "broadcast_", "select_", "atomic_", "convert_", "floor_divide_",
    "modulo_", "get_",   "vload",   "vstore",     "make_",   "min_i",   "min_u",    "min_f",
    "max_i",   "max_u",  "max_f",   "abs_i",      "cl_",     "CL_",     "CLK_",     "M_",
    "FP_",     "FLT_",   "DBL_",    "INT",        "UINT",    "HUGE",    "EXIT_",    "RAND_",
    "SIZE_",   "CHAR_",  "LONG_",   "whet_",      "WHET_",   "_"};

/* Such as float4 and f32x8. */
static bool is_vector_type(const char *name)
{
    static const char *const stems[] = {"char", "uchar", "short", "ushort", "int",   "uint",
                                        "long", "ulong", "half",  "float",  "double"};
    size_t letters = strcspn(name, "0123456789");
    const char *rest = name + letters + strspn(name + letters, "0123456789");
    if (letters == 1 && strchr("fiu", name[0]) && *rest == 'x')
        return true;
    for (int i = 0; !*rest && i < COUNT_OF(stems); i++)
        if (strlen(stems[i]) == letters && !strncmp(name, stems[i], letters))
            return true;
    return false;
}

bool print_is_reserved(Arena *arena, const char *name)
{
    for (int i = 0; i < MATH_COUNT; i++) {
        size_t stem = strlen(math_name((MathFunction)i));
        if (!strncmp(name, math_name((MathFunction)i), stem) &&
            (!name[stem] || !strcmp(name + stem, "f")))
            return true;
    }
    return strstr(reserved_words, arena_format(arena, " %s ", name)) || is_vector_type(name);
}

/* Any header may have a type whose name ends so. A kernel keeps such a name, as magic_per_t does:
 * a clash there fails the build, and hides nothing. */
static bool is_unfit_for_variable(Arena *arena, const char *name)
{
    size_t length = strlen(name);
    return print_is_reserved(arena, name) || (length > 2 && !strcmp(name + length - 2, "_t"));
}

static const char *as_identifier(Arena *arena, const char *wish)
{
    char *name = arena_format(arena, "%s", wish);
    for (char *letter = name; *letter; letter++)
        if ((unsigned char)*letter > 127 || !isalnum((unsigned char)*letter))
            *letter = '_';
    bool clashes = !*name || isdigit((unsigned char)*name);
    for (int i = 0; i < COUNT_OF(reserved_prefixes); i++)
        clashes |= !strncmp(name, reserved_prefixes[i], strlen(reserved_prefixes[i]));
    return clashes ? arena_format(arena, "v%s%s", *name == '_' ? "" : "_", name) : name;
}

static bool is_taken(const Printer *printer, const char *name)
{
    return scope_has(&printer->scope, name) || is_unfit_for_variable(&printer->unit->arena, name);
}

const char *printer_declare(Printer *printer, const void *object, const char *wish, bool numbered)
{
    Arena *arena = &printer->unit->arena;
    const char *stem = as_identifier(arena, wish), *name = stem;
    int number = scope_last_number(&printer->scope, stem);
    bool needs_joint =
        isdigit((unsigned char)stem[strlen(stem) - 1]) || is_unfit_for_variable(arena, stem);
    for (; numbered || is_taken(printer, name); numbered = false)
        name = arena_format(arena, "%s%s%d", stem, needs_joint ? "_" : "", ++number);
    scope_add(&printer->scope, name, stem, number);
    map_put(&printer->names, object, name);
    return name;
}

Printer printer_new(Unit *unit, const Kernel *kernel, const Program *program, NameList *definitions)
{
    Printer printer = {.unit = unit,
                       .kernel = kernel,
                       .program = program,
                       .definitions = definitions,
                       .dialect = program ? dialect_for(program->target) : dialect_of(LANGUAGE_C),
                       .budget = MOST_NODES_IN_A_STATEMENT,
                       .text = {.arena = &unit->arena},
                       .scope = scope_new(&unit->arena),
                       .names = {.arena = &unit->arena}};
    for (int i = 0; i < kernel->arguments.count; i++) {
        const Argument *argument = &kernel->arguments.items[i];
        const void *object = argument->array ? (const void *)argument->array : argument->symbol;
        UNIT_PUSH(unit, printer.argument_names,
                  printer_declare(&printer, object, argument->name, false));
    }
    return printer;
}

const char *printer_symbol(Printer *printer, const Symbol *symbol)
{
    const char *name = map_get(&printer->names, symbol);
    return name ? name : print_counter_name(printer->unit, symbol);
}

/* Lowering has its own copies of the arguments' arrays, with the sizes put in. */
const char *printer_array(Printer *printer, const Array *array)
{
    for (int i = 0; array->kind <= ARRAY_INOUT && i < printer->kernel->arguments.count; i++) {
        const Array *argument = printer->kernel->arguments.items[i].array;
        if (argument && !strcmp(argument->name, array->name))
            return printer->argument_names.items[i];
    }
    return map_get(&printer->names, array);
}

NameList print_argument_names(Unit *unit, const Kernel *kernel)
{
    return printer_new(unit, kernel, NULL, NULL).argument_names;
}

/* No name of the author's starts with an underscore once it is printed. */
const char *print_counter_name(Unit *unit, const Symbol *counter)
{
    return arena_format(&unit->arena, "_%c%d",
                        islower((unsigned char)counter->stem[0]) ? counter->stem[0] : 'i',
                        counter->id);
}
