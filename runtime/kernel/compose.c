/* Kernels made of others, and which are worth it. */
#include "core/analysis/access.h"
#include "core/base/plain_locale.h"
#include "runtime/array/box.h"
#include "runtime/kernel/loaded.h"

/* Accesses for each element of a kernel's arrays, beyond which memory is not what it waits for. A
 * kernel with a schedule of its own has more to lose, as the fused one's is automatic. */
enum { LIGHT = 16, LIGHT_WITH_SCHEDULE = 4 };

LoadedKernel *kernel_compose(const char *lua, LoadedKernel *const *callees, int count,
                             Diagnostic *diagnostic)
{
    USE_PLAIN_LOCALE();
    KernelFile *file = kernel_file_begin_text("sequence", lua, diagnostic);
    bool added = file;
    for (int i = 0; added && i < count; i++) {
        pthread_mutex_lock(&callees[i]->file_lock);
        added = kernel_file_add_callee(file, callees[i]->file, diagnostic);
        pthread_mutex_unlock(&callees[i]->file_lock);
    }
    if (!added)
        kernel_file_close(file);
    return added ? kernel_from_file(kernel_file_finish(file, diagnostic), NULL, diagnostic) : NULL;
}

bool kernel_has_source(const LoadedKernel *kernel, const Engine *engine)
{
    const Target *target = &engine_device(engine)->target;
    return kernel->has_source[target->family][target->language];
}

static double count_accesses(Unit *unit, const Kernel *algorithm, const int64_t *sizes)
{
    Map values = kernel_size_values(unit, algorithm, sizes);
    AccessList accesses =
        accesses_collect(unit, NULL, stmt_replace(unit, algorithm->body, &values), NULL);
    double total = 0;
    for (int i = 0; i < accesses.count; i++) {
        const Access *access = &accesses.items[i];
        double runs = access->array->kind != ARRAY_CONSTANT && access->array->rank;
        for (int j = 0; j < access->loops.count; j++)
            runs *= (double)facts_interval(access->facts, loop_extent(unit, access->loops.items[j]))
                        .high;
        total += runs;
    }
    return total;
}

bool kernel_gains_by_fusion(const SizedKernel *sized)
{
    LoadedKernel *kernel = sized->kernel;
    Sized *own = (Sized *)sized_of(sized);
    if (!kernel->has_algorithm || kernel_file_has_data(kernel->file))
        return false;
    double elements = 0;
    for (int i = 0; i < kernel->signature->arguments.count; i++)
        if (kernel->signature->arguments.items[i].array)
            elements += (double)box_volume(&sized->shapes[i]);
    bool has_schedule = false;
    for (Family family = 0; family < FAMILY_COUNT; family++)
        has_schedule |= kernel_file_has_schedule(kernel->file, family);
    pthread_mutex_lock(&kernel->lock);
    if (own->accesses == 0)
        own->accesses = count_accesses(&kernel->unit, kernel->algorithm, own->sizes);
    bool is_light = own->accesses <= (has_schedule ? LIGHT_WITH_SCHEDULE : LIGHT) * elements;
    pthread_mutex_unlock(&kernel->lock);
    return is_light;
}
