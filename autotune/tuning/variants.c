#include "autotune/tuning/variants.h"

#include "autotune/native/native.h"
#include "autotune/space/restrict.h"
#include "autotune/tuning/knobs.h"
#include "core/base/text.h"

#include <string.h>

static KnobList knobs_with_compiler(Variants *variants)
{
    KnobList knobs = {0};
    for (int i = 0; i < variants->listed->knobs.count; i++)
        LIST_PUSH(&variants->arena, knobs, variants->listed->knobs.items[i]);

    const Device *device = &variants->setup->device;
    if (device->compiler_count == 0 || knob_find(knobs, COMPILER_KNOB) >= 0 ||
        device->target.language == LANGUAGE_FORTRAN ||
        kernel_file_native_language(variants->setup->file, &device->target) == NATIVE_FORTRAN)
        return knobs;
    KnobValue *names = ARENA_NEW(&variants->arena, KnobValue, device->compiler_count);
    for (int i = 0; i < device->compiler_count; i++)
        names[i] = (KnobValue){.kind = KNOB_STRING, .string = device->compilers[i].name};
    LIST_PUSH(&variants->arena, knobs,
              (Knob){.name = COMPILER_KNOB, .values = names, .count = device->compiler_count});
    return knobs;
}

bool variants_open(Variants *variants, const Setup *setup, const int64_t *sizes)
{
    *variants = (Variants){.setup = setup, .sizes = sizes};
    variants->listed =
        kernel_file_space(setup->file, &setup->device.target, sizes, setup->diagnostic);
    NameList options = setup->options.knobs;
    if (!variants->listed ||
        !restrict_knobs(&variants->arena, knobs_with_compiler(variants), options.items,
                        options.count, &variants->knobs, setup->diagnostic))
        return false;
    variants->space = space_create(&variants->arena, variants->knobs, variants->listed->constraints,
                                   setup->diagnostic);
    return variants->space;
}

void variants_close(Variants *variants)
{
    kernel_space_release(variants->listed);
    arena_release(&variants->arena);
}

/* `start` indexes the listed values, and may be NULL. */
static bool complete_guess(Variants *variants, const int *start, Point *point)
{
    KnobList listed = variants->listed->knobs;
    int wanted[POINT_MAX_KNOBS];
    for (int k = 0; k < variants->knobs.count; k++)
        wanted[k] =
            start && k < listed.count && start[k] >= 0
                ? knob_find_value(&variants->knobs.items[k], listed.items[k].values[start[k]])
                : -1;
    return space_complete(variants->space, wanted, point);
}

PointList variants_guesses(Variants *variants, Arena *arena)
{
    PointList guesses = {0};
    Point point;
    for (int i = 0; i < variants->listed->starts.count; i++)
        if (complete_guess(variants, variants->listed->starts.items[i], &point))
            LIST_PUSH(arena, guesses, point);
    if (guesses.count == 0 && complete_guess(variants, NULL, &point))
        LIST_PUSH(arena, guesses, point);
    return guesses;
}

bool variants_sound(const Variants *variants)
{
    const Diagnostic *error = space_error(variants->space);
    return !error || diagnose(variants->setup->diagnostic, NO_POSITION, "%s", error->text);
}

const char *variants_knobs(const Variants *variants, Arena *arena, const Point *point)
{
    return json_to_text(arena, knobs_json(variants->knobs, point));
}

bool variants_point(Variants *variants, const char *knobs, Point *point)
{
    json_t *object = json_loads(knobs, 0, NULL);
    bool listed = knobs_point(variants->knobs, object, point);
    json_decref(object);
    return listed && space_contains(variants->space, point);
}

const char *variants_compiler(const Variants *variants, const Point *point)
{
    int k = knob_find(variants->knobs, COMPILER_KNOB);
    if (k < 0 || variants->setup->device.compiler_count == 0)
        return NULL;
    KnobValue value = variants->knobs.items[k].values[point->choice[k]];
    return value.kind == KNOB_STRING ? value.string : NULL;
}

TraceStatus variants_trace(const Variants *variants, Unit *unit, const Point *point,
                           Schedule **schedule)
{
    KnobValue values[POINT_MAX_KNOBS];
    point_values(variants->knobs, point, values);
    TraceStatus status =
        kernel_file_trace(variants->setup->file, unit, variants->listed, values, schedule);
    if (status == TRACE_MISTAKE)
        setup_fail(variants->setup, unit);
    return status;
}

static bool fits(const Device *device, Arena *arena, Unit *unit, const Program *program,
                 Generated *generated)
{
    const Backend *backend = backend_named(device->backend);
    if (!backend->estimate)
        return true;
    Estimate estimate = backend->estimate(unit, program, NULL);
    generated->estimate = arena_copy(arena, &estimate, sizeof estimate);
    return estimate.fits || diagnose(&unit->diagnostic, NO_POSITION, "%s", estimate.refusal);
}

static TraceStatus generate_scheduled(const Variants *variants, Arena *arena, Unit *unit,
                                      const Point *point, Generated *generated)
{
    Schedule *schedule;
    TraceStatus status = variants_trace(variants, unit, point, &schedule);
    const Program *program =
        status == TRACE_OK ? lower(schedule, &(LowerOptions){.sizes = variants->sizes}) : NULL;
    if (program && fits(&variants->setup->device, arena, unit, program, generated))
        generated->code = code_emit(arena, &variants->setup->device, unit, program, variants->sizes,
                                    variants_compiler(variants, point));
    return status;
}

static TraceStatus generate_native(const Variants *variants, Arena *arena, Unit *unit,
                                   const Point *point, Generated *generated)
{
    NativeVariant variant;
    TraceStatus status = native_generate(variants, unit, point, CODE_ENTRY, &variant);
    if (status == TRACE_OK)
        generated->code = code_copy(arena, variant.code);
    return status;
}

/* A refusal is keyed by its text, which must not depend on where a copy of the kernel lies. */
static const char *word_refusal(const SetupOptions *options, Arena *arena, const char *text)
{
    Text worded = {.arena = arena};
    if (options->original) {
        const char *copy =
            arena_format(arena, "%.*s", path_folder_length(options->kernel), options->kernel);
        for (const char *at; (at = strstr(text, copy)); text = at + strlen(copy))
            text_append(&worded, "%.*s%.*s", (int)(at - text), text,
                        path_folder_length(options->original), options->original);
    }
    text_append(&worded, "%s", text);
    return text_string(&worded);
}

bool variants_generate(const Variants *variants, Arena *arena, const Point *point,
                       Generated *generated)
{
    Unit unit = {0};
    *generated = (Generated){0};
    TraceStatus status = (variants->setup->native_files ? generate_native : generate_scheduled)(
        variants, arena, &unit, point, generated);
    if (generated->code) {
        generated->key = generated->code->key;
    } else {
        generated->refusal = word_refusal(&variants->setup->options, arena, unit.diagnostic.text);
        key_add_text(&generated->key, generated->refusal);
    }
    unit_release(&unit);
    return status != TRACE_MISTAKE;
}
