#include "autotune/export/naming.h"

#include "core/base/library.h"
#include "core/print/fortran/fortran.h"

#include <ctype.h>
#include <string.h>

enum { LONGEST_NAME = 40 }; /* of a library or a suffix, which become parts of Fortran's names */
enum { LIBRARY_NAMES = 2 }; /* its module and that module's file, which are claimed first */

/* As CMake's MAKE_C_IDENTIFIER, so that a build knows the files before they exist. */
static const char *as_identifier(Arena *arena, const char *text, size_t length)
{
    char *name =
        arena_format(arena, "%s%.*s", isdigit((unsigned char)*text) ? "_" : "", (int)length, text);
    for (char *byte = name; *byte; byte++)
        if (!isalnum((unsigned char)*byte))
            *byte = '_';
    return name;
}

static bool check_option(Arena *arena, const char *option, const char *value, const char *start,
                         Diagnostic *diagnostic)
{
    const char *name = arena_format(arena, "%s%s", start, value ? value : "a");
    if (!value || (isalpha((unsigned char)*name) && strlen(value) <= LONGEST_NAME &&
                   strcmp(name, as_identifier(arena, name, strlen(name))) == 0))
        return true;
    return diagnose(diagnostic, NO_POSITION,
                    "%s cannot be '%s'; give up to %d letters, digits and underscores%s", option,
                    value, LONGEST_NAME, *start ? "" : ", the first a letter");
}

/* A function called `exp` would build, and take the place of the real one in the user's program. */
static bool check_function(Arena *arena, const Setup *setup, const char *function)
{
    bool taken = print_is_reserved(arena, function) || library_of_c_has(function);
    return !taken ||
           diagnose(setup->diagnostic, setup->kernel->position,
                    "C or its library already has a '%s'; give the kernel another name, or add "
                    "--suffix",
                    function);
}

static const char *file_stem(Arena *arena, const char *kernel)
{
    const char *name = basename(kernel);
    size_t length = strlen(name);
    return as_identifier(
        arena, name, length > 4 && strcmp(name + length - 4, ".lua") == 0 ? length - 4 : length);
}

static void add_part(Arena *arena, ExportKernel *kernel, const InstructionSet *set)
{
    const char *mark = kernel->chooser ? arena_format(arena, "_%s", set->name) : "";
    ExportPart part = {.setup = *kernel->setup,
                       .set = set,
                       .function = arena_format(arena, "%s%s", kernel->function, mark)};
    part.file = arena_format(arena, "%s%s.%s", kernel->stem, mark,
                             export_part_is_fortran(&part) ? "f90" : "c");
    if (set) {
        part.only_built = !instruction_set_runs(set, &part.setup.device);
        part.flags = instruction_set_flags(arena, set);
        instruction_set_apply(set, &part.setup.device);
    }
    LIST_PUSH(arena, kernel->parts, part);
}

static ExportKernel lay_out_kernel(Export *export, const Setup *setup, InstructionSets sets)
{
    Arena *arena = &export->arena;
    const ExportOptions *options = &export->options;
    const char *suffix = options->suffix ? options->suffix : options->plain ? "_plain" : "";
    ExportKernel kernel = {.setup = setup,
                           .function = arena_format(arena, "%s%s", setup->kernel->name, suffix)};
    kernel.stem = options->name
                      ? arena_format(arena, "%s%s", file_stem(arena, setup->options.kernel), suffix)
                      : kernel.function;
    if (sets.count > 1)
        kernel.chooser = arena_format(arena, "%s.c", kernel.stem);
    for (int i = 0; i < sets.count; i++)
        add_part(arena, &kernel, sets.items[i]);
    if (!sets.count)
        add_part(arena, &kernel, NULL);
    return kernel;
}

/* Fortran ignores case, and so do some file systems. */
static bool claim(Arena *arena, NameList *taken, const char *name, const Setup *setup)
{
    for (int i = 0; i < taken->count; i++)
        if (!strcasecmp(taken->items[i], name))
            return diagnose(setup->diagnostic, setup->kernel->position,
                            "two %s of this library would be '%s'; give each kernel once, and "
                            "with a name and a file name of its own",
                            i < LIBRARY_NAMES ? "parts" : "kernels", name);
    LIST_PUSH(arena, *taken, name);
    return true;
}

/* A file is claimed as the object that it becomes. */
static const char *object_of(Arena *arena, const char *file)
{
    return arena_format(arena, "%.*s.o", (int)strcspn(file, "."), file);
}

static bool claim_names(Arena *arena, NameList *taken, const ExportKernel *kernel)
{
    const Setup *setup = kernel->setup;
    const char *function = fortran_identifier(arena, kernel->function);
    bool claimed = check_function(arena, setup, kernel->function) &&
                   claim(arena, taken, function, setup) &&
                   claim(arena, taken, arena_format(arena, "run_%s", function), setup) &&
                   claim(arena, taken, arena_format(arena, "%s.o", kernel->stem), setup);
    for (int i = 0; claimed && kernel->chooser && i < kernel->parts.count; i++)
        claimed = claim(arena, taken, kernel->parts.items[i].function, setup) &&
                  claim(arena, taken, object_of(arena, kernel->parts.items[i].file), setup);
    return claimed;
}

bool naming_lay_out(Export *export, const Setup *setups, int count)
{
    Arena *arena = &export->arena;
    const ExportOptions *options = &export->options;
    Diagnostic *diagnostic = setups->diagnostic;
    InstructionSets sets = {0};
    if (!check_option(arena, "--name", options->name, "", diagnostic) ||
        !check_option(arena, "--suffix", options->suffix, "a", diagnostic) ||
        (options->instruction_sets &&
         !instruction_sets_parse(arena, &setups->device, options->instruction_sets, &sets,
                                 diagnostic)))
        return false;
    for (int i = 0; i < count; i++)
        LIST_PUSH(arena, export->kernels, lay_out_kernel(export, &setups[i], sets));
    export->name = options->name ? options->name
                   : count > 1   ? "kernels"
                                 : export->kernels.items[0].function;
    export->module = arena_format(arena, "%s_module.f90", export->name);
    NameList taken = {0};
    LIST_PUSH(arena, taken, arena_format(arena, "%s_module", export->name));
    LIST_PUSH(arena, taken, object_of(arena, export->module));
    for (int i = 0; i < count; i++)
        if (!claim_names(arena, &taken, &export->kernels.items[i]))
            return false;
    return true;
}
