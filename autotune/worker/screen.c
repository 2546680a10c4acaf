#include "autotune/worker/screen.h"

#include "backends/build.h"

enum { WORDS_PER_ITEM = 4, MOST_ITEMS = 256 };

static const char opencl_prelude[] = "#define KERNEL __kernel\n"
                                     "#define GLOBAL __global\n"
                                     "#define GROUP get_group_id(0)\n"
                                     "#define ITEM get_local_id(0)\n"
                                     "#ifdef cl_khr_fp64\n"
                                     "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n"
                                     "#endif\n"
                                     "typedef long word;\n";

static const char cuda_prelude[] = "#define KERNEL extern \"C\" __global__\n"
                                   "#define GLOBAL\n"
                                   "#define GROUP blockIdx.x\n"
                                   "#define ITEM threadIdx.x\n"
                                   "typedef long long word;\n";

/* `real_bytes` is 0 for an exact comparison. The strict `<` errs towards raising the flag, also on
 * a device that flushes tiny numbers to zero. */
static const char kernel_text[] =
    "typedef union { word bits; int halves[2]; float f32[2]; WIDEST f64; } Word;\n"
    "KERNEL void whet_screen(GLOBAL const word *actual, GLOBAL const word *wanted,\n"
    "                        GLOBAL int *flag, word count, word real_bytes, word bound_bits)\n"
    "{\n"
    "    Word a, w, bound;\n"
    "    bound.bits = bound_bits;\n"
    "    for (int step = 0; step < STEPS; step++) {\n"
    "        word i = ((word)GROUP * STEPS + step) * ITEMS + ITEM;\n"
    "        if (i >= count)\n"
    "            return;\n"
    "        a.bits = actual[i];\n"
    "        w.bits = wanted[i];\n"
    "        int close = a.bits == w.bits;\n"
    "        if (real_bytes == 8)\n"
    "            close |= fabs(a.f64 - w.f64) < bound.f64;\n"
    "        if (real_bytes == 4)\n"
    "            close = (a.halves[0] == w.halves[0] || fabs(a.f32[0] - w.f32[0]) < bound.f32[0])\n"
    "                 && (a.halves[1] == w.halves[1] || fabs(a.f32[1] - w.f32[1]) < "
    "bound.f32[0]);\n"
    "        if (!close)\n"
    "            *flag = 1;\n"
    "    }\n"
    "}\n";

Code screen_code(Arena *arena, const Device *device)
{
    const Target *target = &device->target;
    int items = target->group_extent[0] < MOST_ITEMS ? target->group_extent[0] : MOST_ITEMS;
    Code code = {.entry = "whet_screen", .compiler = ""};
    code.source.code =
        arena_format(arena, "%s#define WIDEST %s\n#define STEPS %d\n#define ITEMS %d\n%s",
                     target->language == LANGUAGE_CUDA ? cuda_prelude : opencl_prelude,
                     target->fp64 ? "double" : "float", WORDS_PER_ITEM, items, kernel_text);
    for (int i = 0; i < 6; i++)
        LIST_PUSH(arena, code.parameters, i < 3 ? PARAMETER_ARRAY : TYPE_I64);
    LIST_PUSH(arena, code.passes, (Pass){code.entry, {items, 1, 1}, 0});
    LIST_PUSH(arena, code.launches, (Launch){.groups = {1, 1, 1}});
    code_set_key(&code, device);
    return code;
}

static bool load(Screen *screen, Rig *rig)
{
    const Cache *cache = &rig->opening.cache;
    screen->code = screen_code(&rig->arena, &rig->opening.device);
    screen->flag = rig->backend->allocate(rig->context, sizeof(int32_t));
    CachePath path = cache_path(cache, &screen->code.key);
    if (screen->flag &&
        build_here(rig->backend, rig->context, cache, &screen->code, &rig->diagnostic))
        screen->module = rig->backend->load(rig->context, &screen->code, path.text);
    return screen->module;
}

bool screen_compare(Screen *screen, Rig *rig, const Slot *slot, Buffer actual, Buffer wanted,
                    bool *clean)
{
    if (!screen->module && !load(screen, rig))
        return false;
    int64_t words = (int64_t)(slot->bytes + 7) / 8;
    int64_t per_group = WORDS_PER_ITEM * screen->code.passes.items[0].items[0];
    screen->code.launches.items[0].groups[0] = (words + per_group - 1) / per_group;

    bool real = type_is_real(slot->type) && slot_is_written(slot);
    Value bound = {.f64 = slot->tolerance * slot->magnitude};
    if (slot->type == TYPE_F32)
        bound.f32 = (float)bound.f64;
    Value arguments[] = {{.buffer = actual},
                         {.buffer = wanted},
                         {.buffer = screen->flag},
                         {.i64 = words},
                         {.i64 = real ? type_bytes(slot->type) : 0},
                         bound};
    const Backend *backend = rig->backend;
    int32_t flag = 1;
    double seconds;
    bool ran = backend->fill(rig->context, screen->flag, 0, 0, sizeof flag) &&
               backend->launch(rig->context, screen->module, arguments) == RETURN_OK &&
               backend->wait(rig->context, &seconds) &&
               backend->download(rig->context, &flag, screen->flag, 0, sizeof flag);
    *clean = !flag;
    return ran;
}
