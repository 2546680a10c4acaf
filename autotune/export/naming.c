#include "autotune/export/naming.h"

#include "backends/system/library.h"
#include "core/print/print.h"
#include "core/schedule/edit.h"

#include <ctype.h>
#include <string.h>

enum { LONGEST_NAME = 40 }; /* of a library or a suffix, which become parts of Fortran's names */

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
                       .function = arena_format(arena, "%s%s", kernel->function, mark),
                       .file = arena_format(arena, "%s%s.c", kernel->stem, mark)};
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

static bool claim(Arena *arena, NameList *taken, const char *name, const Setup *setup)
{
    if (name_list_has(*taken, name))
        return diagnose(setup->diagnostic, setup->kernel->position,
                        "two kernels of this library would be '%s'; give each kernel once, and "
                        "with a name and a file name of its own",
                        name);
    LIST_PUSH(arena, *taken, name);
    return true;
}

static bool claim_names(Arena *arena, NameList *taken, const ExportKernel *kernel)
{
    const Setup *setup = kernel->setup;
    bool claimed = check_function(arena, setup, kernel->function) &&
                   (!kernel->chooser || (claim(arena, taken, kernel->function, setup) &&
                                         claim(arena, taken, kernel->chooser, setup)));
    for (int i = 0; claimed && i < kernel->parts.count; i++)
        claimed = claim(arena, taken, kernel->parts.items[i].function, setup) &&
                  claim(arena, taken, kernel->parts.items[i].file, setup);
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
    NameList taken = {0};
    for (int i = 0; i < count; i++) {
        LIST_PUSH(arena, export->kernels, lay_out_kernel(export, &setups[i], sets));
        if (!claim_names(arena, &taken, &export->kernels.items[i]))
            return false;
    }
    export->name = options->name ? options->name
                   : count > 1   ? "kernels"
                                 : export->kernels.items[0].function;
    return true;
}
