/* One launch of a prepared variant, with the copies that its layout needs around it. */
#include "autotune/data/element.h"
#include "runtime/array/box.h"
#include "runtime/kernel/loaded.h"
#include "runtime/kernel/queue.h"

#include <math.h>
#include <stdlib.h>

/* An array as the variant gets it: the operand, or a dense copy. */
typedef struct {
    Buffer buffer;
    int64_t origin;
    const int64_t *strides;
    bool is_copy;
} Home;

typedef struct {
    PreparedKernel *prepared;
    const Kernel *signature;
    const Operand *operands;
    Diagnostic *diagnostic;
    Home homes[LIMIT_ARGUMENTS];
    bool lacks_room;
} Launching;

static Buffer allocate(Launching *launching, size_t bytes)
{
    Buffer buffer = engine_allocate(launching->prepared->engine, bytes, launching->diagnostic);
    launching->lacks_room = !buffer;
    return buffer;
}

static CopyEnd end_at(const Home *home, const Box *box)
{
    CopyEnd end = {home->buffer, false, home->origin, home->strides};
    for (int i = 0; i < box->rank; i++)
        end.offset += box->ranges[i].first * home->strides[i];
    return end;
}

static bool copy_box(const Launching *launching, int index, CopyEnd to, CopyEnd from,
                     const Box *box)
{
    int64_t extents[LIMIT_RANK];
    for (int i = 0; i < box->rank; i++)
        extents[i] = box->ranges[i].end - box->ranges[i].first;
    return box_is_empty(box) ||
           engine_copy(launching->prepared->engine, to, from, box->rank, extents,
                       type_bytes(launching->signature->arguments.items[index].type),
                       launching->diagnostic);
}

static Home own_home(const Operand *operand)
{
    return (Home){operand->value.buffer, operand->origin, operand->strides};
}

static bool pack(Launching *launching, int index)
{
    const PreparedKernel *prepared = launching->prepared;
    const ArrayWindow *window = &prepared->layout.passages[index].window;
    Home own = launching->homes[index], *home = &launching->homes[index];
    size_t bytes = (size_t)box_volume(&window->box) *
                   (size_t)type_bytes(launching->signature->arguments.items[index].type);
    *home = (Home){allocate(launching, bytes), 0, window->strides, true};
    home->origin = -end_at(home, &window->box).offset;
    Box read = prepared->part->footprints[index].read;
    if (!box_is_empty(&read) && !box_contains(&window->box, &read))
        read = window->box;
    return home->buffer &&
           copy_box(launching, index, end_at(home, &read), end_at(&own, &read), &read);
}

static bool unpack(const Launching *launching, int index)
{
    const Box *written = &launching->prepared->part->footprints[index].written;
    Home own = own_home(&launching->operands[index]);
    return copy_box(launching, index, end_at(&own, written),
                    end_at(&launching->homes[index], written), written);
}

static bool start_from_nothing(const Launching *launching, int index)
{
    const Footprint *footprint = &launching->prepared->part->footprints[index];
    Type type = launching->signature->arguments.items[index].type;
    Update update = footprint->reduction;
    int64_t count = box_volume(&footprint->written), strides[LIMIT_RANK];
    void *identities = calloc((size_t)count + 1, (size_t)type_bytes(type));
    if (!identities)
        return diagnose(launching->diagnostic, NO_POSITION, "out of memory");
    for (int64_t i = 0; update != UPDATE_ADD && i < count; i++)
        if (type_is_real(type))
            element_set_real(type, identities, i, update == UPDATE_MIN ? INFINITY : -INFINITY);
        else
            element_set_integer(type, identities, i,
                                update == UPDATE_MIN ? type_highest(type) : type_lowest(type));
    box_strides(&footprint->written, strides);
    bool copied = copy_box(launching, index, end_at(&launching->homes[index], &footprint->written),
                           (CopyEnd){identities, true, 0, strides}, &footprint->written);
    free(identities);
    return copied;
}

static int64_t start_of(const Launching *launching, int index)
{
    const Passage *passage = &launching->prepared->layout.passages[index];
    const Home *home = &launching->homes[index];
    int64_t start = home->origin;
    for (int i = 0; i < passage->window.box.rank; i++)
        start += passage->first[i] * home->strides[i];
    return start;
}

static char *address_of(const Launching *launching, int index)
{
    return (char *)launching->homes[index].buffer +
           start_of(launching, index) *
               type_bytes(launching->signature->arguments.items[index].type);
}

static bool settle_array(Launching *launching, int index)
{
    const PreparedKernel *prepared = launching->prepared;
    const KernelPart *part = prepared->part;
    uintptr_t alignment = prepared->engine->is_processor ? (uintptr_t)prepared->code->alignment : 0;
    if ((prepared->layout.passages[index].is_packed ||
         (alignment && (uintptr_t)address_of(launching, index) % alignment)) &&
        !pack(launching, index))
        return false;
    return !part->footprints[index].reduction || part->range.first == part->sized->range.first ||
           start_from_nothing(launching, index);
}

