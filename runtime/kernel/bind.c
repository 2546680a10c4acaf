/* A kernel's sizes, and the parts of a call at those sizes. */
#include "autotune/data/problem.h"
#include "autotune/tuning/sizes.h"
#include "core/base/plain_locale.h"
#include "core/ir/dump.h"
#include "runtime/array/box.h"
#include "runtime/kernel/loaded.h"

#include <inttypes.h>

/* The sizes are worked out on the trace that the kernel keeps for it. */
typedef struct {
    LoadedKernel *kernel;
    const Kernel *algorithm;
    Unit *unit;
    int64_t sizes[LIMIT_ARGUMENTS];
    EquationList equations;
    Diagnostic *diagnostic;
} Binder;

static bool check_ranges(const Binder *binder)
{
    const Argument *size;
    for (int i = 0; (size = sizes_argument(binder->algorithm, i)); i++)
        if (binder->sizes[i] < size->symbol->minimum || binder->sizes[i] > size->symbol->maximum)
            return diagnose(binder->diagnostic, NO_POSITION,
                            "%s: size %s is %" PRId64 ", and must be from %" PRId64 " to %" PRId64,
                            binder->algorithm->name, size->name, binder->sizes[i],
                            size->symbol->minimum, size->symbol->maximum);
    return true;
}

static bool check_shapes(const Binder *binder)
{
    Unit *unit = binder->unit;
    const Kernel *algorithm = binder->algorithm;
    const char *sizes = sizes_words(&unit->arena, algorithm, binder->sizes);
    for (int i = 0; i < binder->equations.count; i++) {
        const Equation *equation = &binder->equations.items[i];
        const Expr *extent = kernel_evaluate(unit, algorithm, binder->sizes, equation->extent);
        if (!equation->value && !expr_is_integer(extent, 0))
            return diagnose(binder->diagnostic, NO_POSITION,
                            "%s: '%s' has no elements, and sizes start at 1; leave the call out",
                            algorithm->name, equation->path);
        if (!expr_is_integer(extent, equation->value))
            return diagnose(binder->diagnostic, NO_POSITION,
                            "%s: dimension %d of '%s' has %" PRId64
                            " elements, but the kernel has %s there%s%s; pass an array or a view "
                            "of that shape",
                            algorithm->name, equation->dimension, equation->path, equation->value,
                            dump_expr(unit, equation->extent), *sizes ? ", with " : "", sizes);
    }
    ExprList assumptions = binder->kernel->assumptions;
    for (int i = 0; i < assumptions.count; i++)
        if (!expr_is_integer(kernel_evaluate(unit, algorithm, binder->sizes, assumptions.items[i]),
                             true))
            return diagnose(binder->diagnostic, NO_POSITION, "%s needs %s, which %s breaks",
                            algorithm->name, dump_expr(unit, assumptions.items[i]), sizes);
    return true;
}

static bool solve(Binder *binder, const int64_t *values, const int64_t *const *shapes)
{
    const Kernel *algorithm = binder->algorithm;
    bool given[LIMIT_ARGUMENTS];
    for (int i = 0, count = 0; i < algorithm->arguments.count; i++) {
        const Argument *argument = &algorithm->arguments.items[i];
        const Array *array = argument->array;
        for (int j = 0; array && j < array->rank; j++)
            UNIT_PUSH(binder->unit, binder->equations,
                      (Equation){array->shape[j], shapes[i][j], argument->name,
                                 array_dimension(array, j) + 1});
        if (argument->kind != ARGUMENT_SIZE)
            continue;
        given[count] = values[i] != 0;
        binder->sizes[count++] = values[i] ? values[i] : argument->default_value->integer;
    }
    if (!check_ranges(binder))
        return false;
    int open = sizes_solve(binder->unit, algorithm, binder->equations, given, binder->sizes);
    if (open >= 0)
        return diagnose(binder->diagnostic, NO_POSITION,
                        "%s: size %s does not follow from the arrays' shapes; pass the sizes too",
                        algorithm->name, sizes_argument(algorithm, open)->name);
    return check_shapes(binder) && check_ranges(binder);
}

/* Of source that says nothing more, any element may be read, and any of the others' written. */
static const Reach *reach_everywhere(Unit *unit, const Kernel *algorithm, const int64_t *sizes)
{
    Reach *reach = UNIT_NEW(unit, Reach, 1);
    *reach = reach_start(unit, algorithm, sizes);
    UNIT_PUSH(unit, reach->statements, (StatementReach){.iterations = {0, 1}});
    for (int i = 0; i < reach->arrays.count; i++) {
        ArrayReach *array = &reach->arrays.items[i];
        if (!array->array)
            continue;
        Touch touch = {.is_store = array->array->kind != ARRAY_INPUT};
        for (int j = 0; j < array->shape.rank; j++)
            touch.stretches[j] = reach_anywhere(array->shape.ranges[j].end);
        UNIT_PUSH(unit, array->touches, touch);
    }
    return reach;
}

static double count_flops(const Binder *binder)
{
    const Expr *flops = binder->algorithm->flops;
    if (flops)
        flops = kernel_evaluate(binder->unit, binder->algorithm, binder->sizes,
                                expr_cast(binder->unit, TYPE_F64, flops));
    return flops && flops->kind == EXPR_REAL && flops->real > 0 ? flops->real : 0;
}

