/* Fortran ignores case, and a variable hides the intrinsic of its name. */
#include "core/base/letters.h"
#include "core/print/fortran/writer.h"

#include <ctype.h>
#include <string.h>

enum { LONGEST_STEM = 50 }; /* of Fortran's 63, leaving room for numbers and endings */

static const char reserved_words[] =
    " abs acos aint anint asin atan atan2 ble blt cos cosh erf exp exponent fraction huge iand"
    " ibset ieor int ior log log10 max merge min mod modulo not present real reshape shifta shiftl"
    " shiftr sin sinh sqrt tan tanh transfer i8 i16 i32 i64 f32 f64 status stat threads loops"
    " general error_unit omp_lib iso_c_binding iso_fortran_env ";

static const char *const reserved_prefixes[] = {"whet_", "omp_",    "version_", "c_int", "c_loc",
                                                "c_ptr", "c_float", "c_double", "loops_"};

static const char *as_stem(Arena *arena, const char *wish)
{
    bool clashes = !isalpha((unsigned char)*wish) || (unsigned char)*wish > 127;
    for (int i = 0; i < COUNT_OF(reserved_prefixes); i++)
        clashes |= !strncasecmp(wish, reserved_prefixes[i], strlen(reserved_prefixes[i]));
    char *stem = arena_format(arena, "%s%.*s",
                              !clashes       ? ""
                              : *wish == '_' ? "v"
                                             : "v_",
                              LONGEST_STEM, wish);
    for (char *letter = stem; *letter; letter++)
        if ((unsigned char)*letter > 127 || !isalnum((unsigned char)*letter))
            *letter = '_';
    return stem;
}

static bool is_reserved(Arena *arena, const char *name)
{
    return strcasestr(reserved_words, arena_format(arena, " %s ", name));
}

const char *fortran_identifier(Arena *arena, const char *name)
{
    const char *stem = as_stem(arena, name);
    return is_reserved(arena, stem) ? arena_format(arena, "%s_0", stem) : stem;
}

static bool is_free(const Writer *writer, Variable wanted)
{
    const char *key = letters_lower(&writer->unit->arena, wanted.name);
    if (scope_has(&writer->scope, key))
        return false;
    const Variable *old = map_get(&writer->variables_by_name, key);
    if (!old)
        return !is_reserved(&writer->unit->arena, wanted.name);
    return wanted.type && !strcmp(old->type, wanted.type) && !strcmp(old->bounds, wanted.bounds) &&
           !strcmp(old->name, wanted.name);
}

const char *writer_name(Writer *writer, const void *object, const char *wish, bool numbered,
                        const char *type, const char *bounds)
{
    Arena *arena = &writer->unit->arena;
    const char *stem = as_stem(arena, wish);
    int number = scope_last_number(&writer->scope, stem);
    bool needs_joint = isdigit((unsigned char)stem[strlen(stem) - 1]) || is_reserved(arena, stem);
    Variable variable = {stem, type, bounds};
    for (; numbered || !is_free(writer, variable); numbered = false)
        variable.name = arena_format(arena, "%s%s%d", stem, needs_joint ? "_" : "", ++number);
    const char *key = letters_lower(&writer->unit->arena, variable.name);
    scope_add(&writer->scope, key, stem, number);
    if (type && !map_get(&writer->variables_by_name, key)) {
        LIST_PUSH(arena, writer->variables, variable);
        map_put(&writer->variables_by_name, key, arena_copy(arena, &variable, sizeof variable));
    }
    if (object)
        map_put(&writer->names, object, variable.name);
    return variable.name;
}

Writer writer_new(Unit *unit, const Kernel *kernel, const Program *program, const char *procedure)
{
    Arena *arena = &unit->arena;
    Writer writer = {.unit = unit,
                     .kernel = kernel,
                     .program = program,
                     .text = {.arena = arena},
                     .indent = 1,
                     .scope = scope_new(arena),
                     .variables_by_name = {.arena = arena, .by_text = true},
                     .names = {.arena = arena},
                     .shapes = {.arena = arena},
                     .threads = {.arena = arena},
                     .thread = "0"};
    scope_add(&writer.scope, letters_lower(arena, procedure), procedure, -1);
    for (int i = 0; i < kernel->arguments.count; i++) {
        const Argument *argument = &kernel->arguments.items[i];
        LIST_PUSH(arena, writer.argument_names,
                  writer_name(&writer, argument->symbol, argument->name, false, NULL, NULL));
    }
    if (program)
        writer_find_shapes(&writer);
    return writer;
}

/* Lowering has its own copies of the arguments' arrays, with the sizes put in. */
const char *writer_array(const Writer *writer, const Array *array)
{
    array = array_storage(array);
    for (int i = 0; array->kind <= ARRAY_INOUT && i < writer->kernel->arguments.count; i++)
        if (!strcmp(writer->kernel->arguments.items[i].name, array->name))
            return writer->argument_names.items[i];
    return map_get(&writer->names, array);
}