static bool explain(const Launching *launching, int returned)
{
    return returned == RETURN_OK ||
           (returned == RETURN_NO_MEMORY
                ? diagnose(launching->diagnostic, NO_POSITION, "%s: out of memory for temporaries",
                           launching->signature->name)
                : diagnose(launching->diagnostic, NO_POSITION, "%s failed, returning %d",
                           launching->signature->name, returned));
}

/* A device works in order, so all the launches of a variant share its temporaries. */
static bool enqueue(Launching *launching, const Value *values, const int64_t *offsets)
{
    PreparedKernel *prepared = launching->prepared;
    Engine *engine = prepared->engine;
    const Code *code = prepared->code;
    Value arguments[code->parameters.count + code->temporaries.count + 1];
    for (int i = 0; i < code->parameters.count; i++)
        arguments[i] = values[i];
    for (int i = 0; i < code->temporaries.count; i++) {
        Buffer *temporary = &prepared->temporaries[i];
        if (!*temporary)
            *temporary = allocate(launching, (size_t)code->temporaries.items[i]);
        if (!*temporary)
            return false;
        arguments[code->parameters.count + i].buffer = *temporary;
    }
    engine_enter(engine);
    if (engine->backend->set_offsets)
        engine->backend->set_offsets(prepared->module, offsets);
    return engine_leave(
        engine, engine->backend->launch(engine->context, prepared->module, arguments) == RETURN_OK,
        launching->diagnostic);
}

static bool run(Launching *launching)
{
    const PreparedKernel *prepared = launching->prepared;
    const Engine *engine = prepared->engine;
    Value values[LIMIT_ARGUMENTS];
    int64_t offsets[LIMIT_ARGUMENTS];
    for (int i = 0; i < launching->signature->arguments.count; i++) {
        ArgumentKind kind = launching->signature->arguments.items[i].kind;
        offsets[i] = 0;
        if (kind == ARGUMENT_SIZE) {
            values[i].i64 = prepared->part->sized->values[i];
        } else if (kind == ARGUMENT_SCALAR) {
            values[i] = launching->operands[i].value;
        } else if (engine->backend->set_offsets) {
            values[i].buffer = launching->homes[i].buffer;
            offsets[i] = start_of(launching, i);
        } else {
            values[i].buffer = address_of(launching, i);
        }
    }
    if (!engine->is_processor)
        return enqueue(launching, values, offsets);
    return explain(launching, engine->backend->launch(engine->context, prepared->module, values));
}

LaunchEnd kernel_launch(PreparedKernel *prepared, const Operand *operands, Diagnostic *diagnostic)
{
    Launching launching; /* not zeroed, for that would take longer than a small launch */
    launching.prepared = prepared;
    launching.signature = prepared->part->sized->kernel->signature;
    launching.operands = operands;
    launching.diagnostic = diagnostic;
    launching.lacks_room = false;
    int count = launching.signature->arguments.count;
    bool succeeded = true;
    for (int i = 0; i < count; i++) {
        launching.homes[i] = own_home(&operands[i]);
        if (succeeded && launching.signature->arguments.items[i].array)
            succeeded = settle_array(&launching, i);
    }
    succeeded = succeeded && run(&launching);
    for (int i = 0; i < count; i++) {
        if (!launching.homes[i].is_copy)
            continue;
        succeeded = succeeded && unpack(&launching, i);
        engine_release(prepared->engine, launching.homes[i].buffer);
    }
    return succeeded              ? LAUNCH_END_DONE
           : launching.lacks_room ? LAUNCH_END_NO_ROOM
                                  : LAUNCH_END_FAILED;
}

void kernel_combine(Update reduction, Type type, void *into, const void *from, int64_t count)
{
    for (int64_t i = 0; i < count; i++) {
        if (type_is_real(type)) {
            double own = element_real(type, into, i), other = element_real(type, from, i);
            bool keeps = reduction == UPDATE_MIN ? own < other : own > other;
            element_set_real(type, into, i,
                             reduction == UPDATE_ADD ? own + other
                             : keeps                 ? own
                                                     : other);
            continue;
        }
        int64_t own = element_integer(type, into, i), other = element_integer(type, from, i);
        bool is_less = type == TYPE_U64 ? (uint64_t)own < (uint64_t)other : own < other;
        element_set_integer(type, into, i,
                            reduction == UPDATE_ADD ? (int64_t)((uint64_t)own + (uint64_t)other)
                            : is_less == (reduction == UPDATE_MIN) ? own
                                                                   : other);
    }
}
