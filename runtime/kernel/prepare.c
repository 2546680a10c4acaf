/* How a part's arrays reach a variant, and keeping the variant for each such layout. */
#include "backends/system/cache.h"
#include "core/base/plain_locale.h"
#include "runtime/kernel/loaded.h"
#include "runtime/kernel/queue.h"

#include <stdio.h>
#include <string.h>

enum { WIDEST_ACCESS = 16 }; /* bytes, on a GPU */

static bool sticks_out(Range range, Range whole)
{
    return range.first < 0 || range.end > whole.end;
}

static bool lies_alike(const ArrayWindow *window, const Operand *operand)
{
    for (int i = 0; i < window->box.rank; i++)
        if (window->box.ranges[i].end - window->box.ranges[i].first > 1 &&
            operand->strides[i] != window->strides[i])
            return false;
    return true;
}

/* Whether they are those of a box in a larger array, which generated code can take. */
static bool are_nested(const int64_t *strides, const Box *box)
{
    for (int i = box->rank - 1; i > 0; i--)
        if (strides[i] < 1 || strides[i - 1] % strides[i] ||
            strides[i - 1] / strides[i] < box->ranges[i].end - box->ranges[i].first)
            return false;
    return strides[box->rank - 1] == 1;
}

static void lay_array(Layout *layout, const KernelPart *part, const Engine *engine, int index,
                      const Operand *operand)
{
    const ArrayReach *array = &sized_of(part->sized)->reach->arrays.items[index];
    const Target *target = &engine->device.target;
    Passage *passage = &layout->passages[index];
    Box *box = &passage->window.box;
    *box = part->footprints[index].held;
    int64_t start = operand->origin;
    for (int i = 0; i < box->rank; i++) {
        if (sticks_out(box->ranges[i], array->shape.ranges[i]))
            box->ranges[i] = array->shape.ranges[i];
        passage->first[i] = layout->uses_source ? 0 : box->ranges[i].first;
        start += passage->first[i] * operand->strides[i];
    }
    window_make_dense(&passage->window);
    bool is_dense = lies_alike(&passage->window, operand);
    bool is_aligned = start * type_bytes(array->array->type) % WIDEST_ACCESS == 0;
    bool has_handles = engine->backend->set_offsets;
    if (layout->uses_source) {
        /* Its subscripts count from row 0, wherever the buffer starts. */
        is_dense &= box->rank == 1 || operand->strides[0] == passage->window.strides[0];
        passage->is_packed = !is_dense || (target->family == FAMILY_GPU && part_is_whole(part) &&
                                           (has_handles ? start != 0 : !is_aligned));
        layout->takes_offsets |= has_handles && (passage->is_packed ? box->ranges[0].first : start);
        return;
    }
    passage->is_packed = !is_dense && (array->has_view || target->family == FAMILY_FPGA ||
                                       !are_nested(operand->strides, box));
    if (passage->is_packed)
        return;
    if (!is_dense)
        memcpy(passage->window.strides, operand->strides, (size_t)box->rank * sizeof(int64_t));
    layout->takes_offsets |= has_handles && start;
    layout->is_unaligned |= !target->is_cpu && target->family == FAMILY_GPU && !is_aligned;
    layout->is_restricted |= !is_dense || layout->takes_offsets || layout->is_unaligned;
}

/* Fills the layout and a key that tells it from all others, and returns the key's length. */
static int lay_out(Layout *layout, const KernelPart *part, const Engine *engine,
                   const Operand *operands, int64_t *key)
{
    const LoadedKernel *kernel = part->sized->kernel;
    const Target *target = &engine->device.target;
    bool is_whole = part_is_whole(part);
    layout->uses_source = kernel->has_source[target->family][target->language] &&
                          (is_whole || !kernel->has_algorithm);
    layout->is_restricted = !is_whole && !layout->uses_source;
    int count = 0;
    for (int i = 0; i < kernel->signature->arguments.count; i++) {
        if (!kernel->signature->arguments.items[i].array)
            continue;
        lay_array(layout, part, engine, i, &operands[i]);
        const Passage *passage = &layout->passages[i];
        key[count++] = passage->is_packed;
        for (int j = 0; j < passage->window.box.rank - 1; j++)
            key[count++] = passage->window.strides[j];
    }
    key[count++] = 2 * layout->takes_offsets + layout->is_unaligned;
    key[count++] = (int64_t)(intptr_t)part;
    key[count++] = (int64_t)(intptr_t)engine;
    return count;
}

