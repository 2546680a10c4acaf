#include "autotune/export/export.h"

#include "autotune/export/building.h"
#include "autotune/export/fortran.h"
#include "autotune/export/naming.h"
#include "autotune/export/source.h"
#include "autotune/export/validate.h"
#include "backends/system/files.h"

static void add_file(Export *export, const char *stem, const char *ending, const char *text)
{
    LIST_PUSH(&export->arena, export->files,
              (ExportFile){arena_format(&export->arena, "%s%s", stem, ending), text});
}

/* With no valid variant there is no winner, and what is exported in its place is validated. */
static bool tune_part(const ExportPart *part, Database *database, const TuneOptions *options)
{
    Variants variants;
    History history = {0};
    bool tuned = variants_open(&variants, &part->setup, part->setup.sizes) &&
                 tune(&variants, database, options, &history);
    history_release(&history);
    variants_close(&variants);
    *options->progress = (TuneProgress){0};
    return tuned;
}

static bool choose_for_part(Export *export, ExportPart *part, Database *database)
{
    const ExportOptions *options = &export->options;
    if (options->plain)
        return versions_plain(&part->versions, &export->arena, &part->setup);
    return (!options->tuning || part->only_built || tune_part(part, database, options->tuning)) &&
           versions_choose(&part->versions, &export->arena, &part->setup, database);
}

static bool choose_versions(Export *export, ExportKernel *kernel, Database *database)
{
    for (int i = 0; i < kernel->parts.count; i++) {
        ExportPart *part = &kernel->parts.items[i];
        if (!choose_for_part(export, part, database))
            return false;
        const Version *general = &part->versions.items[part->versions.count - 1];
        kernel->unit = general->unit;
        kernel->kernel = general->program->kernel;
    }
    return true;
}

static ExportStatus add_sources(Export *export, ExportKernel *kernel)
{
    Arena *arena = &export->arena;
    kernel->declarations = source_declaration(arena, kernel);
    if (kernel->chooser)
        add_file(export, kernel->chooser, "", source_chooser(export, kernel));
    ExportStatus status = EXPORT_DONE;
    for (int i = 0; i < kernel->parts.count && status == EXPORT_DONE; i++) {
        ExportPart *part = &kernel->parts.items[i];
        PartSource source = source_of_part(export, kernel, part);
        add_file(export, part->file, "", source.text);
        if (source.device_source)
            add_file(export, kernel->stem, arena_format(arena, ".%s", source.device_extension),
                     source.device_source);
        status = validate_part(arena, part, source.whole);
    }
    return status;
}

static bool write_files(Export *export, const char *folder, Diagnostic *diagnostic)
{
    bool written = folder_make(folder, diagnostic);
    for (int i = 0; written && i < export->files.count; i++) {
        const ExportFile *file = &export->files.items[i];
        written = file_write_text(arena_format(&export->arena, "%s/%s", folder, file->name),
                                  file->text, diagnostic);
    }
    return written;
}

ExportStatus export_library(Export *export, const Setup *setups, int count, Database *database,
                            const char *folder)
{
    if (!naming_lay_out(export, setups, count))
        return EXPORT_FAILED;
    for (int i = 0; i < count; i++)
        if (!choose_versions(export, &export->kernels.items[i], database))
            return EXPORT_FAILED;

    /* The header is listed first, and needs the declarations that come with the sources. */
    add_file(export, export->name, ".h", NULL);
    for (int i = 0; i < count; i++) {
        ExportStatus status = add_sources(export, &export->kernels.items[i]);
        if (status != EXPORT_DONE)
            return status;
    }
    export->files.items[0].text = source_header(export);
    add_file(export, export->module, "", fortran_of_library(export));
    export->build = building_command(export);
    add_file(export, export->name, ".cmake", building_cmake_target(export));
    const char *project = building_cmake_project(export, folder);
    if (project)
        add_file(export, "CMakeLists", ".txt", project);
    return write_files(export, folder, setups->diagnostic) ? EXPORT_DONE : EXPORT_FAILED;
}

void export_release(Export *export)
{
    for (int i = 0; i < export->kernels.count; i++)
        for (int k = 0; k < export->kernels.items[i].parts.count; k++)
            versions_release(export->kernels.items[i].parts.items[k].versions);
    arena_release(&export->arena);
}
