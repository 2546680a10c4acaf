#include "autotune/export/export.h"

#include "autotune/export/awkward.h"
#include "autotune/export/library.h"
#include "autotune/measure/targets.h"
#include "autotune/tuning/workload.h"
#include "backends/system/files.h"

#include <dlfcn.h>
#include <gnu/lib-names.h>

typedef struct {
    Export *export;
    const Setup *setup;
    Device host; /* builds and runs the library, which may drive another device */
    LIST(const Code *) codes;
} Validator;

static bool prepare(Validator *validator, const Library *library)
{
    const Setup *setup = validator->setup;
    Arena *arena = &validator->export->arena;
    if (!target_find("cpu", setup->options.threads, &validator->host, setup->diagnostic))
        return false;
    if (validator->host.compiler_count == 0)
        return diagnose(setup->diagnostic, NO_POSITION, "%s", validator->host.missing.text);

    /* The user may build it with either compiler; a launcher is too plain for that to matter. */
    int count = library->device_source ? 1 : validator->host.compiler_count;
    for (int i = 0; i < count; i++)
        LIST_PUSH(arena, validator->codes,
                  code_from_c(arena, &validator->host, setup->kernel, library->whole,
                              setup->kernel->name, validator->host.compilers[i].name,
                              library->flags));
    return true;
}

static ExportStatus check_codes(Validator *validator, Workload *workload)
{
    const Setup *setup = validator->setup;
    Outcome outcomes[LIMIT_COMPILERS];
    if (!workload_start(workload, &validator->host, setup->options.watch) ||
        !tester_build(workload->tester, validator->codes.items, validator->codes.count, outcomes,
                      setup->diagnostic))
        return EXPORT_FAILED;
    for (int i = 0; i < validator->codes.count; i++) {
        const Code *code = validator->codes.items[i];
        Outcome *outcome = &outcomes[i];
        if (outcome->status == STATUS_OK &&
            !tester_check(workload->tester, code, outcome, setup->diagnostic))
            return EXPORT_FAILED;
        if (outcome->status != STATUS_OK) {
            diagnose(setup->diagnostic, setup->kernel->position,
                     "nothing is exported, as the code is `%s` with %s at %s: %s",
                     status_name(outcome->status), code->compiler,
                     sizes_words(&validator->export->arena, setup->kernel, workload->sizes),
                     outcome->message);
            return EXPORT_INVALID;
        }
    }
    return EXPORT_WRITTEN;
}

/* An algorithm need not make sense at every awkward size: a stencil may want a few points. */
static ExportStatus validate_at(Validator *validator, const int64_t *sizes, bool awkward)
{
    const Setup *setup = validator->setup;
    Export *export = validator->export;
    Workload workload;
    ExportStatus status = EXPORT_FAILED;
    const char *folder = sizes == setup->sizes ? setup->options.data : NULL;
    if (workload_open(&workload, setup, sizes, folder) && workload_expect(&workload)) {
        status = check_codes(validator, &workload);
        LIST_PUSH(&export->arena, export->validated, sizes);
    } else if (awkward) {
        *setup->diagnostic = (Diagnostic){0};
        status = EXPORT_WRITTEN;
        LIST_PUSH(&export->arena, export->skipped, sizes);
    }
    workload_close(&workload);
    return setup_continues(setup, "validating") ? status : EXPORT_FAILED;
}

static ExportStatus validate(Export *export, const Setup *setup, const Library *library)
{
    Validator validator = {.export = export, .setup = setup};
    if (!prepare(&validator, library))
        return EXPORT_FAILED;

    SizesList sizes = {0};
    const Version *version = export->versions.items;
    for (; version->sizes; version++)
        sizes_add(&export->arena, setup->kernel, &sizes, version->sizes);
    if (sizes.count == 0)
        sizes_add(&export->arena, setup->kernel, &sizes, setup->sizes);
    int usual = sizes.count;
    awkward_add_sizes(&export->arena, setup->kernel, version->knobs, &sizes);

    ExportStatus status = EXPORT_WRITTEN;
    for (int i = 0; i < sizes.count && status == EXPORT_WRITTEN; i++)
        status = validate_at(&validator, sizes.items[i], i >= usual);
    return status;
}

static void add_file(Export *export, const char *stem, const char *extension, const char *text)
{
    LIST_PUSH(&export->arena, export->files,
              (ExportFile){arena_format(&export->arena, "%s.%s", stem, extension), text});
}

/* A function called `exp` would build, and take the place of the real one in the user's program. */
static bool check_name(Arena *arena, const Setup *setup)
{
    void *libraries = dlopen(LIBM_SO, RTLD_LAZY);
    bool taken = print_is_reserved(arena, setup->kernel->name) ||
                 (libraries && dlsym(libraries, setup->kernel->name));
    if (libraries)
        dlclose(libraries);
    return !taken || diagnose(setup->diagnostic, setup->kernel->position,
                              "C or its library already has a '%s'; give the kernel another name",
                              setup->kernel->name);
}

ExportStatus export_kernel(Export *export, const Setup *setup, Database *database,
                           const char *folder)
{
    if (!check_name(&export->arena, setup) ||
        !versions_choose(&export->versions, &export->arena, setup, database))
        return EXPORT_FAILED;
    Library library = library_write(&export->arena, setup, export->versions);
    ExportStatus status = validate(export, setup, &library);
    if (status != EXPORT_WRITTEN)
        return status;

    const char *stem = arena_format(&export->arena, "%s/%s", folder, setup->kernel->name);
    export->build = library.build;
    add_file(export, stem, "h", library.header);
    add_file(export, stem, "c", library.source);
    if (library.device_source)
        add_file(export, stem, library.device_extension, library.device_source);
    bool written = folder_make(folder, setup->diagnostic);
    for (int i = 0; written && i < export->files.count; i++)
        written = file_write_text(export->files.items[i].path, export->files.items[i].text,
                                  setup->diagnostic);
    return written ? EXPORT_WRITTEN : EXPORT_FAILED;
}

void export_release(Export *export)
{
    versions_release(export->versions);
    arena_release(&export->arena);
}
