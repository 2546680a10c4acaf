#include "autotune/export/fortran.h"

#include "autotune/export/comments.h"
#include "core/print/fortran/fortran.h"

static const char *module_of_versions(Arena *arena, const ExportPart *part)
{
    int count = part->versions.count;
    const Version *versions = part->versions.items;
    if (count == 1)
        return print_program(versions->unit, versions->program, part->function).code;
    Source *sources = ARENA_NEW(arena, Source, count + 1);
    const Program **programs = ARENA_NEW(arena, const Program *, count);
    const char **names = ARENA_NEW(arena, const char *, count);
    for (int i = 0; i < count; i++) {
        programs[i] = versions[i].program;
        names[i] = versions[i].sizes ? arena_format(arena, "version_%d", i + 1) : "general";
        sources[i + 1] = fortran_function(versions[i].unit, programs[i], names[i], NULL);
    }
    sources[0] =
        fortran_dispatcher(versions[count - 1].unit, part->function, programs, names, count);
    return fortran_module(arena, part->function, sources, count + 1);
}

const char *fortran_of_part(Arena *arena, const ExportPart *part)
{
    return arena_format(arena, "%s%s", comment_in_fortran(arena, comment_on_part(arena, part)),
                        module_of_versions(arena, part));
}

const char *fortran_of_library(Export *export)
{
    Arena *arena = &export->arena;
    FortranEntry *entries = ARENA_NEW(arena, FortranEntry, export->kernels.count);
    for (int i = 0; i < export->kernels.count; i++) {
        const ExportKernel *kernel = &export->kernels.items[i];
        entries[i] = (FortranEntry){kernel->unit, kernel->kernel, kernel->function};
    }
    NameList comment = comment_on_library(export);
    LIST_PUSH(arena, comment, "");
    LIST_PUSH(arena, comment,
              "Each function has a subroutine run_NAME, which takes default integers for sizes. It "
              "gives the result in `stat`, or without that, stops the program on a failure.");
    return arena_format(arena, "%s%s", comment_in_fortran(arena, comment),
                        fortran_bindings(arena, export->name, entries, export->kernels.count));
}
