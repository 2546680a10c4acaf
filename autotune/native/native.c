#include "autotune/native/native.h"

#include "autotune/native/design.h"
#include "autotune/native/host.h"
#include "autotune/native/includes.h"
#include "autotune/native/launch.h"
#include "backends/cpu/instruction_sets.h"
#include "backends/cuda/foreign.h"
#include "backends/cuda/nvcc.h"
#include "core/base/letters.h"

#include <string.h>

/* Every variant would fail alike. Macros and other headers may make a name that cannot be seen. */
static bool check_entry(Arena *arena, const NativeVariant *variant, Diagnostic *diagnostic)
{
    const Native *native = variant->native;
    const char *text = variant->text;
    char *name = arena_format(arena, "%.*s", (int)strcspn(native->entry, "<"), native->entry);
    name = strrchr(name, ':') ? strrchr(name, ':') + 1 : name;
    if (native->language == NATIVE_FORTRAN || !variant->is_whole || strstr(text, "##") || !*name)
        return true;
    for (const char *at = strstr(text, name); at; at = strstr(at + 1, name))
        if ((at == text || !letter_is_in_name(at[-1])) && !letter_is_in_name(at[strlen(name)]) &&
            strncmp(at + strlen(name), ".", 1) != 0)
            return true;
    return diagnose(diagnostic, native->position,
                    "the source has no function '%s'; name the one to call with `entry`", name);
}

/* NVRTC is several times quicker. Without nvcc it is tried on anything, and tells what it lacks. */
static bool choose_cuda_compiler(Code *code, Arena *arena, const Native *native,
                                 Diagnostic *diagnostic)
{
    const char *named = native->compiler;
    if (named && strcmp(named, NVCC_COMPILER) != 0)
        return strcmp(named, NVRTC_COMPILER) == 0 ||
               diagnose(diagnostic, native->position,
                        "the knob `compiler` cannot be '%s'; CUDA is built by " NVRTC_COMPILER
                        " or " NVCC_COMPILER,
                        named);
    if (!named && !foreign_needs_nvcc(arena, code->source.code))
        return true;
    bool found = nvcc_identify(&code->outside, named ? diagnostic : &(Diagnostic){0});
    code->compiler = found ? NVCC_COMPILER : "";
    return found || !named;
}

static TraceStatus make_code(const Variants *variants, Unit *unit, const Point *point, Code *code,
                             NativeVariant *variant)
{
    const Setup *setup = variants->setup;
    const Native *native = variant->native;
    variant->fixes_sizes = native->uses_sizes;
    if (native->language == NATIVE_CUDA &&
        !choose_cuda_compiler(code, &unit->arena, native, setup->diagnostic))
        return TRACE_MISTAKE;
    if (native->language == NATIVE_OPENCL || native->language == NATIVE_CUDA)
        return native_plan_launch(code, unit, native, &setup->device.target, variants->sizes)
                   ? TRACE_OK
                   : TRACE_REJECTED;
    if (native->language == NATIVE_HLS)
        return native_wire_design(code, unit, native, &setup->device, variants->sizes,
                                  setup->diagnostic)
                   ? TRACE_OK
                   : TRACE_MISTAKE;
    const char *chosen = variants_compiler(variants, point);
    if (native->language == NATIVE_FORTRAN) {
        code->compiler = FORTRAN_COMPILER;
        if (chosen && strcmp(chosen, FORTRAN_COMPILER) != 0) {
            diagnose(setup->diagnostic, native->position,
                     "Fortran is built by " FORTRAN_COMPILER
                     ", not '%s'; remove the knob `compiler`",
                     chosen);
            return TRACE_MISTAKE;
        }
    }
    return native_wrap_host(code, unit, native, variants->sizes, &variant->fixes_sizes,
                            setup->diagnostic)
               ? TRACE_OK
               : TRACE_MISTAKE;
}

TraceStatus native_generate(const Variants *variants, Unit *unit, const Point *point,
                            const char *entry, NativeVariant *variant)
{
    const Setup *setup = variants->setup;
    KnobValue values[POINT_MAX_KNOBS];
    point_values(variants->knobs, point, values);
    *variant = (NativeVariant){0};
    TraceStatus status =
        kernel_file_native(setup->file, unit, variants->listed, values, &variant->native);
    if (status == TRACE_MISTAKE)
        setup_fail(setup, unit);
    if (status != TRACE_OK)
        return status;
    const Native *native = variant->native;
    const Gathered *gathered = native_gather(setup->native_files, native, setup->diagnostic);
    if (!gathered)
        return TRACE_MISTAKE;
    variant->text = native_define(&unit->arena, native, gathered->text);
    variant->is_whole = gathered->is_whole;
    if (!check_entry(&unit->arena, variant, setup->diagnostic))
        return TRACE_MISTAKE;

    Code *code = UNIT_NEW(unit, Code, 1);
    *code = code_start(&unit->arena, &setup->device, native->kernel,
                       variants_compiler(variants, point));
    code->source.code = variant->text;
    code->entry = entry;
    code->alone = true;
    code->outside = gathered->outside;
    code->flags = instruction_set_device_flags(&unit->arena, &setup->device);
    for (int i = 0; i < gathered->flags.count; i++)
        UNIT_PUSH(unit, code->flags, arena_format(&unit->arena, "%s", gathered->flags.items[i]));
    status = make_code(variants, unit, point, code, variant);
    if (status == TRACE_OK) {
        code_set_key(code, &setup->device);
        variant->code = code;
    }
    return status;
}
