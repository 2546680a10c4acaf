#include "autotune/export/awkward.h"

#include "autotune/database/json.h"

enum { SMALLEST_TILE = 64, LARGEST_TILE = 1024 };

static const int64_t small_primes[] = {7, 3, 5, 2};
static const int64_t larger_primes[] = {37, 19, 29, 11, 13};

static int64_t largest_tile(const char *knobs)
{
    int64_t tile = SMALLEST_TILE;
    json_t *object = knobs ? json_loads(knobs, 0, NULL) : NULL;
    for (void *item = json_object_iter(object); item; item = json_object_iter_next(object, item)) {
        int64_t value = json_integer_value(json_object_iter_value(item));
        if (value > tile && value <= LARGEST_TILE)
            tile = value;
    }
    json_decref(object);
    return tile;
}

/* A size with a small default may be an order or a radius, whose cost grows steeply. */
static int64_t within_reason(const Argument *size, int64_t value)
{
    int64_t most = 2 * size->default_value->integer + 1;
    if (most > size->symbol->maximum)
        most = size->symbol->maximum;
    if (value > most)
        value = most;
    return value < size->symbol->minimum ? size->symbol->minimum : value;
}

void awkward_add_sizes(Arena *arena, const Kernel *kernel, const char *knobs, SizesList *list)
{
    enum { ONES, SMALL_PRIMES, LARGER_PRIMES, FIRST_PAST_TILE };
    int count = kernel_size_count(kernel);
    int64_t tile = largest_tile(knobs);
    for (int set = 0; set < FIRST_PAST_TILE + count; set++) {
        int64_t *sizes = sizes_default(arena, kernel);
        for (int i = 0; i < count; i++) {
            int64_t value = larger_primes[i % COUNT_OF(larger_primes)];
            if (set == ONES)
                value = 1;
            else if (set == SMALL_PRIMES)
                value = small_primes[i % COUNT_OF(small_primes)];
            else if (set == FIRST_PAST_TILE + i)
                value = tile + 1;
            sizes[i] = within_reason(sizes_argument(kernel, i), value);
        }
        sizes_add(arena, kernel, list, sizes);
    }
}
