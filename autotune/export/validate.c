#include "autotune/export/validate.h"

#include "autotune/export/awkward.h"
#include "autotune/measure/targets.h"
#include "autotune/tuning/workload.h"

typedef struct {
    Arena *arena;
    ExportPart *part;
    const Setup *setup;
    Device host; /* builds and runs the library, which may drive another device */
    LIST(const Code *) codes;
} Validator;

static bool prepare(Validator *validator, const char *text)
{
    const Setup *setup = validator->setup;
    const ExportPart *part = validator->part;
    Arena *arena = validator->arena;
    if (!target_find("cpu", setup->options.threads, &validator->host, setup->diagnostic))
        return false;
    if (validator->host.compiler_count == 0)
        return diagnose(setup->diagnostic, NO_POSITION, "%s", validator->host.missing.text);

    if (export_part_is_fortran(part)) {
        LIST_PUSH(arena, validator->codes,
                  code_from_fortran(arena, &validator->host, setup->kernel, text, part->function,
                                    part->flags));
        return true;
    }

    /* The user may build it with either compiler; a launcher is too plain for that to matter. */
    int count = setup->device.target.family != FAMILY_CPU ? 1 : validator->host.compiler_count;
    for (int i = 0; i < count; i++)
        LIST_PUSH(arena, validator->codes,
                  code_from_c(arena, &validator->host, setup->kernel, text, part->function,
                              validator->host.compilers[i].name, part->flags));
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
        if (outcome->status == STATUS_OK && !validator->part->only_built &&
            !tester_check(workload->tester, code, outcome, setup->diagnostic))
            return EXPORT_FAILED;
        if (outcome->status != STATUS_OK) {
            diagnose(setup->diagnostic, setup->kernel->position,
                     "nothing is exported, as %s is `%s` with %s at %s: %s", validator->part->file,
                     status_name(outcome->status), code->compiler,
                     sizes_words(validator->arena, setup->kernel, workload->sizes),
                     outcome->message);
            return EXPORT_INVALID;
        }
    }
    return EXPORT_DONE;
}

/* An algorithm need not make sense at every awkward size: a stencil may want a few points. */
static ExportStatus validate_at(Validator *validator, const int64_t *sizes, bool awkward)
{
    const Setup *setup = validator->setup;
    ExportPart *part = validator->part;
    Workload workload;
    ExportStatus status = EXPORT_FAILED;
    const char *folder = sizes == setup->sizes ? setup->options.data : NULL;
    if (workload_open(&workload, setup, sizes, folder) && workload_expect(&workload)) {
        status = check_codes(validator, &workload);
        if (!part->only_built)
            LIST_PUSH(validator->arena, part->validated, sizes);
    } else if (awkward) {
        *setup->diagnostic = (Diagnostic){0};
        status = EXPORT_DONE;
        LIST_PUSH(validator->arena, part->skipped, sizes);
    }
    workload_close(&workload);
    return setup_continues(setup, "validating") ? status : EXPORT_FAILED;
}

ExportStatus validate_part(Arena *arena, ExportPart *part, const char *text)
{
    const Setup *setup = &part->setup;
    Validator validator = {.arena = arena, .part = part, .setup = setup};
    if (!prepare(&validator, text))
        return EXPORT_FAILED;

    SizesList sizes = {0};
    const Version *version = part->versions.items;
    for (; version->sizes; version++)
        sizes_add(arena, setup->kernel, &sizes, version->sizes);
    if (sizes.count == 0)
        sizes_add(arena, setup->kernel, &sizes, setup->sizes);
    if (part->only_built)
        return validate_at(&validator, sizes.items[0], false);
    int usual = sizes.count;
    awkward_add_sizes(arena, setup->kernel, version->knobs, &sizes);

    ExportStatus status = EXPORT_DONE;
    for (int i = 0; i < sizes.count && status == EXPORT_DONE; i++)
        status = validate_at(&validator, sizes.items[i], i >= usual);
    return status;
}
