#include "tests/runtime/kernel/trial.h"

#include "autotune/data/element.h"
#include "core/ir/fold.h"
#include "runtime/array/box.h"
#include "runtime/kernel/loaded.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { POISON = 0xFF };

Engine *trial_engine(const char *target, int threads)
{
    setenv("POCL_CACHE_DIR", scratch_path("pocl"), 0);
    Diagnostic diagnostic = {0};
    Engine *engine = engine_open(target, threads, &diagnostic);
    if (!engine) {
        print_message("%s\n", diagnostic.text);
        skip();
    }
    return engine;
}

LoadedKernel *trial_load(const char *name, const char *text)
{
    Arena arena = {0};
    KernelSource source = {
        .lua = arena_format(&arena,
                            "local whet = require 'whet' local k = whet.kernel '%s' "
                            "local loop, f32 = whet.loop, whet.f32 %s return k",
                            name, text)};
    LoadedKernel *kernel;
    assert_works(kernel = kernel_load(&source, &diagnostic));
    arena_release(&arena);
    return kernel;
}

const SizedKernel *trial_bind(LoadedKernel *kernel, const int64_t *sizes)
{
    const Kernel *signature = kernel_signature(kernel);
    int64_t values[TRIAL_ARGUMENTS], extents[TRIAL_ARGUMENTS][LIMIT_RANK];
    const int64_t *shapes[TRIAL_ARGUMENTS];
    for (int i = 0, count = 0; i < signature->arguments.count; i++) {
        const Argument *argument = &signature->arguments.items[i];
        values[i] = argument->kind == ARGUMENT_SIZE ? sizes[count++] : 0;
        shapes[i] = extents[i];
        for (int j = 0; argument->array && j < argument->array->rank; j++)
            extents[i][j] =
                kernel_file_evaluate(kernel->file, sizes, argument->array->shape[j])->integer;
    }
    const SizedKernel *sized;
    assert_works(sized = kernel_bind(kernel, values, shapes, &diagnostic));
    return sized;
}

static void set_element(Type type, void *array, int64_t index, int64_t value)
{
    if (type_is_real(type))
        element_set_real(type, array, index, (double)value);
    else
        element_set_integer(type, array, index, value);
}

Arrays trial_arrays(const SizedKernel *sized)
{
    const Kernel *signature = kernel_signature(sized->kernel);
    Arrays arrays = {sized};
    uint64_t seed = 1;
    for (int i = 0; i < signature->arguments.count; i++) {
        const Argument *argument = &signature->arguments.items[i];
        if (!argument->array)
            continue;
        int64_t count = box_volume(&sized->shapes[i]);
        arrays.bytes[i] = (size_t)(count * type_bytes(argument->type));
        arrays.arrays[i] = malloc(arrays.bytes[i] + 1);
        for (int64_t j = 0; j < count; j++) {
            seed = seed * 6364136223846793005U + 1442695040888963407U;
            set_element(argument->type, arrays.arrays[i], j,
                        (int64_t)(seed >> 61) + type_is_real(argument->type));
        }
    }
    return arrays;
}

void trial_free(Arrays *arrays)
{
    for (int i = 0; i < TRIAL_ARGUMENTS; i++)
        free(arrays->arrays[i]);
}

/* One array of a part: a buffer that holds `frame`, and the host's copy of it. */
typedef struct {
    Box frame;
    char *copy;
    size_t bytes;
} Room;

/* The place of a box's element `number` in memory that holds `frame`, which it wraps into. */
static int64_t place_of(const Box *box, int64_t number, const Box *frame)
{
    int64_t place = 0, stride = 1;
    for (int i = box->rank - 1; i >= 0; i--) {
        int64_t extent = box->ranges[i].end - box->ranges[i].first;
        int64_t room = frame->ranges[i].end - frame->ranges[i].first;
        place +=
            stride *
            floor_modulo(box->ranges[i].first + number % extent - frame->ranges[i].first, room);
        number /= extent;
        stride *= room;
    }
    return place;
}

static void move_whole(Engine *engine, const Room *room, Buffer buffer, bool to_host)
{
    const int64_t one = 1, bytes = (int64_t)room->bytes;
    CopyEnd host = {room->copy, true, 0, &one}, device = {buffer, false, 0, &one};
    assert_works(engine_copy(engine, to_host ? host : device, to_host ? device : host, 1, &bytes, 1,
                             &diagnostic));
}

