#include "runtime/array/box.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static int64_t length_of(const Box *box, int dimension)
{
    return box->ranges[dimension].end - box->ranges[dimension].first;
}

Box box_of_shape(int rank, const int64_t *shape)
{
    Box box = {.rank = rank ? rank : 1, .ranges = {{0, 1}}};
    for (int i = 0; i < rank; i++)
        box.ranges[i].end = shape[i];
    return box;
}

int64_t box_volume(const Box *box)
{
    if (box_is_empty(box))
        return 0;
    int64_t volume = 1;
    for (int i = 0; i < box->rank; i++)
        volume *= length_of(box, i);
    return volume;
}

bool box_is_empty(const Box *box)
{
    for (int i = 0; i < box->rank; i++)
        if (length_of(box, i) <= 0)
            return true;
    return false;
}

bool box_equal(const Box *a, const Box *b)
{
    return a->rank == b->rank && !memcmp(a->ranges, b->ranges, sizeof(Range) * (size_t)a->rank);
}

bool box_contains(const Box *outer, const Box *inner)
{
    for (int i = 0; i < inner->rank; i++)
        if (inner->ranges[i].first < outer->ranges[i].first ||
            inner->ranges[i].end > outer->ranges[i].end)
            return box_is_empty(inner);
    return true;
}

bool box_intersect(const Box *a, const Box *b, Box *common)
{
    bool meet = true;
    for (int i = 0; i < a->rank; i++) {
        Range x = a->ranges[i], y = b->ranges[i];
        Range both = {x.first > y.first ? x.first : y.first, x.end < y.end ? x.end : y.end};
        meet &= both.first < both.end;
        if (common)
            common->ranges[i] = both;
    }
    if (common)
        common->rank = a->rank;
    return meet;
}

Box box_hull(const Box *a, const Box *b)
{
    if (box_is_empty(a) || box_is_empty(b))
        return box_is_empty(a) ? *b : *a;
    Box hull = {.rank = a->rank};
    for (int i = 0; i < a->rank; i++) {
        Range x = a->ranges[i], y = b->ranges[i];
        hull.ranges[i] =
            (Range){x.first < y.first ? x.first : y.first, x.end > y.end ? x.end : y.end};
    }
    return hull;
}

int64_t box_offset(const Box *box, const Box *frame)
{
    int64_t offset = 0;
    for (int i = 0; i < box->rank; i++)
        offset = offset * length_of(frame, i) + box->ranges[i].first - frame->ranges[i].first;
    return offset;
}

bool box_is_contiguous(const Box *box, const Box *frame)
{
    int i = 0;
    while (i < box->rank && length_of(box, i) == 1)
        i++;
    for (i++; i < box->rank; i++)
        if (length_of(box, i) != length_of(frame, i))
            return box_is_empty(box);
    return true;
}

void box_strides(const Box *frame, int64_t strides[LIMIT_RANK])
{
    int64_t stride = 1;
    for (int i = frame->rank - 1; i >= 0; i--) {
        strides[i] = stride;
        stride *= length_of(frame, i);
    }
}

static int sliced_dimension(const Box *box)
{
    int dimension = 0;
    while (dimension < box->rank - 1 && length_of(box, dimension) == 1)
        dimension++;
    return dimension;
}

Box box_first_slice(const Box *box)
{
    Box slice = *box;
    Range *range = &slice.ranges[sliced_dimension(box)];
    range->end = range->first + 1;
    return slice;
}

bool box_next_slice(const Box *box, Box *slice)
{
    int dimension = sliced_dimension(box);
    Range *range = &slice->ranges[dimension];
    *range = (Range){range->end, range->end + 1};
    return range->first < box->ranges[dimension].end;
}

void box_copy(void *to, const Box *to_frame, const void *from, const Box *from_frame,
              const Box *box, size_t element_bytes)
{
    if (box_is_contiguous(box, to_frame) && box_is_contiguous(box, from_frame)) {
        if (!box_is_empty(box))
            memcpy((char *)to + (size_t)box_offset(box, to_frame) * element_bytes,
                   (const char *)from + (size_t)box_offset(box, from_frame) * element_bytes,
                   (size_t)box_volume(box) * element_bytes);
        return;
    }
    Box slice = box_first_slice(box);
    do
        box_copy(to, to_frame, from, from_frame, &slice, element_bytes);
    while (box_next_slice(box, &slice));
}

BoxText box_text(const Box *box)
{
    BoxText result = {"["};
    size_t length = 1;
    for (int i = 0; i < box->rank; i++)
        length += (size_t)snprintf(result.text + length, sizeof result.text - length,
                                   "%s%" PRId64 ":%" PRId64, i ? ", " : "", box->ranges[i].first,
                                   box->ranges[i].end);
    result.text[length] = ']';
    return result;
}
