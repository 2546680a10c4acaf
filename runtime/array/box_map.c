#include "runtime/array/box_map.h"

#include "runtime/heap.h"

/* One dimension, cut into bands. A band lasts until the next one starts. In the last dimension it
 * holds a value, and in the others the bands of the next. */
struct Bands {
    int count, capacity;
    int64_t words[];
};

typedef struct {
    int64_t first;
    Bands *inner; /* or the start of the value */
} Band;

typedef struct {
    BoxMap *map;
    const Box *box;
    Box piece;
    BoxReader *reader;
    BoxWriter *writer;
    void *context;
} Walk;

static bool is_last(const BoxMap *map, int dimension)
{
    return dimension == map->frame.rank - 1;
}

static size_t band_bytes(const BoxMap *map, int dimension)
{
    return is_last(map, dimension) ? offsetof(Band, inner) + map->value_bytes : sizeof(Band);
}

static Band *band_at(const BoxMap *map, const Bands *bands, int dimension, int index)
{
    return (Band *)((char *)bands->words + (size_t)index * band_bytes(map, dimension));
}

static int64_t band_end(const BoxMap *map, const Bands *bands, int dimension, int index)
{
    return index + 1 < bands->count ? band_at(map, bands, dimension, index + 1)->first
                                    : map->frame.ranges[dimension].end;
}

static Bands *bands_copy(BoxMap *map, const Bands *bands, int dimension)
{
    Bands *copy =
        heap_copy(bands, sizeof *bands + (size_t)bands->count * band_bytes(map, dimension));
    copy->capacity = copy->count;
    if (is_last(map, dimension))
        map->cell_count += copy->count;
    for (int i = 0; i < copy->count && !is_last(map, dimension); i++) {
        Band *band = band_at(map, copy, dimension, i);
        band->inner = bands_copy(map, band->inner, dimension + 1);
    }
    return copy;
}

static void band_release(BoxMap *map, const Band *band, int dimension)
{
    if (is_last(map, dimension)) {
        map->cell_count--;
        return;
    }
    for (int i = 0; i < band->inner->count; i++)
        band_release(map, band_at(map, band->inner, dimension + 1, i), dimension + 1);
    free(band->inner);
}

static bool hold_the_same(const BoxMap *map, const Band *a, const Band *b, int dimension)
{
    if (is_last(map, dimension))
        return !memcmp((const void *)&a->inner, (const void *)&b->inner, map->value_bytes);
    if (a->inner->count != b->inner->count)
        return false;
    for (int i = 0; i < a->inner->count; i++) {
        const Band *x = band_at(map, a->inner, dimension + 1, i);
        const Band *y = band_at(map, b->inner, dimension + 1, i);
        if (x->first != y->first || !hold_the_same(map, x, y, dimension + 1))
            return false;
    }
    return true;
}

void box_map_start(BoxMap *map, const Box *frame, const void *value, size_t value_bytes)
{
    *map = (BoxMap){.frame = *frame, .value_bytes = value_bytes, .cell_count = 1};
    for (int dimension = frame->rank - 1; dimension >= 0; dimension--) {
        Bands *bands = heap_resize(NULL, sizeof *bands + band_bytes(map, dimension));
        bands->count = bands->capacity = 1;
        Band *band = band_at(map, bands, dimension, 0);
        band->first = frame->ranges[dimension].first;
        band->inner = map->bands;
        if (is_last(map, dimension))
            memcpy((void *)&band->inner, value, value_bytes);
        map->bands = bands;
    }
}

void box_map_release(BoxMap *map)
{
    for (int i = 0; map->bands && i < map->bands->count; i++)
        band_release(map, band_at(map, map->bands, 0, i), 0);
    free(map->bands);
    map->bands = NULL;
}

static int find_band(const BoxMap *map, const Bands *bands, int dimension, int64_t position)
{
    size_t bytes = band_bytes(map, dimension);
    int low = 0;
    for (int count = bands->count; count > 1; count -= count / 2) {
        int middle = low + count / 2;
        const Band *band = (const Band *)((const char *)bands->words + (size_t)middle * bytes);
        low = band->first <= position ? middle : low;
    }
    return low;
}