static Sized *make_sized(const Binder *binder)
{
    LoadedKernel *kernel = binder->kernel;
    Unit *unit = binder->unit;
    const Kernel *algorithm = binder->algorithm;
    Sized *sized = UNIT_NEW(unit, Sized, 1);
    sized->sizes = arena_copy(&unit->arena, binder->sizes,
                              (size_t)kernel_size_count(algorithm) * sizeof(int64_t));
    const Reach *reach = sized->reach =
        (kernel->indivisible ? reach_everywhere : reach_of)(unit, algorithm, sized->sizes);
    int64_t *values = UNIT_NEW(unit, int64_t, algorithm->arguments.count);
    Box *shapes = UNIT_NEW(unit, Box, algorithm->arguments.count);
    for (int i = 0, count = 0; i < algorithm->arguments.count; i++) {
        shapes[i] = reach->arrays.items[i].shape;
        if (algorithm->arguments.items[i].kind == ARGUMENT_SIZE)
            values[i] = sized->sizes[count++];
    }
    sized->public = (SizedKernel){
        .kernel = kernel,
        .values = values,
        .shapes = shapes,
        .flops = count_flops(binder),
        .range = reach->range,
        .granule = kernel->granule,
        .indivisible = kernel->indivisible ? kernel->indivisible : reach->indivisible,
    };
    return sized;
}

static Sized *bind_anew(LoadedKernel *kernel, const int64_t *values, const int64_t *const *shapes,
                        Diagnostic *diagnostic)
{
    USE_PLAIN_LOCALE();
    Binder binder = {kernel, kernel->algorithm, &kernel->unit, .diagnostic = diagnostic};
    if (!solve(&binder, values, shapes))
        return NULL;
    int count = kernel_size_count(kernel->algorithm);
    Sized *sized = table_find(&kernel->sizes, binder.sizes, count);
    if (!sized) {
        sized = make_sized(&binder);
        table_add(&kernel->sizes, &kernel->unit.arena, binder.sizes, count, sized);
    }
    return sized;
}

const SizedKernel *kernel_bind(LoadedKernel *kernel, const int64_t *values,
                               const int64_t *const *shapes, Diagnostic *diagnostic)
{
    int64_t key[LIMIT_ARGUMENTS * LIMIT_RANK];
    int count = 0;
    for (int i = 0; i < kernel->signature->arguments.count; i++) {
        const Argument *argument = &kernel->signature->arguments.items[i];
        if (argument->kind == ARGUMENT_SIZE)
            key[count++] = values[i];
        for (int j = 0; argument->array && j < argument->array->rank; j++)
            key[count++] = shapes[i][j];
    }
    Sized *sized = table_find(&kernel->bindings, key, count);
    if (sized)
        return &sized->public;
    pthread_mutex_lock(&kernel->lock);
    sized = bind_anew(kernel, values, shapes, diagnostic);
    if (sized)
        table_add(&kernel->bindings, &kernel->unit.arena, key, count, sized);
    pthread_mutex_unlock(&kernel->lock);
    return sized ? &sized->public : NULL;
}

/* Marking an array `out` promises that all of its region is stored. */
static void trust_marks(const Array *array, Footprint *footprint)
{
    footprint->is_exact = array->kind == ARRAY_OUTPUT;
    footprint->read = footprint->is_exact ? (Box){.rank = footprint->read.rank} : footprint->read;
}

/* Existing source may read more than the algorithm does. A written schedule may stage a generous
 * box of an array that it changes, and store it all back while another task writes there. */
static bool may_use_all(const SizedKernel *sized, Range range, const Array *array,
                        const Footprint *footprint)
{
    const LoadedKernel *kernel = sized->kernel;
    if (kernel->has_any_source && array->kind != ARRAY_OUTPUT &&
        reach_is_whole(sized_of(sized)->reach, range))
        return true;
    return kernel_file_has_schedule(kernel->file, FAMILY_CPU) && !footprint->reduction &&
           !box_is_empty(&footprint->read) && !box_is_empty(&footprint->written);
}

static void find_footprints(const SizedKernel *sized, Range range, Footprint *footprints)
{
    const Kernel *signature = sized->kernel->signature;
    for (int i = 0; i < signature->arguments.count; i++) {
        const Array *array = signature->arguments.items[i].array;
        footprints[i] = reach_footprint(sized_of(sized)->reach, i, range);
        if (array && sized->kernel->pattern)
            trust_marks(array, &footprints[i]);
        else if (array && may_use_all(sized, range, array, &footprints[i]))
            footprints[i].read = footprints[i].held;
    }
}

const KernelPart *kernel_part(const SizedKernel *sized, Range range)
{
    LoadedKernel *kernel = sized->kernel;
    const int64_t key[] = {(int64_t)(intptr_t)sized, range.first, range.end};
    KernelPart *part = table_find(&kernel->parts, key, COUNT_OF(key));
    if (part)
        return part;
    pthread_mutex_lock(&kernel->lock);
    part = table_find(&kernel->parts, key, COUNT_OF(key));
    if (!part) {
        Footprint *footprints =
            UNIT_NEW(&kernel->unit, Footprint, kernel->signature->arguments.count);
        find_footprints(sized, range, footprints);
        part = UNIT_NEW(&kernel->unit, KernelPart, 1);
        *part = (KernelPart){sized, range, footprints};
        table_add(&kernel->parts, &kernel->unit.arena, key, COUNT_OF(key), part);
    }
    pthread_mutex_unlock(&kernel->lock);
    return part;
}

bool part_is_whole(const KernelPart *part)
{
    return reach_is_whole(sized_of(part->sized)->reach, part->range);
}
