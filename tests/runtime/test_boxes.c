/* Boxes and box maps, beside plain arrays of every element. */
#include "autotune/space/random.h"
#include "runtime/array/box_map.h"
#include "tests/support/support.h"

#include <string.h>

enum { MOST_ELEMENTS = 6 * 6 * 6 };

static Box random_frame(Random *random)
{
    int64_t shape[3];
    for (int i = 0; i < 3; i++)
        shape[i] = 1 + random_below(random, 6);
    return box_of_shape(1 + random_below(random, 3), shape);
}

static Box random_box(Random *random, const Box *frame)
{
    Box box = *frame;
    for (int i = 0; i < box.rank; i++) {
        int extent = (int)frame->ranges[i].end, first = random_below(random, extent);
        if (random_below(random, 3))
            box.ranges[i] = (Range){first, first + random_below(random, extent - first + 1)};
    }
    return box;
}

static bool holds(const Box *box, const Box *frame, int64_t element)
{
    for (int i = frame->rank - 1; i >= 0; element /= frame->ranges[i--].end) {
        int64_t at = element % frame->ranges[i].end;
        if (at < box->ranges[i].first || at >= box->ranges[i].end)
            return false;
    }
    return true;
}

static void test_algebra(void **state)
{
    (void)state;
    Random random = {1};
    for (int round = 0; round < 3000; round++) {
        Box frame = random_frame(&random), common;
        Box a = random_box(&random, &frame), b = random_box(&random, &frame);
        Box hull = box_hull(&a, &b);
        bool meet = box_intersect(&a, &b, &common), met = false, inside = true;
        int64_t lowest = -1, highest = -1;
        for (int64_t element = 0; element < box_volume(&frame); element++) {
            bool in_a = holds(&a, &frame, element), in_b = holds(&b, &frame, element);
            assert_int_equal(holds(&common, &frame, element), in_a && in_b);
            assert_true(holds(&hull, &frame, element) || !(in_a || in_b));
            met |= in_a && in_b;
            inside &= in_a || !in_b;
            lowest = in_a && lowest < 0 ? element : lowest;
            highest = in_a ? element : highest;
        }
        assert_int_equal(meet, met);
        assert_int_equal(box_contains(&a, &b), inside);
        if (lowest < 0)
            continue;
        assert_int_equal(box_offset(&a, &frame), lowest);
        assert_int_equal(box_is_contiguous(&a, &frame), highest - lowest + 1 == box_volume(&a));
    }
}

static void test_packing(void **state)
{
    (void)state;
    Random random = {2};
    for (int round = 0; round < 1000; round++) {
        Box frame = random_frame(&random), box = random_box(&random, &frame);
        uint16_t from[MOST_ELEMENTS], packed[MOST_ELEMENTS], to[MOST_ELEMENTS] = {0};
        for (int i = 0; i < MOST_ELEMENTS; i++)
            from[i] = (uint16_t)(i + 1);
        box_copy(packed, &box, from, &frame, &box, sizeof *from);
        box_copy(to, &frame, packed, &box, &box, sizeof *from);
        for (int i = 0, next = 0; i < box_volume(&frame); i++) {
            assert_int_equal(to[i], holds(&box, &frame, i) ? from[i] : 0);
            if (to[i])
                assert_int_equal(packed[next++], from[i]);
        }
    }
}

typedef struct {
    Box frame;
    uint64_t values[MOST_ELEMENTS], step;
    int visits[MOST_ELEMENTS];
} Mirror;

static void compare(void *context, const Box *piece, const void *value)
{
    Mirror *mirror = context;
    assert_false(box_is_empty(piece));
    for (int i = 0; i < box_volume(&mirror->frame); i++)
        if (holds(piece, &mirror->frame, i)) {
            assert_int_equal(*(const uint64_t *)value, mirror->values[i]);
            mirror->visits[i]++;
        }
}

static void advance(void *context, const Box *piece, void *value)
{
    compare(context, piece, value);
    uint64_t step = ((const Mirror *)context)->step;
    *(uint64_t *)value = step ? (*(uint64_t *)value + step) % 3 : 0;
}

static void expect_visits(Mirror *mirror, const Box *box)
{
    for (int i = 0; i < box_volume(&mirror->frame); i++)
        assert_int_equal(mirror->visits[i], holds(box, &mirror->frame, i));
    memset(mirror->visits, 0, sizeof mirror->visits);
}

static void test_map(void **state)
{
    (void)state;
    Random random = {3};
    for (int round = 0; round < 200; round++) {
        Mirror mirror = {random_frame(&random)};
        BoxMap map;
        box_map_start(&map, &mirror.frame, &(uint64_t){0}, sizeof(uint64_t));
        for (int i = 0; i < 30; i++) {
            Box box = random_box(&random, &mirror.frame);
            mirror.step = (uint64_t)random_below(&random, 3);
            box_map_update(&map, &box, advance, &mirror);
            expect_visits(&mirror, &box);
            for (int j = 0; j < box_volume(&mirror.frame); j++)
                if (holds(&box, &mirror.frame, j))
                    mirror.values[j] = mirror.step ? (mirror.values[j] + mirror.step) % 3 : 0;
            box = random_box(&random, &mirror.frame);
            box_map_read(&map, &box, compare, &mirror);
            expect_visits(&mirror, &box);
        }
        mirror.step = 0;
        box_map_update(&map, &mirror.frame, advance, &mirror);
        assert_int_equal(map.cell_count, 1);
        box_map_release(&map);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_algebra),
        cmocka_unit_test(test_packing),
        cmocka_unit_test(test_map),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