static void read_bands(Walk *walk, const Bands *bands, int dimension)
{
    const BoxMap *map = walk->map;
    Range wanted = walk->box->ranges[dimension];
    for (int i = find_band(map, bands, dimension, wanted.first); wanted.first < wanted.end; i++) {
        const Band *band = band_at(map, bands, dimension, i);
        int64_t end = band_end(map, bands, dimension, i);
        walk->piece.ranges[dimension] = (Range){wanted.first, end < wanted.end ? end : wanted.end};
        wanted.first = end;
        if (is_last(map, dimension))
            walk->reader(walk->context, &walk->piece, (const void *)&band->inner);
        else
            read_bands(walk, band->inner, dimension + 1);
    }
}

static void walk_start(Walk *walk, const BoxMap *map, const Box *box, void *context)
{
    walk->map = (BoxMap *)map;
    walk->box = box;
    walk->piece.rank = box->rank;
    walk->context = context;
}

void box_map_read(const BoxMap *map, const Box *box, BoxReader *reader, void *context)
{
    Walk walk;
    walk_start(&walk, map, box, context);
    walk.reader = reader;
    read_bands(&walk, map->bands, 0);
}

static void cut_band(BoxMap *map, Bands **bands, int dimension, int index, int64_t position)
{
    size_t bytes = band_bytes(map, dimension);
    if ((*bands)->count == (*bands)->capacity) {
        int capacity = 2 * (*bands)->capacity + 2;
        *bands = heap_resize(*bands, sizeof **bands + (size_t)capacity * bytes);
        (*bands)->capacity = capacity;
    }
    Band *second = band_at(map, *bands, dimension, index + 1);
    memmove(second, (char *)second - bytes, (size_t)((*bands)->count++ - index) * bytes);
    second->first = position;
    if (is_last(map, dimension))
        map->cell_count++;
    else
        second->inner = bands_copy(map, second->inner, dimension + 1);
}

/* Among the bands from `first` to `last`, both included. */
static void join_equal_bands(BoxMap *map, Bands *bands, int dimension, int first, int last)
{
    size_t bytes = band_bytes(map, dimension);
    int kept = first;
    for (int i = first + 1; i <= last; i++) {
        const Band *band = band_at(map, bands, dimension, i);
        if (hold_the_same(map, band_at(map, bands, dimension, kept), band, dimension))
            band_release(map, band, dimension);
        else if (++kept < i)
            memcpy(band_at(map, bands, dimension, kept), band, bytes);
    }
    if (kept == last)
        return;
    memmove(band_at(map, bands, dimension, kept + 1), band_at(map, bands, dimension, last + 1),
            (size_t)(bands->count - last - 1) * bytes);
    bands->count -= last - kept;
}

static void update_bands(Walk *walk, Bands **bands, int dimension)
{
    BoxMap *map = walk->map;
    Range wanted = walk->box->ranges[dimension];
    int first = find_band(map, *bands, dimension, wanted.first);
    if (band_at(map, *bands, dimension, first)->first < wanted.first)
        cut_band(map, bands, dimension, first++, wanted.first);
    int next = first;
    for (int64_t position = wanted.first; position < wanted.end; next++) {
        int64_t end = band_end(map, *bands, dimension, next);
        if (end > wanted.end) {
            end = wanted.end;
            cut_band(map, bands, dimension, next, end);
        }
        Band *band = band_at(map, *bands, dimension, next);
        walk->piece.ranges[dimension] = (Range){position, end};
        position = end;
        if (is_last(map, dimension))
            walk->writer(walk->context, &walk->piece, (void *)&band->inner);
        else
            update_bands(walk, &band->inner, dimension + 1);
    }
    join_equal_bands(map, *bands, dimension, first - (first > 0), next - (next == (*bands)->count));
}

void box_map_update(BoxMap *map, const Box *box, BoxWriter *writer, void *context)
{
    if (box_is_empty(box))
        return;
    Walk walk;
    walk_start(&walk, map, box, context);
    walk.writer = writer;
    update_bands(&walk, &map->bands, 0);
}