static Room lodge(const Arrays *arrays, int index, const Footprint *footprint,
                  const Lodging *lodging, Operand *operand)
{
    const Box *shape = &arrays->sized->shapes[index];
    size_t step =
        (size_t)type_bytes(kernel_signature(arrays->sized->kernel)->arguments.items[index].type);
    Box held = footprint->held;
    Room room = {held};
    for (int i = 0; i < held.rank; i++) {
        if (held.ranges[i].first < 0 || held.ranges[i].end > shape->ranges[i].end)
            held.ranges[i] = shape->ranges[i];
        room.frame.ranges[i] =
            (Range){held.ranges[i].first - lodging->margin, held.ranges[i].end + lodging->margin};
    }
    room.bytes = (size_t)box_volume(&room.frame) * step;
    room.copy = memset(malloc(room.bytes), POISON, room.bytes);
    for (int64_t i = 0; i < box_volume(&footprint->read); i++) {
        int64_t place = place_of(&held, place_of(&footprint->read, i, &held), &room.frame);
        memcpy(room.copy + (size_t)place * step,
               arrays->arrays[index] + (size_t)place_of(&footprint->read, i, shape) * step, step);
    }
    *operand = (Operand){.origin = box_offset(shape, &room.frame)};
    box_strides(&room.frame, operand->strides);
    return room;
}

/* Nothing but the written box may have changed. */
static void collect(Arrays *arrays, int index, const KernelPart *part, Room *room, char *before)
{
    const Footprint *footprint = &part->footprints[index];
    Type type = kernel_signature(arrays->sized->kernel)->arguments.items[index].type;
    size_t step = (size_t)type_bytes(type);
    for (int64_t i = 0; i < box_volume(&footprint->written); i++) {
        size_t place = (size_t)place_of(&footprint->written, i, &room->frame) * step;
        char *element =
            arrays->arrays[index] +
            (size_t)place_of(&footprint->written, i, &arrays->sized->shapes[index]) * step;
        if (footprint->reduction && part->range.first != arrays->sized->range.first)
            kernel_combine(footprint->reduction, type, element, room->copy + place, 1);
        else
            memcpy(element, room->copy + place, step);
        memcpy(before + place, room->copy + place, step);
    }
    assert_memory_equal(before, room->copy, room->bytes);
}

VariantFacts trial_run(Arrays *arrays, Engine *engine, Range range, const Lodging *lodging)
{
    const Kernel *signature = kernel_signature(arrays->sized->kernel);
    const KernelPart *part = kernel_part(arrays->sized, range);
    Operand operands[TRIAL_ARGUMENTS] = {0};
    Room rooms[TRIAL_ARGUMENTS] = {0};
    for (int i = 0; i < signature->arguments.count; i++) {
        if (!arrays->arrays[i]) {
            set_element(signature->arguments.items[i].type, &operands[i].value, 0, 3);
            continue;
        }
        rooms[i] = lodge(arrays, i, &part->footprints[i], lodging, &operands[i]);
        assert_works(operands[i].value.buffer =
                         engine_allocate(engine, rooms[i].bytes, &diagnostic));
        move_whole(engine, &rooms[i], operands[i].value.buffer, false);
    }
    PreparedKernel *prepared;
    assert_works(prepared = kernel_prepare(part, engine, operands, &lodging->policy, &diagnostic));
    assert_works(kernel_launch(prepared, operands, &diagnostic) == LAUNCH_END_DONE);
    for (int i = 0; i < signature->arguments.count; i++) {
        if (!rooms[i].copy)
            continue;
        char *before = memcpy(malloc(rooms[i].bytes), rooms[i].copy, rooms[i].bytes);
        move_whole(engine, &rooms[i], operands[i].value.buffer, true);
        engine_release(engine, operands[i].value.buffer);
        collect(arrays, i, part, &rooms[i], before);
        free(before);
        free(rooms[i].copy);
    }
    return kernel_variant(prepared);
}

VariantFacts trial_run_parts(Arrays *arrays, Engine *engine, const int64_t *cuts,
                             const Lodging *lodging)
{
    Range range = arrays->sized->range;
    for (; *cuts; range.first = *cuts++)
        trial_run(arrays, engine, (Range){range.first, *cuts}, lodging);
    return trial_run(arrays, engine, range, lodging);
}

void trial_expect_same(const Arrays *first, const Arrays *second)
{
    const Kernel *signature = kernel_signature(first->sized->kernel);
    for (int i = 0; i < signature->arguments.count; i++) {
        const Argument *argument = &signature->arguments.items[i];
        int64_t count = (int64_t)first->bytes[i] / type_bytes(argument->type);
        double largest = 0;
        for (int64_t j = 0; j < count; j++)
            largest = fmax(largest, fabs(element_real(argument->type, first->arrays[i], j)));
        for (int64_t j = 0; j < count; j++) {
            double one = element_real(argument->type, first->arrays[i], j);
            double other = element_real(argument->type, second->arrays[i], j);
            if (type_is_real(argument->type)
                    ? !(fabs(one - other) <= 1e-5 * largest)
                    : !element_same(argument->type, first->arrays[i], second->arrays[i], j))
                fail_msg("%s: element %d of %s is %g, not %g", signature->name, (int)j,
                         argument->name, other, one);
        }
    }
}