static bool load(PreparedKernel *prepared, const Cache *cache, Diagnostic *diagnostic)
{
    Engine *engine = prepared->engine;
    const Code *code = prepared->code;
    prepared->temporaries = ARENA_NEW(&prepared->arena, Buffer, code->temporaries.count);
    engine_enter(engine);
    prepared->module =
        engine->backend->load(engine->context, code, cache_path(cache, &code->key).text);
    char *remedy = prepared->module ? NULL : strstr(engine->diagnostic.text, "; list ");
    if (remedy && prepared->part->sized->kernel->pattern) /* which has no `args` to list them in */
        snprintf(remedy,
                 (size_t)(engine->diagnostic.text + sizeof engine->diagnostic.text - remedy),
                 "; mark each of its parameters, with its own type, as in \"size long n\"");
    return engine_leave(engine, prepared->module, diagnostic);
}

/* The cache's entries are not synced to the disk, so a power cut can leave one damaged. */
static bool choose_and_load(PreparedKernel *prepared, const KernelPolicy *policy,
                            Diagnostic *diagnostic)
{
    Cache cache;
    if (!cache_open(&cache, diagnostic) || !variant_choose(prepared, policy, diagnostic))
        return false;
    if (load(prepared, &cache, &(Diagnostic){0}))
        return true;
    cache_forget(&cache, &prepared->code->key);
    prepared->code = NULL;
    return variant_choose(prepared, policy, diagnostic) && load(prepared, &cache, diagnostic);
}

static PreparedKernel *prepare_anew(const KernelPart *part, Engine *engine, const Layout *layout,
                                    const KernelPolicy *policy)
{
    USE_PLAIN_LOCALE();
    const LoadedKernel *kernel = part->sized->kernel;
    Arena arena = {0};
    PreparedKernel *prepared = ARENA_NEW(&arena, PreparedKernel, 1);
    *prepared = (PreparedKernel){arena, part, engine, *layout};
    prepared->layout.passages =
        arena_copy(&prepared->arena, layout->passages,
                   (size_t)kernel->signature->arguments.count * sizeof(Passage));
    atomic_fetch_add(&engine->holders, 1);
    Diagnostic diagnostic = {0};
    if (!kernel_suits(kernel, engine))
        diagnose(&diagnostic, NO_POSITION, "%s cannot run on %s: %s", kernel->signature->name,
                 device_target_name(&prepared->arena, &engine->device),
                 kernel->has_algorithm || layout->uses_source
                     ? "it uses f64, which that device lacks"
                     : "it has no algorithm, and its source is for another kind of device");
    if (diagnostic.failed || !choose_and_load(prepared, policy, &diagnostic))
        prepared->failure = arena_format(&prepared->arena, "%s", diagnostic.text);
    return prepared;
}

PreparedKernel *kernel_prepare(const KernelPart *part, Engine *engine, const Operand *operands,
                               const KernelPolicy *policy, Diagnostic *diagnostic)
{
    LoadedKernel *kernel = part->sized->kernel;
    Passage passages[LIMIT_ARGUMENTS];
    Layout layout = {passages};
    int64_t key[LIMIT_ARGUMENTS * LIMIT_RANK + 3];
    int count = lay_out(&layout, part, engine, operands, key);
    PreparedKernel *prepared = table_find(&kernel->prepared, key, count);
    if (!prepared) {
        pthread_mutex_lock(&kernel->file_lock);
        prepared = table_find(&kernel->prepared, key, count);
        if (!prepared) {
            prepared = prepare_anew(part, engine, &layout, policy);
            LIST_PUSH(&kernel->file_arena, kernel->all_prepared, prepared);
            table_add(&kernel->prepared, &kernel->file_arena, key, count, prepared);
        }
        pthread_mutex_unlock(&kernel->file_lock);
    }
    if (!prepared->failure)
        return prepared;
    diagnose(diagnostic, NO_POSITION, "%s", prepared->failure);
    return NULL;
}

void prepared_release(PreparedKernel *prepared)
{
    Engine *engine = prepared->engine;
    if (prepared->module) {
        for (int i = 0; i < prepared->code->temporaries.count; i++)
            engine_release(engine, prepared->temporaries[i]);
        engine_enter(engine);
        engine->backend->unload(engine->context, prepared->module);
        engine_leave(engine, true, NULL);
    }
    engine_close(engine);
    Arena arena = prepared->arena;
    arena_release(&arena);
}

VariantFacts kernel_variant(const PreparedKernel *prepared)
{
    return prepared->facts;
}
