/* From a kernel's footprints to uses of storages. */
#include "runtime/call/execution.h"

enum { LARGE_WORK = 1 << 18 };

/* Moves a box of a view into the view's storage. */
static void place_box(Box *placed, const Box *box, const Box *view)
{
    placed->rank = view->rank;
    for (int i = 0; i < view->rank; i++)
        placed->ranges[i] = (Range){view->ranges[i].first + box->ranges[i].first,
                                    view->ranges[i].first + box->ranges[i].end};
}

/* Brings what sticks out along one dimension round to the other end. With no room for more pieces,
 * the dimension is read whole. */
static int fold(Use *uses, int count, const Box *view, int dimension)
{
    Range whole = view->ranges[dimension], read = uses->box.ranges[dimension];
    if (read.first >= whole.first && read.end <= whole.end)
        return count;
    int64_t extent = whole.end - whole.first, length = read.end - read.first;
    int64_t first = whole.first + ((read.first - whole.first) % extent + extent) % extent;
    bool is_cut = first + length > whole.end;
    bool is_whole = length >= extent || (is_cut && 2 * count >= LIMIT_ARGUMENT_USES);
    for (int i = 0; i < count; i++) {
        uses[i].box.ranges[dimension] =
            is_whole ? whole : (Range){first, is_cut ? whole.end : first + length};
        if (is_cut && !is_whole) {
            uses[count + i] = uses[i];
            uses[count + i].box.ranges[dimension] = (Range){whole.first, first + length - extent};
        }
    }
    return is_cut && !is_whole ? 2 * count : count;
}

int call_argument_uses(const CallArgument *argument, const Footprint *footprint,
                       Use uses[LIMIT_ARGUMENT_USES])
{
    int count = 0;
    bool is_written = !box_is_empty(&footprint->written);
    bool is_updated = is_written && box_equal(&footprint->read, &footprint->written);
    if (!is_updated && !box_is_empty(&footprint->read)) {
        uses[count].storage = argument->storage;
        uses[count].mode = WHET_READ;
        place_box(&uses[count++].box, &footprint->read, &argument->box);
        for (int i = 0; i < argument->box.rank; i++)
            count = fold(uses, count, &argument->box, i);
    }
    if (is_written) {
        uses[count].storage = argument->storage;
        uses[count].mode = is_updated ? WHET_READ_WRITE : WHET_WRITE;
        place_box(&uses[count++].box, &footprint->written, &argument->box);
    }
    return count;
}

int call_uses(const Call *call, const KernelPart *part, Use *uses)
{
    int count = 0;
    for (int i = 0; i < call->count; i++) {
        const CallArgument *argument = &call->arguments[i];
        if (!argument->storage)
            continue;
        int added = call_argument_uses(argument, &part->footprints[i], uses + count);
        if (!added)
            uses[count++] = (Use){argument->storage, {argument->box.rank}, WHET_READ};
        count += added;
    }
    return count;
}

/* A dimension that wraps around is held whole. */
static Box held_box(const CallArgument *argument, const Footprint *footprint)
{
    Box box = argument->box;
    for (int i = 0; i < box.rank; i++) {
        Range view = box.ranges[i], held = footprint->held.ranges[i];
        if (held.first >= 0 && held.end <= view.end - view.first)
            box.ranges[i] = (Range){view.first + held.first, view.first + held.end};
    }
    return box;
}

int call_holdings(const Call *call, const KernelPart *part, Use *held)
{
    int count = 0;
    for (int i = 0; i < call->count; i++) {
        const CallArgument *argument = &call->arguments[i];
        if (argument->storage && !box_is_empty(&part->footprints[i].held))
            held[count++] = (Use){argument->storage, held_box(argument, &part->footprints[i])};
    }
    return count;
}

double call_work(const Call *call, const KernelPart *part)
{
    const SizedKernel *sized = call->sized;
    double work = sized->flops;
    for (int i = 0; i < call->count && !sized->flops; i++)
        if (call->arguments[i].storage)
            work += (double)box_volume(&sized->shapes[i]);
    return 1 + work * (double)(part->range.end - part->range.first) /
                   (double)(sized->range.end - sized->range.first);
}

bool call_is_large(const whet_runtime *runtime, double work)
{
    return work >= LARGE_WORK && runtime->options.threads > 1;
}
