#include "autotune/tuning/shipped.h"
#include "tests/support/support.h"

#include <string.h>

/* The place among the first guesses of a shipped `lines` = 32, which the author does not guess for
 * this size; -1 if nothing is added. */
static int place_of(const char *kernel, int vector_bytes, const char *sizes, const char *knobs,
                    const char *fixed)
{
    Diagnostic diagnostic = {0};
    Arena arena = {0};
    SetupOptions options = {.kernel = "magic_per", .target = "cpu", .threads = 1};
    LIST_PUSH(&arena, options.sizes, "n=32,ndat=1024");
    if (fixed)
        LIST_PUSH(&arena, options.knobs, fixed);
    Setup setup;
    Variants variants;
    if (!setup_open(&setup, &options, &diagnostic) ||
        !variants_open(&variants, &setup, setup.sizes))
        fail_msg("%s", diagnostic.text);

    Device other = setup.device;
    other.target.vector_bytes += vector_bytes;
    const char *far =
        shipped_line(&arena, kernel, &other, 1, json_loads("{\"n\":32,\"ndat\":99999999}", 0, NULL),
                     json_loads("{\"lines\":16}", 0, NULL));
    const char *line = shipped_line(&arena, kernel, &other, 1, json_loads(sizes, 0, NULL),
                                    json_loads(knobs, 0, NULL));
    PointList authors = variants_guesses(&variants, &arena);
    PointList guesses = shipped_guesses(
        &variants, &arena, arena_format(&arena, "%s\n%s\n%s", far, line, far), authors);
    int place = -1;
    if (guesses.count > authors.count) {
        place = memcmp(&guesses.items[0], &authors.items[0], sizeof(Point)) == 0;
        assert_contains(variants_knobs(&variants, &arena, &guesses.items[place]), "\"lines\":32");
        assert_memory_equal(&guesses.items[2], &authors.items[1], sizeof(Point));
    }
    variants_close(&variants);
    setup_close(&setup);
    arena_release(&arena);
    return place;
}

static void the_nearest_winner_of_a_like_device_is_a_guess(void **state)
{
    (void)state;
    const char *near = "{\"n\":40,\"ndat\":2000}", *knobs = "{\"lines\":32}";
    assert_int_equal(place_of("magic_per", 0, near, knobs, NULL), 0);
    assert_int_equal(place_of("magic_per", 0, "{\"n\":124,\"ndat\":17160}", knobs, NULL), 1);
    assert_int_equal(place_of("magic_per", 16, near, knobs, NULL), -1);
    assert_int_equal(place_of("magic_per_t", 0, near, knobs, NULL), -1);
}

static void knobs_that_no_longer_apply_keep_the_authors_values(void **state)
{
    (void)state;
    const char *near = "{\"n\":32,\"ndat\":1024}";
    assert_int_equal(place_of("magic_per", 0, near, "{\"lines\":32,\"gone\":1,\"rows\":7}", NULL),
                     0);
    assert_int_equal(place_of("magic_per", 0, near, "{\"lines\":32,\"rows\":4}", "rows=6"), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_nearest_winner_of_a_like_device_is_a_guess),
        cmocka_unit_test(knobs_that_no_longer_apply_keep_the_authors_values),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
